// The DSH checkout or fork around a folder, and the format that it writes.

import { join } from 'node:path'
import { fs } from '../base/builtins.ts'
import { ancestors } from '../base/paths.ts'
import { nearestTarget } from '../formats/targets.ts'
import { type CatalogLookup, chooseCatalog } from './catalog-choice.ts'
import { sourceEntry } from './modules.ts'
import { type Package, workspacePackages } from './packages.ts'

export const SESSION_PACKAGE = 'packages/core/session'
export const WRITER_FILE = `${SESSION_PACKAGE}/src/types.ts`

/** Read as DSH's catalog generator reads it. */
export function writerIn(source: string): number | undefined {
  const digits = /export const SESSION_FORMAT_VERSION = (\d+)\b/.exec(source)?.[1]
  return digits === undefined ? undefined : Number(digits)
}

export function checkoutAround(folder: string): { root: string; writer?: number } | undefined {
  const root = [...ancestors(folder)].find((each) => fs.existsSync(join(each, WRITER_FILE)))
  return root === undefined ? undefined : { root, writer: writerIn(fs.readFileSync(join(root, WRITER_FILE), 'utf8')) }
}

/** The JSONL provider of the workspace around a folder, under whatever scope a fork has given it. */
export async function providerInWorkspace(folder: string): Promise<(Package & { source: string }) | undefined> {
  for (const each of await workspacePackages(folder)) {
    const source = String(each.manifest.name).endsWith('session-persistence-jsonl') && sourceEntry(each.directory)
    if (source) return { ...each, source }
  }
  return undefined
}

/** Where nothing names a catalog and a checkout has none, its fixtures are still judged at the format that it writes. */
export async function atCheckoutFormat<Options extends Omit<CatalogLookup, 'catalog'> & { catalog?: unknown }>(
  options: Options,
): Promise<Options> {
  const { catalog, target, config, cwd = '.' } = options
  if ((catalog ?? target ?? config?.catalog ?? config?.target) !== undefined) return options
  const { root, writer } = checkoutAround(cwd) ?? {}
  if (writer === undefined || (await chooseCatalog({ cwd })).kind !== 'reference') return options
  const session = writer === 0 ? sourceEntry(join(root!, SESSION_PACKAGE)) : undefined
  return session ? { ...options, catalog: session } : { ...options, target: nearestTarget(writer) }
}
