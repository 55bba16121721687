// Mutants that keep the common events, and lose what only real conversations have.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { UNSUPPORTED } from '../../suites/support/expect.ts'
import type { Mutant } from './mutant.ts'
import { announcing } from './parts/announcing.ts'
import { appending, named, reading, storingValues } from './parts/calls.ts'
import { mutant } from './reference.ts'

const COMMON_TYPES =
  /^(turn\/|step\/|conformance\/|(user|system|assistant)\/message|request\/header|tool\/(call|result))/

function without(events: readonly SessionEvent[], type: string): SessionEvent[] {
  return events.filter((event) => event.type !== type).map((event, seq) => ({ ...event, seq }))
}

export const conversationMutants: Mutant[] = [
  mutant(
    'knows-only-common-types',
    'HND-13',
    reading((events) => {
      const unknown = events.find(({ type }) => !COMMON_TYPES.test(type))
      if (unknown) throw named(UNSUPPORTED, `unknown event type "${unknown.type}"`)
      return events
    }),
  ),
  mutant(
    'has-no-column-for-later-members',
    'HND-13',
    storingValues((value, key) => (key === 'addedLater' ? undefined : value)),
  ),
  mutant(
    'drops-replay-state',
    'HND-13',
    storingValues((value, key) => (key === 'replayState' ? undefined : value)),
  ),
  mutant(
    'cuts-titles',
    'HND-13',
    storingValues((value, key) => (key === 'title' ? (value as string).slice(0, 255) : value)),
  ),
  mutant(
    'leaves-out-chunks',
    'HND-13',
    appending((events) => without(events, 'assistant/chunk').map(({ sourceEventSeqs: _chunks, ...event }) => event)),
    { formatVersion: 1 },
  ),
  mutant(
    'migration-drops-code-dispatches',
    'STO-1',
    reading((events) => without(without(events, 'tool/ptc-dispatch'), 'tool/ptc-dispatch-start')),
    { reveals: 'plant' },
  ),
  mutant(
    'migration-drops-streams',
    'STO-1',
    reading(
      (events) =>
        JSON.parse(JSON.stringify(events), (key, value: unknown) => (key === 'stream' ? [] : value)) as SessionEvent[],
    ),
    { reveals: 'plant' },
  ),
  mutant(
    'serves-row-ids',
    'HND-13',
    reading((events) => events.map((event) => ({ ...event, rowId: event.seq + 1 }))),
    { reveals: 'plant' },
  ),
  announcing('live-path-drops-request-context', 'LIV-1', (queue) => without(queue, 'request/context')),
]
