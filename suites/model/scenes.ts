// Scripts for what chance would seldom reach: timers, and failures of several kinds.

import type { ModelCommand } from './commands.ts'
import { OUTAGES } from './disk.ts'
import { does, type Situation } from './situations.ts'

const on = (session: number, commands: ModelCommand[]): ModelCommand[] =>
  commands.map((command) => ({ ...command, session }))
const onEach = (commands: ModelCommand[]): ModelCommand[] => [0, 1, 2].flatMap((session) => on(session, commands))

/** Three sessions have different histories side by side, so that a single wait serves them all. */
export const TIMERS: Record<string, ModelCommand[]> = {
  'after-any-write': [
    ...onEach(does('create-live', 'announce')),
    ...on(1, does('flush-session', 'announce')),
    ...on(2, does('close', 'open-live', 'misuse', 'create', 'open-write', 'open-read', 'close-reader', 'announce')),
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

const by = (instance: number, commands: ModelCommand[]): ModelCommand[] =>
  commands.map((command) => ({ ...command, instance }))
const WRITTEN = does('create', 'append', 'close')

/** What may have become of a session before its writer opens it. */
const PASTS: ModelCommand[][] = [
  [],
  WRITTEN,
  does('create', 'close'),
  [...WRITTEN, ...does('open-write', 'append', 'close'), ...by(1, does('open-write', 'append', 'close'))],
  [...WRITTEN, ...does('open-write', 'wrong-append', 'create', 'fail-all', 'append', 'close', 'recover')],
  [...WRITTEN, ...does('tear')],
  [...WRITTEN, ...does('open-write', 'append', 'close', 'replace-file')],
  does('fork', 'close'),
  does('plant'),
]

/** After each past, each kind of outage twice over, for appended and for announced events. */
export const RECOVERIES: ModelCommand[][] = PASTS.flatMap((past) =>
  [does('create', 'open-write'), does('create-live', 'open-live')].flatMap((opening) =>
    OUTAGES.map((_, pick) => {
      const size = (['few', 'large', 'few'] as const)[pick]
      const outage = does('fail-all', 'append', 'flush-service', 'recover', 'append', 'flush-service', 'flush-service')
      // The first call that fails may be a flush with nothing to append.
      const idle = does('fail-all', 'flush', 'recover', 'flush', 'look-afresh')
      const commands = [
        ...opening,
        ...(pick === 2 ? [] : idle),
        ...does('misuse'),
        ...outage,
        ...does('read'),
        ...outage,
      ]
      return [
        ...past,
        ...commands.map((command) => ({ ...command, pick, size })),
        ...does('look-afresh', 'append', 'stat'),
      ]
    }),
  ),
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

const STORED = [...on(1, does('create', 'append', 'close')), ...does('create', 'append', 'flush', 'open-read')]
const CLOSED = [...STORED, ...does('close', 'dispose')]

/** Each leads to a state, and then makes the calls of which every step is failed in turn. */
export const STEP_WORKLOADS: [setUp: ModelCommand[], calls: ModelCommand[]][] = [
  [STORED.slice(0, 3), does('create', 'append', 'flush')],
  [STORED, does('append', 'flush')],
  [STORED, [{ kind: 'append', size: 'large' }, ...does('close')]],
  [STORED, [{ kind: 'append', ...MANY }, ...does('flush')]],
  [CLOSED, does('open-write', 'append', 'flush')],
  [CLOSED, does('create')],
  [CLOSED, does('open-read', 'read')],
  [does('plant'), does('open-write')],
]
