// What a script is made of, and random scripts. A command that cannot apply when its turn comes is left out.

import type { Arbitrary } from 'fast-check'
import { AWKWARD_DATA, AWKWARD_TEXT } from '../../src/generators/awkward.ts'
import { AWKWARD_IDS } from '../support/awkward.ts'
import type { Offset } from './offsets.ts'

type FastCheck = typeof import('fast-check')

/** With how often a random script has each. */
const KINDS = {
  create: 4,
  'create-live': 4,
  fork: 1,
  plant: 1,
  'open-write': 4,
  'open-live': 4,
  'open-read': 3,
  stat: 3,
  list: 1,
  'look-afresh': 2,
  read: 5,
  append: 8,
  'wrong-append': 2,
  misuse: 2,
  announce: 6,
  'announce-and-flush': 2,
  flush: 3,
  'flush-session': 3,
  'flush-service': 2,
  'write-and-flush-service': 1,
  close: 4,
  visit: 2,
  'close-reader': 1,
  'end-session': 1,
  dispose: 1,
  'fail-all': 2,
  'fail-one': 1,
  recover: 5,
  poison: 1,
  tear: 1,
  'replace-file': 1,
  // This is for trying each step in turn.
  'fail-step': 0,
  // These wait for a provider's timer, which takes too long to be left to chance.
  'await-stored': 0,
  'keep-announcing': 0,
  'await-timer': 0,
}

export type CommandKind = keyof typeof KINDS

/** `many` is more than one statement or page usually takes, and `large` more than one buffer. */
export type BatchSize = 'one' | 'few' | 'many' | 'large'

export interface ModelCommand {
  kind: CommandKind
  /** These two default to 0. */
  session?: number
  instance?: number
  size?: BatchSize
  /** Picks among whatever else the command has a choice of: handles, slices, faults. */
  pick?: number
  /** `late` is aborted once the next command has begun, which may be after this one has settled. */
  signal?: 'aborted' | 'late'
  /** It begins this long after the command before it. Without one, it waits until all have settled. */
  overlap?: Offset
}

export interface Script {
  /** By session number. */
  ids: string[]
  commands: ModelCommand[]
}

const SESSIONS = 3

/** Commands that follow each other in real use, and seldom would by chance. They share a session and an instance. */
const PHRASES: CommandKind[][] = [
  ['create', 'append', 'flush'],
  ['create-live', 'announce', 'flush-session'],
  ['close', 'open-write', 'append', 'flush'],
  ['close', 'open-live', 'misuse', 'append', 'announce-and-flush', 'look-afresh'],
  ['close', 'tear', 'open-write', 'append'],
  ['close', 'dispose', 'open-write', 'append'],
  ['close', 'open-write', 'fail-all', 'append', 'recover', 'append', 'flush'],
  ['fail-all', 'append', 'flush-service', 'recover', 'append', 'flush-service'],
  ['fail-all', 'append', 'close', 'recover', 'open-write', 'append'],
  ['open-read', 'read', 'stat', 'append', 'read', 'stat'],
  ['plant', 'open-read', 'open-write', 'append', 'read'],
]

/** JSON that shrinks to `null`, with the strings, keys and numbers that stores tend to alter. */
export function payloads(fc: FastCheck): Arbitrary<unknown> {
  const awkward = fc.constantFrom<unknown>(...Object.values(AWKWARD_TEXT), ...Object.values(AWKWARD_DATA))
  // The round trip turns -0, which append must refuse, into 0.
  const anyJson = fc.json({ stringUnit: 'binary', maxDepth: 3 }).map((text): unknown => JSON.parse(text))
  return fc.oneof({ withCrossShrink: true }, fc.constant(null), anyJson, awkward)
}

export function scripts(fc: FastCheck, maxLength: number, isOverlapping: boolean): Arbitrary<Script> {
  /** Shrinks to the first value, which is also the commonest. */
  const mostly = <Value>(weight: number, usual: Value, ...others: Value[]): Arbitrary<Value> =>
    fc.constantFrom(...Array<Value>(weight).fill(usual), ...others)
  const kinds = Object.entries(KINDS).flatMap(([kind, weight]) => Array<CommandKind>(weight).fill(kind as CommandKind))
  const offsets: Offset[] = [
    { ticks: 0 },
    { ticks: 0 },
    { ticks: 2 },
    { waits: 1 },
    { waits: 2, holds: true },
    { waits: 3 },
    { waits: 4, holds: true },
  ]
  const command = fc.record({
    kind: fc.constantFrom(...kinds),
    session: mostly(3, 0, 1, 1, 2),
    instance: mostly(3, 0, 1),
    size: mostly<BatchSize>(8, 'one', 'few', 'few', 'few', 'few', 'few', 'many', 'large'),
    pick: fc.nat(59),
    signal: mostly<ModelCommand['signal']>(10, undefined, 'aborted', 'late'),
    overlap: mostly<Offset | undefined>(8, undefined, ...(isOverlapping ? offsets : [])),
  })
  const phrase = fc
    .tuple(fc.constantFrom(...PHRASES), command, fc.nat(1))
    .map(([kinds, { session, size, pick, overlap }, instance]): ModelCommand[] =>
      kinds.map((kind, index) => ({ kind, session, instance, size, pick, overlap: index === 0 ? overlap : undefined })),
    )
  const part = fc.oneof({ withCrossShrink: true }, { weight: 4, arbitrary: command.map((one) => [one]) }, phrase)
  // An id that is not well-formed Unicode is a risk that no rule forbids, so it has a check of its own.
  const awkward = Object.values(AWKWARD_IDS).flatMap((ids) => ids.filter((id) => !/\p{Surrogate}/u.test(id)))
  return fc.record({
    ids: fc.uniqueArray(fc.constantFrom('s1', 's10', 's2', ...awkward), { minLength: SESSIONS, maxLength: SESSIONS }),
    commands: fc.array(fc.noBias(part), { maxLength, size: 'max' }).map((parts) => parts.flat()),
  })
}
