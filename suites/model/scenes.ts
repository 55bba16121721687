// Scripts for what chance would seldom reach: timers, a neighbour that fails, and a long write that fails.

import type { ModelCommand } from './commands.ts'
import { does, type Situation } from './situations.ts'

const on = (session: number, commands: ModelCommand[]): ModelCommand[] =>
  commands.map((command) => ({ ...command, session }))
const onEach = (commands: ModelCommand[]): ModelCommand[] => [0, 1, 2].flatMap((session) => on(session, commands))

/** Three sessions have different histories side by side, so that a single wait serves them all. */
export const TIMERS: Record<string, ModelCommand[]> = {
  'after-any-write': [
    ...onEach(does('create-live', 'announce')),
    ...on(1, does('flush-session', 'announce')),
    ...on(2, does('close', 'open-live', 'announce')),
    ...does('await-stored'),
    ...onEach(does('announce')),
    ...on(1, does('flush')),
    ...on(2, does('close')),
    ...does('await-stored'),
  ],
  'steady-stream': [...onEach(does('create-live', 'announce')), ...does('keep-announcing', 'await-stored')],
  'during-a-write': [
    ...does('create-live', 'announce', 'await-timer', 'announce', 'await-stored', 'announce'),
    { kind: 'await-timer', pick: 1 },
    ...does('announce', 'await-stored', 'announce-and-flush'),
    { kind: 'announce', overlap: { waits: 1 } },
    ...does('await-stored'),
  ],
  'after-recovery': [
    ...onEach(does('create-live', 'announce-and-flush')),
    ...does('fail-all'),
    ...onEach(does('announce')),
    ...on(1, does('flush-session')),
    ...does('await-timer', 'await-timer', 'announce', 'recover'),
    ...on(2, does('flush-session', 'flush-session')),
    ...does('flush-service', 'flush-service'),
    ...onEach(does('announce')),
    ...does('await-stored'),
  ],
}

/** The failing session is the first, the middle or the last that was opened. */
export const FAILING_NEIGHBOUR: ModelCommand[][] = does('flush-service', 'dispose').flatMap((barrier) =>
  [0, 1, 2].map((place) => {
    const opened = [on(0, does('create-live', 'announce')), on(1, does('create', 'append'))]
    // The look that overlaps it has the storage witnessed at the moment when the barrier settles.
    const look: ModelCommand = { kind: 'stat', instance: 1, overlap: { ticks: 0 } }
    return [
      ...opened.toSpliced(place, 0, does('poison')).flat(),
      barrier,
      look,
      ...onEach(does('open-write', 'append')),
    ]
  }),
)

const MANY = { size: 'many' } as const

/** As a first write and as a later one, appended and announced. */
export const LONG_WRITES: Situation[] = [
  does('create'),
  does('create', 'append', 'flush'),
  does('create-live'),
  does('create-live', 'announce-and-flush'),
].map((setUp) => ({
  setUp,
  firsts: [{ kind: setUp[0]!.kind === 'create' ? 'append' : 'announce-and-flush', ...MANY }],
  changes: does('fail-all'),
  looks: [],
}))
