// Finding the user's packages: those installed beside them, and those of the workspace that they work in.

import { join } from 'node:path'
import { fs } from '../base/builtins.ts'
import { ancestors } from '../base/paths.ts'
import { readSettings } from './settings.ts'

export interface Manifest {
  name?: string
  version?: string
  workspaces?: string[] | { packages?: string[] }
  [member: string]: unknown
}

export interface Package {
  /** With links resolved, so that its own dependencies are found from here. */
  directory: string
  manifest: Manifest
}

/** Throws `CannotRunError` when the directory has no readable `package.json`. */
export function readPackage(directory: string): Package {
  const manifest = readSettings<Manifest>(join(directory, 'package.json'), JSON.parse)
  return { directory: fs.realpathSync(directory), manifest }
}

/** Looks in each `node_modules` from `from` upward. A package that is there but unreadable throws. */
export function findInstalledPackage(name: string, from: string): Package | undefined {
  for (const directory of ancestors(from)) {
    const candidate = join(directory, 'node_modules', name)
    if (fs.existsSync(join(directory, 'node_modules')) && fs.lstatSync(candidate, { throwIfNoEntry: false })) {
      return readPackage(candidate)
    }
  }
  return undefined
}

/** The packages of the pnpm, npm or Yarn workspace around `from`. Outside one, just the enclosing package. */
export async function workspacePackages(from: string): Promise<Package[]> {
  let enclosing: Package | undefined
  for (const directory of ancestors(from)) {
    const own = fs.existsSync(join(directory, 'package.json')) ? readPackage(directory) : undefined
    enclosing ??= own
    const patterns = (await pnpmPatterns(directory)) ?? npmPatterns(own?.manifest)
    if (patterns) return [...(own ? [own] : []), ...(await members(directory, patterns))]
  }
  return enclosing ? [enclosing] : []
}

async function pnpmPatterns(directory: string): Promise<string[] | undefined> {
  const file = join(directory, 'pnpm-workspace.yaml')
  if (!fs.existsSync(file)) return undefined
  const { parse } = await import('yaml')
  return readSettings<{ packages?: string[] }>(file, parse).packages ?? []
}

function npmPatterns({ workspaces }: Manifest = {}): string[] | undefined {
  return Array.isArray(workspaces) ? workspaces : workspaces?.packages
}

async function members(root: string, patterns: string[]): Promise<Package[]> {
  const { glob } = await import('tinyglobby')
  const manifests = await glob(
    patterns.map((pattern) => `${pattern.replace(/\/$/, '')}/package.json`),
    { cwd: root, ignore: ['**/node_modules/**', 'package.json'], expandDirectories: false },
  )
  return manifests.sort().map((manifest) => readPackage(join(root, manifest, '..')))
}
