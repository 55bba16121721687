// Finds the edge that a user names: a package that declares its parts, or a bare module.

import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { TargetVersion } from '../../../formats/targets.ts'
import { resolveModule, sourceEntry } from '../../../project/modules.ts'
import { findInstalledPackage, type Package, readPackage, workspacePackages } from '../../../project/packages.ts'

export type Location =
  | { kind: 'reference'; toVersion: TargetVersion }
  | { kind: 'module'; file: string }
  | { kind: 'package'; file: string; home: Package }

const REFERENCE_EDGES = ['v0-to-v1', 'v1-to-v2', 'v2-to-v3', 'v3-to-v4'].map((name) => `reference/${name}`)

export async function locateEdge(name: string, cwd: string): Promise<Location> {
  const index = REFERENCE_EDGES.indexOf(name)
  if (index >= 0) return { kind: 'reference', toVersion: (index + 1) as TargetVersion }
  const home = await packageNamed(name, cwd)
  if (home && declarationOf(home) !== undefined) return locatePackage(home)
  const file = (home && ownSourceEntry(home)) ?? (await resolveModule(name, { cwd, role: 'edge', sources: true }))
  return { kind: 'module', file }
}

/** What the package says under `dsh.sessionFormatMigration`, unchecked. */
export function declarationOf({ manifest }: Package): unknown {
  return membersOf(manifest.dsh).sessionFormatMigration
}

export async function locatePackage(home: Package): Promise<Location> {
  const { directory, manifest } = home
  const declared = membersOf(declarationOf(home)).export
  const subpath = typeof declared === 'string' ? declared.replace(/^\.\/?/, '') : ''
  // Only a package with `exports` can be imported from within by its own name.
  const entry =
    manifest.exports === undefined ? join(directory, subpath) : [manifest.name, subpath].filter(Boolean).join('/')
  const source = subpath === '' ? ownSourceEntry(home) : undefined
  const file = source ?? (await resolveModule(entry, { cwd: directory, role: 'edge', sources: true }))
  return { kind: 'package', file, home }
}

export function isSameLocation(one: Location, other: Location): boolean {
  const key = (location: Location): unknown => (location.kind === 'reference' ? location.toVersion : location.file)
  return key(one) === key(other)
}

async function packageNamed(name: string, cwd: string): Promise<Package | undefined> {
  const path = resolve(cwd, basename(name) === 'package.json' ? dirname(name) : name)
  if (existsSync(path)) return existsSync(join(path, 'package.json')) ? readPackage(path) : undefined
  if (!/^(@[^/]+\/)?[^./][^/]*$/.test(name)) return undefined
  const inWorkspace = (await workspacePackages(cwd)).find(({ manifest }) => manifest.name === name)
  return inWorkspace ?? findInstalledPackage(name, cwd)
}

/** A package that is being worked on is judged by its sources, and an installed one by what it ships. */
function ownSourceEntry({ directory }: Package): string | undefined {
  return directory.split(sep).includes('node_modules') ? undefined : sourceEntry(directory)
}
