// The states in which overlapping calls are tried, each with the calls that mean something there.

import type { CommandKind, ModelCommand } from './commands.ts'

export interface Situation {
  /** The commands that lead to it. */
  setUp: ModelCommand[]
  /** Each is paired with each of these and with each of the `looks`, in both orders. */
  changes: ModelCommand[]
  /** These change nothing, so no two of them are paired. */
  looks: ModelCommand[]
  /** Only these begin a pair. */
  firsts?: ModelCommand[]
}

export const does = (...kinds: CommandKind[]): ModelCommand[] => kinds.map((kind) => ({ kind }))
const APPEND: ModelCommand = { kind: 'append', size: 'few' }
const LOOKS = does('open-read', 'stat', 'list')
const LIVE_BARRIERS = does('flush-session', 'announce-and-flush', 'flush-service', 'close', 'end-session', 'dispose')

export const SITUATIONS: Record<string, Situation> = {
  absent: {
    setUp: [],
    changes: [...does('create', 'open-write'), { kind: 'create', signal: 'late' }],
    looks: LOOKS,
  },
  pending: {
    setUp: does('create', 'open-read'),
    changes: [APPEND, ...does('flush', 'flush-service', 'close', 'create', 'open-write', 'dispose', 'fail-all')],
    looks: [...LOOKS, ...does('read')],
  },
  written: {
    setUp: [...does('create'), APPEND, ...does('flush', 'open-read', 'stat'), APPEND],
    changes: [
      { ...APPEND, signal: 'late' },
      APPEND,
      ...does('wrong-append', 'flush', 'flush-service', 'close', 'open-write', 'dispose', 'fail-all'),
    ],
    looks: [...LOOKS, ...does('read', 'close-reader')],
  },
  stored: {
    setUp: [...does('create'), APPEND, ...does('close', 'dispose')],
    changes: [
      ...does('open-write', 'create', 'fail-all'),
      { kind: 'open-write', signal: 'late' },
      { kind: 'open-write', instance: 1 },
      { kind: 'open-read', signal: 'late' },
    ],
    looks: LOOKS,
  },
  visited: {
    setUp: [...does('create'), APPEND, ...does('close')],
    firsts: [0, 1].flatMap((instance) =>
      does('open-write', 'open-read', 'stat', 'list').map((call) => ({ ...call, instance })),
    ),
    changes: does('visit'),
    looks: [],
  },
  'handed-over': {
    setUp: [...does('create'), APPEND, ...does('flush')],
    firsts: [0, 1].map((instance) => ({ kind: 'open-write', instance })),
    changes: does('visit'),
    looks: [],
  },
  reading: {
    setUp: [...does('create'), APPEND, ...does('close', 'dispose', 'open-read', 'open-write'), APPEND],
    changes: [{ kind: 'read', pick: 1, signal: 'late' }],
    looks: [...does('read', 'open-read'), { kind: 'read', pick: 1 }],
  },
  flushing: {
    setUp: [...does('create'), APPEND, { kind: 'create', session: 1 }, { ...APPEND, session: 1 }],
    firsts: does('flush-service'),
    changes: [0, 1].map((session) => ({ kind: 'write-and-flush-service', session })),
    looks: [],
  },
  'two-sessions': {
    setUp: [...does('create'), APPEND, { kind: 'create', session: 1 }, { ...APPEND, session: 1 }],
    changes: [
      APPEND,
      { ...APPEND, session: 1 },
      { kind: 'wrong-append', session: 1 },
      { kind: 'close', session: 1 },
      { kind: 'create', session: 2 },
      ...does('flush-service'),
    ],
    looks: [],
  },
}

export const LIVE_SITUATIONS: Record<string, Situation> = {
  idle: {
    setUp: does('create-live', 'announce-and-flush'),
    changes: [...does('announce'), ...LIVE_BARRIERS],
    looks: [],
  },
  flushing: {
    setUp: [...does('create-live', 'announce'), { kind: 'create-live', session: 1 }, { kind: 'announce', session: 1 }],
    firsts: does('flush-service'),
    changes: [0, 1].map((session) => ({ kind: 'write-and-flush-service', session })),
    looks: [],
  },
  buffered: {
    setUp: does('create-live', 'announce'),
    changes: [
      { kind: 'flush', signal: 'late' },
      ...does('announce', 'flush', 'fail-all', 'open-live'),
      ...LIVE_BARRIERS,
    ],
    looks: does('open-read'),
  },
}

export const HISTORICAL: Situation = {
  setUp: does('plant'),
  changes: [
    ...does('open-write', 'open-read', 'create', 'fail-all'),
    { kind: 'open-write', signal: 'late' },
    { kind: 'open-read', signal: 'late' },
  ],
  looks: does('stat'),
}

/** After the pair, the session must go on: it is looked at, written to, and opened again if it was closed. */
export const GOING_ON: ModelCommand[] = does(
  'recover',
  'read',
  'stat',
  'open-write',
  'append',
  'append',
  'flush-session',
  'read',
  'stat',
)

export function pairsIn({ changes, looks, firsts }: Situation): [ModelCommand, ModelCommand][] {
  const all = [...changes, ...looks]
  return (firsts ?? all).flatMap((first) =>
    (looks.includes(first) ? changes : all).map((second): [ModelCommand, ModelCommand] => [first, second]),
  )
}
