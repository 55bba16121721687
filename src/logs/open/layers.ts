// The rules that a provider puts on events beside those of its catalog, as layers of validation.

import type { SessionEvent } from '../../formats/kernel/model.ts'
import type { ValidationLayer } from '../../formats/kernel/parts.ts'
import { FaultQuota } from '../../formats/kernel/quota.ts'
import type { Fault, Origin } from '../../formats/kernel/refusal.ts'
import { adoptionFault } from '../../formats/session-rules/adoption.ts'
import { streamReplayFault } from '../../formats/session-rules/stream-replay.ts'
import { SESSION_STAGE } from '../../formats/session-rules/validator.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

export const ADOPTION_STAGE = 'adoption'
/** What a log meets only after it has opened: when its successor is published, or the session is resumed. */
export const RESUMING_STAGE = 'resuming'

/** The formats whose events these rules were written for. A fork's later format may have reshaped them. */
const STREAM_VERSIONS = [2, 3, 4]

type PlacedFault = [fault: Fault, origin: Origin | undefined]

/** Each event on its own: a type that the build knows or may ignore, and the shape that a Session relies on. */
export function adoptionLayer(version: number, eventTypes: ReadonlySet<string>): ValidationLayer {
  return eventLayer(ADOPTION_STAGE, (event, origin) => adoptionFault(event, version, eventTypes, origin))
}

/** Each assistant message against the stream that it embeds. */
export function replayLayer(version: number): ValidationLayer {
  return eventLayer('replay', (event) => (STREAM_VERSIONS.includes(version) ? streamReplayFault(event) : undefined))
}

/** The rules of DSH's `Session`, and for a successor the replay. */
export function resumingLayers({ catalog }: OpenPolicy, { version }: LogFile): ValidationLayer[] {
  const session = catalog.parts?.restoreCurrent.layers?.filter(({ stage }) => stage === SESSION_STAGE) ?? []
  const replay = version < catalog.currentVersion ? [replayLayer(catalog.currentVersion)] : []
  return [...session, ...replay].map(({ createValidator }) => ({ stage: RESUMING_STAGE, createValidator }))
}

/** DSH blames the migration, not the log, for what a layer finds in migrated events. */
export function blamingMigration(layer: ValidationLayer): ValidationLayer {
  return revised(layer, (found) => found.map(([fault, origin]) => [{ ...fault, unsupported: true }, origin]))
}

/** In a current log DSH reads the relationships before the vocabulary, so one that fails both is corrupt. */
export function vocabularyLast(layer: ValidationLayer): ValidationLayer {
  const rank = ([fault]: PlacedFault): number => (fault.unsupported ? 1 : 0)
  return revised(layer, (found) => found.toSorted((a, b) => rank(a) - rank(b)))
}

function revised(
  { stage, createValidator }: ValidationLayer,
  revise: (found: PlacedFault[]) => PlacedFault[],
): ValidationLayer {
  return {
    stage,
    createValidator(header) {
      const validator = createValidator(header)
      const finish = validator.finish.bind(validator)
      validator.finish = (cut, context) => {
        const found: PlacedFault[] = []
        finish(cut, { origin: context.origin, refuse: (fault, origin) => found.push([fault, origin]) })
        for (const [fault, origin] of revise(found)) context.refuse(fault, origin)
      }
      return validator
    },
  }
}

/** Reports what is unsupported before what is malformed, as DSH's two passes do. */
function eventLayer(
  stage: string,
  faultOf: (event: SessionEvent, origin: Origin) => Fault | undefined,
): ValidationLayer {
  return {
    stage,
    createValidator() {
      const unsupported: PlacedFault[] = []
      const malformed: PlacedFault[] = []
      const quota = new FaultQuota()
      return {
        acceptEvent(event, origin) {
          const fault = faultOf(event, origin)
          if (fault && quota.admits(fault)) (fault.unsupported ? unsupported : malformed).push([fault, origin])
        },
        // A run holds stream chunks, which the codec has checked and no rule here is about.
        acceptRun() {},
        finish(_cut, context) {
          for (const [fault, origin] of [...unsupported, ...malformed]) context.refuse(fault, origin)
        },
      }
    },
  }
}
