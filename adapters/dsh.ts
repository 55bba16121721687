// The JSONL provider of the user's DSH checkout, or else of the release that they have installed, whichever generation it is.

import { randomUUID } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import zlib from 'node:zlib'
import { CannotRunError } from '../src/base/job.ts'
import { checkOptions, text } from '../src/base/options.ts'
import { slashPath } from '../src/base/paths.ts'
import type { Adapter } from '../src/contract/adapter.ts'
import type { PublicationPolicy, SessionPersistence } from '../src/contract/api.ts'
import type { CatalogModule } from '../src/formats/kernel/catalog-api.ts'
import { versionsBelow } from '../src/formats/targets.ts'
import { providerInWorkspace } from '../src/project/checkout.ts'
import { importModule, type ModuleExports, resolveModule } from '../src/project/modules.ts'
import { findInstalledPackage, type Package, workspacePackages } from '../src/project/packages.ts'
import { cordisAdapter, type DirectoryStorage } from './cordis.ts'
import { legacyAdapter } from './legacy/adapter.ts'

const PROVIDER = '@deepseek-ai/dsh-session-persistence-jsonl'
const FIRST_WITH_PARENT_SOURCE = '0.2.3-alpha.2'

type DshAdapter = Adapter<DirectoryStorage>

/**
 * Finds the provider from `cwd` and asks it for its API generation, format version and publication policy. `mount`
 * takes any `{ root, compression }`. Rejects with a `CannotRunError` if DSH is absent or does not load.
 */
export async function dshAdapter(options: { cwd?: string } = {}): Promise<DshAdapter> {
  checkOptions<{ cwd?: string }>('dshAdapter', { cwd: text }, options)
  const { cwd = process.cwd() } = options
  const own = await providerInWorkspace(cwd)
  const { provider, file } = own ? { provider: own, file: own.source } : await findInstalledProvider(cwd)
  if (!('zstdCompress' in zlib)) {
    throw new CannotRunError(`DSH's provider needs Node 22.15 or later, for Zstandard; this is ${process.version}.`)
  }
  const name = own?.manifest.name ?? PROVIDER
  const prefix = name.replace(/session-persistence-jsonl$/, '')
  const members = own ? (await workspacePackages(own.directory)).map(({ manifest }) => String(manifest.name)) : []
  // Its peers are resolved from the provider itself: they must be the very copies that it imports.
  const load = (module: string) => importModule(module, { cwd: provider.directory, role: 'package', sources: !!own })
  const plugin = await load(file)
  const { Context } = await load(members.find((member) => member.endsWith('/cordis')) ?? '@deepseek-ai/cordis')
  const sessions = await load(`${prefix}session`)
  const adapter: DshAdapter = cordisAdapter({
    // A baseline goes by the name, and has to outlast the releases of a checkout.
    name: own ? name : `${name}@${provider.manifest.version}`,
    description: `loaded from ${slashPath(cwd, file)}`,
    formatVersion: formatVersionOf(sessions),
    Context: Context as new () => object,
    plugin,
    services: [sessions],
    files: { root: ({ root }) => root, compressions: ['none', 'zstd'] },
  })

  const generation = await detectGeneration(adapter)
  if (generation === 'legacy') return legacyAdapter(adapter)
  const catalog = `${prefix}session-format-catalog`
  const hasCatalog = members.includes(catalog) || findInstalledPackage(catalog, provider.directory) !== undefined
  return {
    ...adapter,
    publishes: generation,
    migrates: versionsBelow(adapter.formatVersion),
    parentSource: takesParentSource(String(provider.manifest.version)),
    // The lock file came with the releases that publish on a write open.
    writers: { exclusion: generation === 'on-write-open' ? 'cross-process' : 'instance' },
    errorClasses: await load(`${prefix}session-persistence`),
    catalog: hasCatalog ? ((await load(catalog)) as CatalogModule) : undefined,
  }
}

/** By the version alone: a release that ignored the option by mistake must not be excused for it. */
export function takesParentSource(release: string): boolean {
  // The suffix puts a final release after its own alphas and candidates.
  return `${release}-z`.localeCompare(FIRST_WITH_PARENT_SOURCE, 'en', { numeric: true }) >= 0
}

/** Where only DSH itself was installed, pnpm keeps the provider out of the top-level node_modules. */
async function findInstalledProvider(cwd: string): Promise<{ provider: Package; file: string }> {
  const from = findInstalledPackage(PROVIDER, cwd) ? cwd : join(cwd, 'node_modules/.pnpm')
  const provider = findInstalledPackage(PROVIDER, from)
  if (!provider) throw new CannotRunError(`${PROVIDER} is not installed in ${cwd}. Install it, or run where DSH is.`)
  return { provider, file: await resolveModule(PROVIDER, { cwd: from, role: 'package' }) }
}

function formatVersionOf({ SESSION_FORMAT_VERSION: version }: ModuleExports): number {
  if (typeof version === 'number') return version
  throw new CannotRunError('The installed @deepseek-ai/dsh-session does not export SESSION_FORMAT_VERSION.')
}

/** Mounts a root that does not exist. A session that is never written to leaves nothing there. */
async function detectGeneration(adapter: DshAdapter): Promise<PublicationPolicy | 'legacy'> {
  try {
    const mounted = await adapter.mount({ root: join(tmpdir(), randomUUID()), compression: 'none' })
    return await generationOf(mounted.persistence, adapter.formatVersion).finally(() => mounted.dispose())
  } catch (cause) {
    throw new CannotRunError(`${adapter.name} does not start: ${(cause as Error).message}`, { cause })
  }
}

/**
 * The shape of a read changed together with the publication policy. Watching what a read open writes would be more
 * direct, but a release that published by mistake would then be judged by the wrong rules, and pass.
 */
async function generationOf(persistence: SessionPersistence, version: number): Promise<PublicationPolicy | 'legacy'> {
  if (typeof persistence.open !== 'function') return 'legacy'
  const handle = await persistence.create({ version, id: 'probe', createdAt: 0, isSeeded: false })
  return Array.isArray(await handle.read()) ? 'on-any-open' : 'on-write-open'
}
