// Loads an adapter from its source and says, in one message, all that is wrong with its shape.

import { relative } from 'node:path'
import { CannotRunError } from '../base/job.ts'
import { ADAPTER_MEMBERS } from '../contract/adapter-members.ts'
import { adapterSchema, mountedSchema } from '../contract/adapter-schema.ts'
import type { Adapter, Mounted } from '../contract/adapter.ts'
import { importModule, type ModuleExports } from '../project/modules.ts'
import { validated } from '../report/input.ts'
import type { AdapterSource, ModuleSource } from './source.ts'

/** Imports a module as a test runner does, in place of our own loader. */
export type ImportAdapter = (path: string) => Promise<ModuleExports>

/** Our own adapters are imported late too, so that the caller can wrap `node:fs` first. */
export async function loadAdapter(source: AdapterSource, cwd: string, importAdapter?: ImportAdapter): Promise<Adapter> {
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
      return loadModule(source, cwd, importAdapter)
  }
}

async function loadModule(
  { path, argument, alias }: ModuleSource,
  cwd: string,
  importAdapter?: ImportAdapter,
): Promise<Adapter> {
  const name = relative(cwd, path)
  const exported = (await (importAdapter?.(path) ?? importModule(name, { cwd, role: 'adapter', alias }))).default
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
  requireHandleApi(mounted.persistence)
  return mounted
}

/** A service that only lacks some method is left to the checks. */
function requireHandleApi(persistence: object): void {
  const has = (name: string) => typeof Object(persistence)[name] === 'function'
  if (has('open')) return
  if (has('append') && (has('readFrom') || has('load'))) {
    throw new CannotRunError(
      "The provider has DSH's legacy API: it has append(id, events), and no open. Wrap the adapter in legacyAdapter " +
        'from dsh-session-conformance/adapters, with formatVersion 0.',
    )
  }
  if (['create', 'stat', 'list'].some(has)) return
  const what = has('then')
    ? 'a promise. Await it in mount'
    : 'no SessionPersistence service: it has no create, open, stat or list'
  throw new CannotRunError(`The persistence that the adapter's mount returned is ${what}.`)
}
