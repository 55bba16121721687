// The rules that a log meets only after it has opened: when its successor is published, or the session is resumed.

import type { ValidationLayer } from '../../formats/kernel/parts.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { replayLayer } from '../../logs/open/layers.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { refusalFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'

const LATER = 'later'
const CANNOT_RESUME = 'the session cannot be resumed: '

/** The catalog's rules beyond its format's own, which are those of DSH's `Session`, and for a successor the replay. */
export function laterLayers({ catalog }: OpenPolicy, { version }: LogFile): ValidationLayer[] {
  const { restoreCurrent, restoreTransformedCurrent } = catalog.parts ?? {}
  const session = restoreCurrent?.layers?.slice(restoreTransformedCurrent?.layers?.length) ?? []
  const replay = version < catalog.currentVersion ? [replayLayer(catalog.currentVersion)] : []
  return [...session, ...replay].map(({ createValidator }) => ({ stage: LATER, createValidator }))
}

export function isLater({ stage }: Refusal): boolean {
  return stage === LATER
}

export function isResumeFinding({ message }: Finding): boolean {
  return message.startsWith(CANNOT_RESUME)
}

export function resumeFinding(refusal: Refusal): Finding {
  return { ...refusalFinding(refusal), severity: 'warning', message: CANNOT_RESUME + refusal.message, intact: true }
}
