// Events that continue any log validly. They are plain enough for DSH's session store to announce them too.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Samples } from '../support/samples.ts'
import { turn } from '../support/stories.ts'
import type { BatchSize } from './commands.ts'

const LENGTHS: Record<BatchSize, number> = { one: 1, few: 3, many: 260, large: 2 }
const LARGE_TEXT = '长 text '.repeat(12_000)
const NOTES_PER_TURN = 3
const MARK = 'marked text'

export class Narrator {
  private readonly samples: Samples
  /** Empty turns, each as its first and its last event. */
  private turns: SessionEvent[]
  private readonly noteJson: string
  private batches = 0

  constructor(samples: Samples) {
    this.samples = samples
    this.turns = samples.turns(4)
    const story = () => turn(1, { type: 'feedback/record', data: { text: MARK } })
    this.noteJson = JSON.stringify(samples.currentLog(story).restored.events[1])
  }

  /** No two batches have the same text. Within one, notes differ only in their seq, as real events may. */
  after(log: readonly SessionEvent[], size: BatchSize = 'one'): SessionEvent[] {
    const text = `batch ${++this.batches}${size === 'large' ? LARGE_TEXT : ''}`
    const [{ type: start }, { type: end }] = this.turns as [SessionEvent, SessionEvent]
    const events = [...log]
    let turns = events.filter(({ type }) => type === start).length
    for (let left = LENGTHS[size]; left > 0; left--) {
      const opened = events.findLastIndex(({ type }) => type === start || type === end)
      const seq = events.length
      if (events[opened]?.type !== start) events.push({ ...this.boundary(2 * turns++), seq })
      else if (seq - opened <= NOTES_PER_TURN) events.push(this.note(text, seq))
      else events.push({ ...this.boundary(2 * turns - 1), seq })
    }
    return events.slice(log.length)
  }

  note(text: string, seq: number): SessionEvent {
    return { ...JSON.parse(this.noteJson.replace(MARK, text)), seq }
  }

  private boundary(index: number): SessionEvent {
    if (index >= this.turns.length) this.turns = this.samples.turns(index + 1)
    return this.turns[index]!
  }
}
