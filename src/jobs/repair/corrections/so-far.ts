// What an edit may know of the events before its own.

import { Inbox } from '../../../formats/going-on/inbox.ts'
import { NextTurn } from '../../../formats/going-on/next-turn.ts'
import { Obstacles } from '../../../formats/going-on/obstacles.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../formats/kernel/model.ts'
import type { Origin } from '../../../formats/kernel/refusal.ts'
import { member } from '../../../formats/unchecked.ts'

const chainOf = ({ turn, step, provider, policyKey }: JsonObject): string =>
  JSON.stringify([turn, step, provider, policyKey])

export class SoFar {
  /** The open turn, step and calls. */
  readonly turn = new NextTurn(4)
  readonly inbox = new Inbox(new Obstacles())
  /** The seqs of the messages that a person wrote. */
  readonly humanMessages = new Set<unknown>()
  openCompaction: JsonObject | undefined
  private readonly retries = new Map<string, JsonObject>()

  /** The latest retry of the chain that this one belongs to. */
  retryBefore(retry: JsonObject): JsonObject | undefined {
    return this.retries.get(chainOf(retry))
  }

  accept(event: SessionEvent, origin: Origin): void {
    const { type, seq } = event
    const data = membersOf(event.data)
    this.turn.acceptEvent(event, origin)
    if (type === 'agent/inbox/spliced') this.inbox.splice(data, origin)
    else if (type === 'user/message' && member(data.source, 'kind') === 'user') this.humanMessages.add(seq)
    else if (type === 'llm/retry') this.retries.set(chainOf(data), data)
    else if (type === 'compaction/start') this.openCompaction = data
    else if (type === 'compaction/end' || type === 'session/end-seed') this.openCompaction = undefined
  }
}
