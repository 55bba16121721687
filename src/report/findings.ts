// How findings are made: from a job's table of codes, or from the refusal of a log.

import type { CodeEntry } from '../formats/kernel/codes.ts'
import type { Refusal } from '../formats/kernel/refusal.ts'
import type { Finding } from './model.ts'

export type FindingEntry = CodeEntry & Pick<Finding, 'severity' | 'intact'>

/** The message defaults to the code's meaning. */
export function tableFinding<Code extends string>(
  table: Record<Code, FindingEntry>,
  code: Code,
  members?: Partial<Finding>,
): Finding {
  const { severity, meaning, hint, intact } = table[code]
  return { severity, code, message: meaning, hint, ...(intact && { intact }), ...members }
}

export function refusalFinding({ code, message, hint, line, seq, eventType, keyPath }: Refusal): Finding {
  return { severity: 'error', code, message, hint, line, seq, eventType, keyPath }
}
