// Projection caches that trust the wrong record, or write the wrong one. Each is the reference with its file doctored.

import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ProjectionCache } from '../../src/contract/projection-cache.ts'
import type { SessionHeader } from '../../src/formats/kernel/model.ts'
import { referenceProjectionCache } from '../../src/reference/projection-cache/cache.ts'
import type { CacheRecord } from '../../src/reference/projection-cache/records.ts'
import type { Mutant } from './mutant.ts'
import { alteredReference } from './reference.ts'
import { overlay } from './wrap.ts'

type Edit = (record: CacheRecord, header: SessionHeader, inheritedEventCount?: number) => unknown
type Alteration = (real: ProjectionCache, fileOf: (header: SessionHeader) => string) => Partial<ProjectionCache>

function cacheMutant(name: string, rule: string, alter: Alteration): Mutant {
  return {
    name,
    rule,
    adapter: () => ({
      ...alteredReference(name, []),
      async projectionCache(options) {
        const real = await referenceProjectionCache(options)
        return overlay(
          real,
          alter(real, ({ id }) => join(options.root, 'session_projcache', 'sessions', `${id}.json`)),
        )
      },
    }),
  }
}

function recordIn(file: string): CacheRecord {
  return JSON.parse(readFileSync(file, 'utf8')).record
}

function rewrite(file: string, edit: (record: CacheRecord) => unknown): void {
  const record = recordIn(file)
  edit(record)
  writeFileSync(file, JSON.stringify({ version: 7, record }))
}

/** Seeds a fold as if the record said what `edit` makes it say. */
function misreading(edit: Edit): Alteration {
  return (real, fileOf) => ({
    coldSnapshot(header, inheritedEventCount, events) {
      rewrite(fileOf(header), (record) => edit(record, header, inheritedEventCount))
      return real.coldSnapshot(header, inheritedEventCount, events)
    },
  })
}

/** Writes what `edit` makes of the right record and the one before it. */
function miswriting(edit: (record: CacheRecord, earlier: CacheRecord) => unknown): Alteration {
  return (real, fileOf) => ({
    async coldSnapshot(header, inheritedEventCount, events) {
      const earlier = recordIn(fileOf(header))
      const snapshot = await real.coldSnapshot(header, inheritedEventCount, events)
      rewrite(fileOf(header), (record) => edit(record, earlier))
      return snapshot
    },
  })
}

export const projectionCacheMutants: Mutant[] = [
  cacheMutant(
    'cache-merges-into-old-record',
    'PRJ-3',
    miswriting((record, earlier) => (record.rows = { ...earlier.rows, ...record.rows })),
  ),
  cacheMutant(
    'cache-omits-format-version',
    'PRJ-3',
    miswriting(({ identity }) => delete identity.formatVersion),
  ),

  cacheMutant(
    'cache-trusts-the-id',
    'PRJ-4',
    misreading(({ identity }, { createdAt, cwd, isSeeded }) => Object.assign(identity, { createdAt, cwd, isSeeded })),
  ),
  cacheMutant(
    'cache-ignores-inherited-count',
    'PRJ-4',
    misreading(({ identity }, _header, count) => (identity.inheritedEventCount = count)),
  ),
  cacheMutant(
    'cache-ignores-state-version',
    'PRJ-4',
    misreading(({ rows }) => Object.assign(rows.count!, { ver: rows.title?.ver })),
  ),
  cacheMutant(
    'cache-takes-absent-lineage-for-a-match',
    'PRJ-4',
    misreading(({ identity }, { isSeeded }, count) => {
      identity.isSeeded ??= isSeeded
      identity.inheritedEventCount ??= count
    }),
  ),

  cacheMutant('cache-lists-every-value-of-another-format', 'PRJ-5', (_real, fileOf) => ({
    cachedPredecessorTitle: (header) => ({
      values: Object.fromEntries(Object.entries(recordIn(fileOf(header)).rows).map(([key, { val }]) => [key, val])),
    }),
  })),

  cacheMutant('cache-deletes-malformed-record', 'PRJ-6', (real, fileOf) => ({
    cachedSnapshot(header) {
      if (Object.values(recordIn(fileOf(header)).rows).some(({ ver }) => typeof ver !== 'number'))
        rmSync(fileOf(header))
      return real.cachedSnapshot(header)
    },
  })),

  cacheMutant(
    'cache-ignores-format-version',
    'PRJ-7',
    misreading(({ identity }, { version }) => (identity.formatVersion = version)),
  ),
  cacheMutant(
    'cache-takes-unstated-format-for-current',
    'PRJ-7',
    misreading(({ identity }, { version }) => (identity.formatVersion ??= version)),
  ),
  cacheMutant(
    'cache-never-reads-its-records',
    'PRJ-7',
    misreading((record) => (record.rows = {})),
  ),
]
