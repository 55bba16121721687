// The reference provider, altered from outside: through its interface, its file system or its catalog.

import nodeFs, { type FileHandle } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Adapter, Compression, Mounted } from '../../src/contract/adapter.ts'
import type { PublicationPolicy } from '../../src/contract/api.ts'
import { catalogFor } from '../../src/formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../../src/formats/kernel/catalog-api.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import type { TargetVersion } from '../../src/formats/targets.ts'
import { plantLog } from '../../src/logs/bytes/encode.ts'
import type { FileSystem } from '../../src/reference/provider/platform/platform.ts'
import { JsonlProvider } from '../../src/reference/provider/provider.ts'
import { RULE_LEVELS } from '../../suites/rules.ts'
import type { Mutant } from './mutant.ts'
import { overlay, type Wrapping, wrapService } from './wrap.ts'

/** Where and how one instance is mounted. */
export interface Site {
  /** As the adapter was given it, which may be relative. */
  root: string
  compression: Compression
  version: number
  /** For files that belong to no session. */
  scratchDir: string
}

/** Each function gets the real object and returns the members to replace. */
export interface Alteration extends Wrapping<Site> {
  fs?(this: void, real: FileSystem, site: Site): Partial<FileSystem>
  file?(this: void, real: FileHandle, path: string, site: Site): Partial<FileHandle>
  catalog?(this: void, real: Catalog): Partial<Catalog>
  dispose?(this: void, real: () => Promise<void>): Promise<void>
  /** The policy that the provider follows, whatever the adapter declares. */
  publishes?: PublicationPolicy
}

/** A function is called at each mount, so that the parts of its change can share state. */
export type Mutation = Alteration | ((site: Site) => Alteration)

export interface MutantBaseOptions {
  formatVersion?: TargetVersion
  publishes?: PublicationPolicy
  /** What the adapter reveals of the storage. */
  reveals?: 'files' | 'plant' | 'nothing'
}

/** A rule that binds every provider is broken in one that shows no files, unless `options` says otherwise. */
export function mutant(
  name: string,
  rule: string,
  mutation: Mutation | Mutation[],
  options: MutantBaseOptions = {},
): Mutant {
  const reveals = RULE_LEVELS.get(rule) === 'ALL' ? 'nothing' : 'files'
  return { name, rule, adapter: () => alteredReference(name, [mutation].flat(), { reveals, ...options }) }
}

/** Later mutations wrap earlier ones. */
export function alteredReference(name: string, mutations: Mutation[], options: MutantBaseOptions = {}): Adapter<Site> {
  const { formatVersion = 4, publishes = 'on-write-open', reveals = 'files' } = options
  const hooks: Record<typeof reveals, Partial<Adapter<Site>>> = {
    files: { files: { root: ({ root }) => root, compressions: ['none', 'zstd'] } },
    plant: { plant: ({ root, compression }, log) => plantLog(root, log, compression).then(() => {}) },
    nothing: {},
  }
  return {
    name,
    formatVersion,
    publishes,
    ...hooks[reveals],
    createStorage: ({ scratchDir, compression = 'none' }) => ({
      root: resolve(scratchDir, 'sessions'),
      compression,
      version: formatVersion,
      scratchDir,
    }),
    mount(site) {
      const changes = mutations.map((mutation) => (typeof mutation === 'function' ? mutation(site) : mutation))
      return mount(site, changes, referenceCatalog(formatVersion), publishes)
    },
  }
}

function mount(site: Site, changes: Alteration[], catalogs: CatalogModule, declared: PublicationPolicy): Mounted {
  const provider = new JsonlProvider({
    root: site.root,
    compression: site.compression,
    publishes: changes.find(({ publishes }) => publishes)?.publishes ?? declared,
    fs: changes.reduce((fs, change) => wrapFileSystem(fs, change, site), nodeFs as FileSystem),
    catalog: {
      ...catalogs,
      createSessionFormatCatalogWithChildren: (children) =>
        changes.reduce((real, { catalog }) => overlay(real, catalog?.(real)), catalogFor(catalogs, children)),
    },
  })
  return {
    persistence: changes.reduce<Mounted['persistence']>((real, change) => wrapService(real, change, site), provider),
    dispose: changes.reduce(
      (real, { dispose }) => (dispose ? () => dispose(real) : real),
      () => provider.dispose(),
    ),
  }
}

function wrapFileSystem(real: FileSystem, { fs, file }: Alteration, site: Site): FileSystem {
  const withFiles = overlay(real, {
    async open(path, ...rest) {
      const handle = await real.open(path, ...rest)
      return file ? overlay(handle, file(handle, String(path), site)) : handle
    },
  })
  return overlay(withFiles, fs?.(withFiles, site))
}
