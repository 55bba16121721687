// The reference provider as an adapter: the default subject of `run`, and the proof that every rule can be met.

import { join } from 'node:path'
import { anyObject, checkOptions, oneOf, type OptionRules, whole } from '../src/base/options.ts'
import type { Adapter, Mounted } from '../src/contract/adapter.ts'
import type { PublicationPolicy } from '../src/contract/api.ts'
import { catalogFor } from '../src/formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../src/formats/kernel/catalog-api.ts'
import { referenceCatalog } from '../src/formats/reference.ts'
import { type Target, versionsBelow } from '../src/formats/targets.ts'
import { referenceProjectionCache } from '../src/reference/projection-cache/cache.ts'
import { JsonlProvider } from '../src/reference/provider/provider.ts'
import { skip } from '../src/report/skip.ts'
import type { DirectoryStorage } from './cordis.ts'

export interface ReferenceOptions {
  /** 1 to 4. Defaults to the catalog's version, or else 4. */
  formatVersion?: number
  publishes?: PublicationPolicy
  /** A fork's catalog, in place of the reference catalog. */
  catalog?: Catalog | CatalogModule
}

export interface ReferenceInstance extends Mounted {
  persistence: JsonlProvider
}

const OPTIONS: OptionRules<ReferenceOptions> = {
  formatVersion: whole(0),
  publishes: oneOf('on-write-open', 'on-any-open'),
  catalog: anyObject,
}

export function referenceAdapter(options: ReferenceOptions = {}): Adapter<DirectoryStorage, ReferenceInstance> {
  checkOptions('referenceAdapter', OPTIONS, options)
  const { publishes = 'on-write-open' } = options
  const catalog = options.catalog ?? referenceCatalog(options.formatVersion as Target | undefined)
  const { currentVersion } = catalogFor(catalog, [])
  if ((options.formatVersion ?? currentVersion) !== currentVersion) {
    throw new RangeError(`formatVersion is ${options.formatVersion}, but the catalog writes v${currentVersion}`)
  }
  const unwrapped = new WeakSet<object>()
  return {
    name: 'reference',
    formatVersion: currentVersion,
    publishes,
    catalog: options.catalog,
    // A fork's catalog may have dropped the oldest formats.
    migrates: options.catalog ? undefined : versionsBelow(currentVersion),
    parentSource: true,
    files: { root: ({ root }) => root, compressions: ['none', 'zstd'] },
    writers: { exclusion: 'cross-process' },
    createStorage: ({ scratchDir, compression }) => ({ root: join(scratchDir, 'sessions'), compression }),
    mount({ root, compression }) {
      const persistence = new JsonlProvider({ root, compression, catalog, publishes })
      unwrapped.add(persistence)
      return { persistence, dispose: () => persistence.dispose() }
    },
    // An adapter that spreads this one inherits the hook, whose events would go round its wrapper.
    live: ({ persistence }, id) =>
      unwrapped.has(persistence)
        ? persistence.liveSession(id)
        : skip('needs-hook', 'This adapter replaces the reference provider, so it needs a `live` of its own.', [
            'live',
          ]),
    projectionCache: referenceProjectionCache,
  }
}
