// The JSONL provider of the DSH release that the user has installed, whichever generation it is.

import { randomUUID } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import zlib from 'node:zlib'
import { CannotRunError } from '../src/base/job.ts'
import { checkOptions, text } from '../src/base/options.ts'
import { type Adapter, versionsBelow } from '../src/contract/adapter.ts'
import type { PublicationPolicy, SessionPersistence } from '../src/contract/api.ts'
import type { CatalogModule } from '../src/formats/kernel/catalog-api.ts'
import { importModule, type ModuleExports } from '../src/project/modules.ts'
import { findInstalledPackage, type Package } from '../src/project/packages.ts'
import { cordisAdapter, type DirectoryStorage } from './cordis.ts'
import { legacyAdapter } from './legacy/adapter.ts'

const PROVIDER = '@deepseek-ai/dsh-session-persistence-jsonl'
const CATALOG = '@deepseek-ai/dsh-session-format-catalog'
const FIRST_WITH_PARENT_SOURCE = '0.2.3-alpha.2'

type DshAdapter = Adapter<DirectoryStorage>

/**
 * Finds the provider from `cwd` and asks it for its API generation, format version and publication policy. `mount`
 * takes any `{ root, compression }`. Rejects with a `CannotRunError` if DSH is absent or does not load.
 */
export async function dshAdapter(options: { cwd?: string } = {}): Promise<DshAdapter> {
  checkOptions<{ cwd?: string }>('dshAdapter', { cwd: text }, options)
  const { cwd = process.cwd() } = options
  const { provider, from } = findProvider(cwd)
  // Its peers are resolved from the provider itself: they must be the very copies that it imports.
  const load = (name: string) => importModule(name, { cwd: provider.directory, role: 'package' })
  const plugin = await importModule(PROVIDER, { cwd: from, role: 'package' })
  const { Context } = await load('@deepseek-ai/cordis')
  const sessions = await load('@deepseek-ai/dsh-session')
  const adapter: DshAdapter = cordisAdapter({
    name: `${PROVIDER}@${provider.manifest.version}`,
    formatVersion: formatVersionOf(sessions),
    Context: Context as new () => object,
    plugin,
    services: [sessions],
    files: { root: ({ root }) => root, compressions: ['none', 'zstd'] },
  })

  const generation = await detectGeneration(adapter)
  if (generation === 'legacy') return legacyAdapter(adapter)
  return {
    ...adapter,
    publishes: generation,
    migrates: versionsBelow(adapter.formatVersion),
    parentSource: takesParentSource(String(provider.manifest.version)),
    // The lock file came with the releases that publish on a write open.
    writers: { exclusion: generation === 'on-write-open' ? 'cross-process' : 'instance' },
    errorClasses: await load('@deepseek-ai/dsh-session-persistence'),
    catalog: findInstalledPackage(CATALOG, provider.directory) && ((await load(CATALOG)) as CatalogModule),
  }
}

/** By the version alone: a release that ignored the option by mistake must not be excused for it. */
export function takesParentSource(release: string): boolean {
  // The suffix puts a final release after its own alphas and candidates.
  return `${release}-z`.localeCompare(FIRST_WITH_PARENT_SOURCE, 'en', { numeric: true }) >= 0
}

/** Where only DSH itself was installed, pnpm keeps the provider out of the top-level node_modules. */
function findProvider(cwd: string): { provider: Package; from: string } {
  const from = findInstalledPackage(PROVIDER, cwd) ? cwd : join(cwd, 'node_modules/.pnpm')
  const provider = findInstalledPackage(PROVIDER, from)
  if (!provider) throw new CannotRunError(`${PROVIDER} is not installed in ${cwd}. Install it, or run where DSH is.`)
  if (!('zstdCompress' in zlib)) {
    throw new CannotRunError(`DSH's provider needs Node 22.15 or later, for Zstandard; this is ${process.version}.`)
  }
  return { provider, from }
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
