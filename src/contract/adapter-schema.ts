// The shape of an adapter, and of what its `mount` returns, for those that arrive from a user's module or a port.

import { z } from 'zod'

const missingOr = (wrong: string) => ({
  error: ({ input }: { input: unknown }) => (input === undefined ? `missing; it ${wrong}` : wrong),
})
const method = z.custom((value) => typeof value === 'function', { ...missingOr('must be a function'), abort: false })
const names = z.array(z.string().min(1)).optional()

export const adapterSchema = z.object({
  name: z.string(missingOr('must be a string')).min(1),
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
  writers: z
    .object({ exclusion: z.enum(['instance', 'cross-process']), takeoverMs: z.number().min(0).optional() })
    .optional(),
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

export const mountedSchema = z.object({
  persistence: z.custom(Boolean, missingOr('must be the SessionPersistence service')),
  dispose: method,
})
