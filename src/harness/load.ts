// Loads an adapter from its source and says, in one message, all that is wrong with its shape.

import { relative } from 'node:path'
import { z } from 'zod'
import { importModule } from '../loading/modules.ts'
import type { Adapter, Mounted } from '../persistence/adapter.ts'
import { validated } from '../report/input.ts'
import { CannotRunError } from '../report/job.ts'
import type { AdapterSource } from './source.ts'

const missingOr = (wrong: string) => ({
  error: ({ input }: { input: unknown }) => (input === undefined ? `missing; it ${wrong}` : wrong),
})
const method = z.custom((value) => typeof value === 'function', { ...missingOr('must be a function'), abort: false })
const names = z.array(z.string().min(1)).optional()

const adapterSchema = z.object({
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

const mountedSchema = z.object({
  persistence: z.custom(Boolean, missingOr('must be the SessionPersistence service')),
  dispose: method,
})

/** Our own adapters are imported late too, so that the caller can wrap `node:fs` first. */
export async function loadAdapter(source: AdapterSource, cwd: string): Promise<Adapter> {
  switch (source.kind) {
    case 'reference':
      return (await import('../../adapters/reference.ts')).referenceAdapter(source)
    case 'dsh':
      return (await import('../../adapters/dsh.ts')).dshAdapter({ cwd })
    case 'exec':
      return (await import('../../adapters/stdio.ts')).stdioAdapter({ command: source.command, cwd })
    case 'module':
      return loadModule(source.path, source.argument, cwd)
  }
}

async function loadModule(path: string, argument: unknown, cwd: string): Promise<Adapter> {
  const name = relative(cwd, path)
  const exported = (await importModule(name, { cwd, role: 'adapter' })).default
  const make = async () => (typeof exported === 'function' ? (exported(argument) as unknown) : exported)
  const adapter = await make().catch((cause: unknown) => {
    throw new CannotRunError(`The default export of ${name} gave no adapter. ${String(cause)}`, { cause })
  })
  const members = Object.keys(adapterSchema.shape)
  if (!members.some((member) => member in Object(adapter))) {
    throw new CannotRunError(
      `${name} exports no adapter. Its default export needs name, formatVersion, createStorage and mount.`,
    )
  }
  validated(adapterSchema, adapter, `The adapter ${name}`)
  return adapter as Adapter
}

export async function mountAdapter(adapter: Adapter, storage: unknown): Promise<Mounted> {
  const mounted = await adapter.mount(storage)
  validated(mountedSchema, mounted ?? {}, "What the adapter's mount returned")
  return mounted
}
