// Loads an adapter from its source and says, in one message, all that is wrong with its shape.

import { relative } from 'node:path'
import { CannotRunError } from '../base/job.ts'
import { ADAPTER_MEMBERS } from '../contract/adapter-members.ts'
import { adapterSchema, mountedSchema } from '../contract/adapter-schema.ts'
import type { Adapter, Mounted } from '../contract/adapter.ts'
import { importModule } from '../project/modules.ts'
import { validated } from '../report/input.ts'
import type { AdapterSource } from './source.ts'

/** Our own adapters are imported late too, so that the caller can wrap `node:fs` first. */
export async function loadAdapter(source: AdapterSource, cwd: string): Promise<Adapter> {
  switch (source.kind) {
    case 'reference': {
      const { kind: _, ...options } = source
      return (await import('../../adapters/reference.ts')).referenceAdapter(options)
    }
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
  const members = Object.keys(ADAPTER_MEMBERS)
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
