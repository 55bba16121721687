// Where an adapter comes from. A source is plain JSON, so that every process of a run can load the same adapter.

import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { CannotRunError } from '../base/job.ts'
import type { PublicationPolicy } from '../contract/api.ts'
import { resolveModule } from '../project/modules.ts'

/** The default export is the adapter, or a function that makes it from `argument`. */
export interface ModuleSource {
  kind: 'module'
  path: string
  argument?: unknown
  /** The files that some of its imports stand for, as a test runner resolves them. */
  alias?: Record<string, string>
}

export type AdapterSource =
  | ModuleSource
  | { kind: 'reference'; formatVersion?: number; publishes?: PublicationPolicy }
  /** The JSONL provider installed in the working directory. */
  | { kind: 'dsh' }
  /** A shell command that speaks the JSON-RPC protocol. */
  | { kind: 'exec'; command: string }

/** A string is a module path, a `file:` URL, a package name, `reference` or `dsh`. */
export type AdapterName = string | URL | AdapterSource

/** Makes a module's path absolute, or throws `CannotRunError` when there is no such module. */
export async function resolveSource(name: AdapterName, cwd: string): Promise<AdapterSource> {
  if (typeof name === 'object' && 'mount' in name) {
    throw new CannotRunError('Give the path of the module that exports the adapter: other processes must import it.')
  }
  if (name === 'reference' || name === 'dsh') return { kind: name }
  if (name instanceof URL || (typeof name === 'string' && name.startsWith('file:'))) {
    return resolveSource(fileURLToPath(name), cwd)
  }
  const source: AdapterSource = typeof name === 'string' ? { kind: 'module', path: name } : name
  if (source.kind !== 'module') return source
  return { ...source, path: await resolveModule(source.path, { cwd, role: 'adapter' }) }
}

/** A file from which the provider's own packages resolve. */
export function originOf(source: AdapterSource, cwd: string): string | undefined {
  if (source.kind === 'module') return source.path
  return source.kind === 'dsh' ? resolve(cwd, 'package.json') : undefined
}
