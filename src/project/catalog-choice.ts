// Which catalog gives the verdicts. A choice is plain JSON, so that a worker can load the same catalog again.

import { relative, resolve } from 'node:path'
import { CannotRunError } from '../base/job.ts'
import type { TargetOption } from '../base/target.ts'
import { resolveModule, sourceEntry } from './modules.ts'
import { findInstalledPackage, type Package, workspacePackages } from './packages.ts'

export type CatalogChoice =
  | { kind: 'reference'; target?: TargetOption }
  | { kind: 'module'; name: string; file: string; description: string; release?: string }

export interface CatalogLookup {
  /** A module path, a package name, or `reference`. */
  catalog?: string
  /** Whose verdicts our reference catalog is to give. */
  target?: TargetOption
  /** The project's config. Its `catalog` is resolved from `dir`. */
  config?: { dir: string; catalog?: string; target?: TargetOption }
  cwd?: string
}

const DSH_CATALOG = '@deepseek-ai/dsh-session-format-catalog'
/** Under pnpm the catalog is only visible from the packages that depend on it. */
const DSH_CATALOG_USERS = ['@deepseek-ai/dsh-session-persistence-jsonl', '@deepseek-ai/dsh']

/**
 * The first of: the options, the config, the enclosing workspace's catalog, the installed DSH's, and our reference.
 * One that is there but unusable throws `CannotRunError`: falling back would pass code that was never run.
 */
export async function chooseCatalog({ catalog, target, config, cwd = '.' }: CatalogLookup): Promise<CatalogChoice> {
  if (target !== undefined && catalog !== undefined && catalog !== 'reference') {
    throw new CannotRunError(`--target picks a version of the reference catalog, so it cannot go with ${catalog}.`)
  }
  if (target !== undefined) return { kind: 'reference', target }
  if (config?.target !== undefined && (catalog ?? 'reference') === 'reference') {
    return { kind: 'reference', target: config.target }
  }
  if (catalog !== undefined) return named(catalog, cwd, 'named on the command line')
  if (config?.catalog !== undefined) return named(config.catalog, config.dir, 'named in the config')
  return (await inWorkspace(resolve(cwd))) ?? (await installed(resolve(cwd))) ?? { kind: 'reference' }
}

async function named(name: string, cwd: string, description: string): Promise<CatalogChoice> {
  if (name === 'reference') return { kind: 'reference' }
  const source = sourceEntry(resolve(cwd, name))
  const file = source ?? (await resolveModule(name, { cwd, role: 'catalog', sources: true }))
  return { kind: 'module', name, file, description }
}

async function inWorkspace(cwd: string): Promise<CatalogChoice | undefined> {
  const packages = await workspacePackages(cwd)
  const [found, ...others] = packages.filter(({ manifest }) => String(manifest.name).endsWith('session-format-catalog'))
  if (!found) return undefined
  if (others.length > 0) {
    const folders = [found, ...others].map(({ directory }) => relative(cwd, directory) || '.').join(' and ')
    throw new CannotRunError(`The workspace has several catalogs, in ${folders}. Name one with --catalog.`)
  }
  return fromPackage(found, sourceEntry(found.directory), 'from this workspace')
}

async function installed(cwd: string): Promise<CatalogChoice | undefined> {
  const dependents = DSH_CATALOG_USERS.flatMap((name) => findInstalledPackage(name, cwd)?.directory ?? [])
  for (const directory of [cwd, ...dependents]) {
    const found = findInstalledPackage(DSH_CATALOG, directory)
    if (!found) continue
    const release = found.manifest.version
    return { ...(await fromPackage(found, undefined, `installed, version ${release}`)), release }
  }
  return undefined
}

async function fromPackage(
  found: Package,
  source: string | undefined,
  description: string,
): Promise<CatalogChoice & { kind: 'module' }> {
  const name = String(found.manifest.name)
  // Only a package with `exports` can be imported from within by its own name.
  const entry = found.manifest.exports === undefined ? found.directory : name
  const file = source ?? (await resolveModule(entry, { cwd: found.directory, role: 'catalog' }))
  return { kind: 'module', name, file, description }
}
