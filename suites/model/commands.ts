// Random commands for the model-based check. Numbers pick among whatever exists when the command runs.

import type { Arbitrary } from 'fast-check'
import type { Access } from '../../src/contract/api.ts'
import { AWKWARD_DATA, AWKWARD_IDS, AWKWARD_TEXT } from '../support/awkward.ts'

type FastCheck = typeof import('fast-check')

export const INSTANCES = 2
const SESSIONS = 3

export type ModelCommand =
  | { kind: 'create' | 'stat'; instance: number; session: number }
  | { kind: 'open'; instance: number; session: number; access: Access }
  | { kind: 'list' | 'flush-all' | 'remount'; instance: number }
  | { kind: 'append'; handle: number; payload: unknown; seqError: number }
  | { kind: 'read'; handle: number; offset: number; length: number | undefined }
  | { kind: 'flush' | 'close'; handle: number }

export interface Script {
  ids: string[]
  commands: ModelCommand[]
}

/** JSON that shrinks to `null`, with the strings, keys and numbers that stores tend to alter. */
export function payloads(fc: FastCheck): Arbitrary<unknown> {
  const awkward = fc.constantFrom<unknown>(...Object.values(AWKWARD_TEXT), ...Object.values(AWKWARD_DATA))
  // The round trip turns -0, which append must refuse, into 0.
  const anyJson = fc.json({ stringUnit: 'binary', maxDepth: 3 }).map((text): unknown => JSON.parse(text))
  return fc.oneof({ withCrossShrink: true }, fc.constant(null), anyJson, awkward)
}

export function scripts(fc: FastCheck, maxLength: number): Arbitrary<Script> {
  const kind = <Kind extends string>(...kinds: Kind[]): Arbitrary<Kind> => fc.constantFrom(...kinds)
  const [instance, session, handle] = [fc.nat(INSTANCES - 1), fc.nat(SESSIONS - 1), fc.nat(7)]
  const seqError = fc.constantFrom(0, 0, 0, 0, 1, -1)
  const length = fc.option(fc.nat(5), { nil: undefined, freq: 2 })
  const command = fc.oneof(
    { weight: 3, arbitrary: fc.record({ kind: kind('create', 'stat'), instance, session }) },
    { weight: 3, arbitrary: fc.record({ kind: kind('open'), instance, session, access: kind('read', 'write') }) },
    { weight: 1, arbitrary: fc.record({ kind: kind('list', 'flush-all', 'remount'), instance }) },
    { weight: 4, arbitrary: fc.record({ kind: kind('append'), handle, payload: payloads(fc), seqError }) },
    { weight: 3, arbitrary: fc.record({ kind: kind('read'), handle, offset: fc.nat(6), length }) },
    { weight: 2, arbitrary: fc.record({ kind: kind('flush', 'close'), handle }) },
  )
  const id = fc.constantFrom('s1', 's2', 's3', ...Object.values(AWKWARD_IDS).flat())
  return fc.record({
    ids: fc.uniqueArray(id, { minLength: SESSIONS, maxLength: SESSIONS }),
    commands: fc.array(command, { maxLength, size: 'max' }),
  })
}
