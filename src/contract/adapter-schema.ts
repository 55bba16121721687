// The shape of an adapter, and of what its `mount` returns, for those that arrive from a user's module or a port.

import { z } from 'zod'
import { type Members, unknownMembers } from '../base/members.ts'
import { ADAPTER_MEMBERS, MOUNTED_MEMBERS } from './adapter-members.ts'

const missingOr = (wrong: string) => ({
  error: ({ input }: { input: unknown }) => (input === undefined ? `missing; it ${wrong}` : wrong),
})
const method = z.custom((value) => typeof value === 'function', { ...missingOr('must be a function'), abort: false })
const names = z.array(z.string().min(1)).optional()

/** Also reports each member that is not `known`, beside whatever else is wrong. */
export function withoutUnknown(schema: z.ZodType, known: Members<object>, open = false): z.ZodType {
  return z.unknown().superRefine((value, context) => {
    for (const message of unknownMembers(value, known, { open })) context.addIssue({ code: 'custom', message })
    for (const issue of schema.safeParse(value).error?.issues ?? []) context.addIssue({ ...issue })
  })
}

export const adapterShape = z.object({
  name: z.string(missingOr('must be a string')).min(1),
  description: z.string().optional(),
  formatVersion: z.int(missingOr('must be the number of the format that the provider writes')).min(0),
  createStorage: method,
  mount: method,
  destroyStorage: method.optional(),
  setup: method.optional(),
  teardown: method.optional(),
  setupTimeoutMs: z.number().positive().optional(),
  files: z.object({ root: method, compressions: z.array(z.enum(['none', 'zstd'])).min(1) }).optional(),
  catalog: z.object({}).optional(),
  publishes: z.enum(['on-write-open', 'on-any-open']).optional(),
  migrates: z.array(z.int().min(0)).optional(),
  parentSource: z.boolean().optional(),
  writers: z
    .object({ exclusion: z.enum(['instance', 'cross-process']), takeoverMs: z.number().min(0).optional() })
    .optional(),
  server: z.object({ address: method, via: method }).optional(),
  plant: method.optional(),
  failWrites: method.optional(),
  live: method.optional(),
  errorClasses: z.object({}).optional(),
  projectionCache: method.optional(),
  outOfReach: z
    .array(
      z.object({
        rules: names,
        checks: names,
        why: z.enum(['not-applicable', 'not-observable']),
        reason: z.string().min(1),
      }),
    )
    .optional(),
})

const mountedShape = z.object({
  persistence: z.custom(Boolean, missingOr('must be the SessionPersistence service')),
  dispose: method,
})

export const serverAddressSchema = z.union(
  [z.object({ host: z.string().min(1), port: z.int().min(1).max(65_535) }), z.object({ path: z.string().min(1) })],
  { error: 'must be { host, port } with the port as a number, or { path }' },
)

/** A claim to migrate any other format would never be put to the test. */
export const migratesOnlyOlder = z.refine<{ formatVersion: number; migrates?: number[] }>(
  ({ formatVersion, migrates = [] }) => migrates.every((version) => version < formatVersion),
  { path: ['migrates'], error: 'must list only formats below formatVersion' },
)

export const adapterSchema = withoutUnknown(adapterShape.check(migratesOnlyOlder), ADAPTER_MEMBERS)
export const mountedSchema = withoutUnknown(mountedShape, MOUNTED_MEMBERS, true)
