// Mutants that migrate, publish or lock wrongly.

import { copyFileSync, readFileSync, renameSync, type StatOptions, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { SessionHandle } from '../../src/contract/api.ts'
import { errnoOf } from '../../src/logs/bytes/errors.ts'
import { generationFileName, LOCK_FILE } from '../../src/logs/bytes/layout.ts'
import type { FileSystem } from '../../src/reference/provider/platform/platform.ts'
import { CORRUPT } from '../../suites/support/expect.ts'
import { load } from '../../suites/support/sessions.ts'
import type { Mutant } from './mutant.ts'
import { aroundOpen, beforeOpen, frozenReaders, memoryHandle, named, type OpenCall } from './parts/calls.ts'
import {
  encodeWhole,
  generationsOf,
  leaveFile,
  redirecting,
  textOf,
  versionOf,
  withoutLock,
  writingRows,
} from './parts/disk.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const renamesOverTarget: Alteration = { fs: () => ({ link: async (from, to) => renameSync(from, to) }) }

const trustsAnyRival = aroundOpen(async ({ id, access, open, real }) => {
  const migration = await load(real, id)
  return open().catch(() => memoryHandle(migration, access))
})

const readsThroughWritableFile: Alteration = {
  fs: (real) => ({
    open: (path, flags, mode) => real.open(path, versionOf(String(path)) === undefined ? flags : 'a+', mode),
  }),
}

export const publicationMutants: Mutant[] = [
  mutant(
    'publishes-at-first-append',
    'PUB-1',
    aroundOpen(async ({ id, access, open, real }) => {
      let writer: Promise<SessionHandle> | undefined
      return overlay(await real.open(id, 'read'), {
        access,
        append: async (events) => (await (writer ??= open())).append(events),
      })
    }),
  ),
  mutant('publishes-for-readers', 'PUB-2', { publishes: 'on-any-open' }),
  mutant('does-not-publish-for-readers', 'PUB-2', { publishes: 'on-write-open' }, { publishes: 'on-any-open' }),
  mutant(
    'rewrites-source',
    'PUB-3',
    beforeMigrating((source) => writeFileSync(source, readFileSync(source))),
  ),
  mutant(
    'keeps-backup',
    'PUB-4',
    beforeMigrating((source) => copyFileSync(source, `${source}.bak`)),
  ),
  mutant(
    'relabels-without-migrating',
    'PUB-5',
    beforeMigrating(async (source, { site }) => {
      const text = (await textOf(readFileSync(source), site))?.replace(/"version":\d+/, `"version":${site.version}`)
      writeFileSync(
        join(dirname(source), generationFileName(site.version, site.compression)),
        await encodeWhole(text ?? '', site),
      )
    }),
  ),
  mutant('renames-over-target', 'PUB-7', renamesOverTarget),
  mutant('leaves-stage-after-linking', 'PUB-8', { fs: () => ({ rm: async () => {} }) }),
  mutant(
    'stages-before-migrating',
    'PUB-8',
    beforeMigrating((source) => leaveFile(`${source}.tmp`)),
  ),
  mutant('remembers-failed-migration', 'PUB-8', () => {
    const failures = new Map<string, Promise<SessionHandle>>()
    return aroundOpen(({ id, open }) => {
      const opening = failures.get(id) ?? open()
      opening.catch(() => failures.set(id, opening))
      return opening
    })
  }),
  mutant(
    'rewrites-log-at-write-open',
    'PUB-9',
    beforeOpen(({ id, access, site }) => {
      const [log] = generationsOf(site, id)
      if (access !== 'write' || log?.version !== site.version) return
      copyFileSync(log.path, `${log.path}.new`)
      renameSync(`${log.path}.new`, log.path)
    }),
  ),
  mutant('reader-keeps-migrated-copy', 'PUB-11', frozenReaders),
  mutant(
    'stamps-migration-time',
    'PUB-14',
    writingRows((row) => ({ ...row, time: Number(process.hrtime.bigint() / 1000n) })),
  ),

  mutant('gives-up-on-any-rival', 'RAC-1', {
    fs: (real) => ({
      link: (...args) => real.link(...args).catch((error: Error) => Promise.reject(named(CORRUPT, error.message))),
    }),
  }),
  mutant('takes-eexist-for-success', 'RAC-2', trustsAnyRival),
  mutant('takes-any-entry-for-successor', 'RAC-3', trustsAnyRival),
  mutant('never-rechecks-source', 'RAC-6', {
    fs(real, site) {
      const seen = new Map<string, Promise<unknown>>()
      const stat = (path: string, options?: StatOptions): Promise<unknown> => {
        const stats = seen.get(path) ?? real.stat(path, options)
        if ((versionOf(path) ?? site.version) < site.version) seen.set(path, stats)
        return stats
      }
      return { stat: stat as FileSystem['stat'] }
    },
  }),

  mutant('locks-within-instance-only', 'LCK-1', withoutLock),
  mutant(
    'reader-creates-lock',
    'LCK-2',
    beforeOpen(({ id, site }) => {
      for (const { path } of generationsOf(site, id)) leaveFile(join(dirname(path), LOCK_FILE))
    }),
  ),
  mutant(
    'locks-whole-root',
    'LCK-2',
    redirecting((path, { root }) => (basename(path) === LOCK_FILE ? join(root, LOCK_FILE) : path)),
  ),

  mutant('opens-log-writable-to-read-it', 'ROF-1', readsThroughWritableFile),
  mutant('opens-source-writable-to-read-it', 'ROF-2', readsThroughWritableFile),
  mutant(
    'serves-what-it-could-not-publish',
    'ROF-2',
    [{ publishes: 'on-write-open' }, beforeOpen(({ id, real }) => load(real, id, 'write').catch(() => {}))],
    { publishes: 'on-any-open' },
  ),
  mutant(
    'falls-back-to-read-access',
    'ROF-3',
    aroundOpen(({ id, open, real }) =>
      open().catch((error: unknown) => (errnoOf(error) === 'EROFS' ? real.open(id, 'read') : Promise.reject(error))),
    ),
  ),
]

function beforeMigrating(act: (source: string, opening: OpenCall) => unknown): Alteration {
  return beforeOpen((opening) => {
    const [highest] = generationsOf(opening.site, opening.id)
    return opening.access === 'write' && highest && highest.version < opening.site.version && act(highest.path, opening)
  })
}
