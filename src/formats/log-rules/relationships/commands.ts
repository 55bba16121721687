// Commands run once under their id, and a successful one may cite the event that holds its result.

import type { JsonObject, SessionEvent } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { identify } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import type { Pass } from '../ledger.ts'
import { relationshipFault as fault } from './codes.ts'
import type { Strictness } from './strictness.ts'

const ID = ['data', 'commandId']
const SOURCE = ['data', 'sourceEventSeq']

export class Commands {
  private readonly strictness: Strictness
  private readonly pass: Pass
  private readonly ids = new Set<unknown>()
  private readonly commandSeqs = new Set<number>()

  constructor(strictness: Strictness, pass: Pass) {
    this.strictness = strictness
    this.pass = pass
  }

  run({ seq }: SessionEvent, { commandId: id }: JsonObject): Fault | undefined {
    const repeated = this.ids.has(id)
    this.ids.add(id)
    this.commandSeqs.add(seq)
    if (!this.strictness.isId(id)) return invalidMember(ID, 'a non-empty string', id)
    return repeated ? fault('command-repeated', `${identify('command', id)} has run before`, ID) : undefined
  }

  finish({ seq }: SessionEvent, { commandId: id, kind, sourceEventSeq }: JsonObject): Fault | undefined {
    this.commandSeqs.add(seq)
    if (!this.ids.has(id)) return fault('command-not-run', `${identify('command', id)} has not run`, ID)
    if (sourceEventSeq === undefined) return undefined
    if (kind !== 'success')
      return fault('command-source-invalid', 'only a successful command may cite an event', SOURCE)
    const cited = this.strictness.seqOf(sourceEventSeq, seq)
    if (cited === undefined) return invalidMember(SOURCE, 'the seq of an earlier event', sourceEventSeq)
    // Up to v3 the cited event may still come.
    const suspected = fault('command-source-invalid', `the cited event, seq ${cited}, is itself a command`, SOURCE)
    this.pass.suspect(suspected, () => this.commandSeqs.has(cited))
    return undefined
  }
}
