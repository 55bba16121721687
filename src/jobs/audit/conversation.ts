// What lets an owner tell which conversation a session is.

import { membersOf } from '../../formats/kernel/json.ts'
import type { ConversationLabel } from '../../report/details/store.ts'

export interface LabelOptions {
  /** Also report each session's title, which is private text. */
  titles?: boolean
}

/** Takes stored rows or restored events: both spell these two types alike. */
export class TurnsAndTitle {
  private turns: number | undefined
  private title: unknown

  observe(row: unknown): void {
    const { type, data } = membersOf(row)
    this.turns ??= 0
    if (type === 'turn/start') this.turns++
    else if (type === 'session/title') this.title = membersOf(data).title
  }

  label({ titles }: LabelOptions): ConversationLabel {
    return { turns: this.turns, ...(titles && typeof this.title === 'string' && { title: this.title }) }
  }
}

export function startOf(physicalHeader: unknown): string | undefined {
  const { createdAt } = membersOf(physicalHeader)
  return (typeof createdAt === 'number' && new Date(createdAt).toJSON()) || undefined
}
