// How a finding is made: from a declared code, or from the refusal of a log.

import { shownName } from '../base/privacy/names.ts'
import type { CodeFacts, CodeTable } from '../formats/kernel/codes.ts'
import type { Fault, Origin } from '../formats/kernel/refusal.ts'
import { shownKeyPath } from '../formats/kernel/wording.ts'
import type { Finding } from './model.ts'

/** What one finding adds to the facts of its code, or has in their place. */
export type FindingMembers = Partial<Omit<Finding, 'code'>>

/** Gives the function with which an area makes findings of its codes, and no others. The message defaults to the meaning. */
export function findingsOf<Table extends CodeTable>(
  table: Table,
): (code: keyof Table & string, members?: FindingMembers) => Finding {
  return (code, members) => {
    const { severity = 'error', meaning, hint, intact, harm } = table[code] as CodeFacts
    const facts = { ...(hint && { hint }), ...(intact && { intact }), ...(harm && { harm }) }
    return shown({ severity, code, message: meaning, ...facts, ...members })
  }
}

export function refusalFinding(refusal: Fault & Origin & Pick<Finding, 'column'>): Finding {
  const { code, message, hint, intact, line, column, seq, eventType, keyPath } = refusal
  return shown({ severity: 'error', code, message, hint, intact, line, column, seq, eventType, keyPath })
}

/** A log may have prose where a name belongs. */
function shown(finding: Finding): Finding {
  const { eventType, plugin, keyPath } = finding
  return {
    ...finding,
    ...(eventType && { eventType: shownName(eventType) }),
    ...(plugin && { plugin: shownName(plugin) }),
    ...(keyPath && { keyPath: shownKeyPath(keyPath) }),
  }
}
