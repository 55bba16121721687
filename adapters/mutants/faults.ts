// Mutants that go wrong only when a call fails, the power is cut, or a second process comes along.

import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { errnoOf } from '../../src/logs/bytes/errors.ts'
import { LOCK_FILE } from '../../src/logs/bytes/layout.ts'
import { ALREADY_OWNED } from '../../suites/support/expect.ts'
import type { Mutant } from './mutant.ts'
import { afterWriterCloses, aroundOpen, beforeOpen, named } from './parts/calls.ts'
import {
  generationsOf,
  isDirectory,
  redirecting,
  takesErrorsForAbsence,
  versionOf,
  withoutLock,
  withoutTruncation,
} from './parts/disk.ts'
import { type Alteration, mutant, type Mutation, type Site } from './reference.ts'
import { overlay } from './wrap.ts'

const STALE_AFTER_MS = 10_000

function faulty(name: string, rule: string, mutation: Mutation | Mutation[]): Mutant {
  const base = mutant(name, rule, mutation, { reveals: 'files' })
  return { ...base, adapter: async () => ({ ...(await base.adapter()), writers: { exclusion: 'cross-process' } }) }
}

function neverSyncing(isSpared: (path: string, site: Site) => boolean): Alteration {
  return { file: (_real, path, site) => (isSpared(path, site) ? { sync: async () => {} } : {}) }
}

const withoutFileSync = neverSyncing((path) => !isDirectory(path))
const withoutDirectorySync = neverSyncing(isDirectory)
const swallowsSyncErrors: Alteration = { file: (real) => ({ sync: () => real.sync().catch(() => {}) }) }

const writesUnderFinalName: Alteration = {
  fs: (real) => ({
    async link(stage, target) {
      const file = await real.open(target, 'wx')
      try {
        await file.writeFile(readFileSync(stage))
        await file.sync()
      } finally {
        await file.close()
      }
    },
  }),
}

const replacesTarget: Alteration = {
  fs: (real) => ({
    link: (stage, target) => real.link(stage, target).catch(() => real.rm(target).then(() => real.link(stage, target))),
  }),
}

/** Owns a session by creating a marker beside it, in place of flock. */
function markerLock(): Mutation[] {
  const owning = aroundOpen(async ({ id, access, open, site }) => {
    if (access === 'read') return open()
    const marker = lockOf(site, id)
    if (existsSync(marker)) throw named(ALREADY_OWNED, `session "${id}" is already owned`)
    const handle = await open()
    writeFileSync(marker, '')
    return overlay(handle, { close: () => handle.close().finally(() => rmSync(marker, { force: true })) })
  })
  return [withoutLock, owning]
}

function lockOf(site: Site, id: string): string {
  return join(dirname(generationsOf(site, id)[0]?.path ?? site.scratchDir), LOCK_FILE)
}

export const faultMutants: Mutant[] = [
  faulty('never-syncs-data', 'WRT-3', withoutFileSync),
  faulty('never-syncs-directories', 'WRT-3', withoutDirectorySync),
  faulty(
    'never-syncs-new-directories',
    'WRT-3',
    neverSyncing((path, { root }) => path === root || dirname(path) === root),
  ),
  faulty('swallows-sync-errors', 'WRT-3', swallowsSyncErrors),
  faulty('publishes-despite-sync-errors', 'PUB-6', swallowsSyncErrors),
  faulty('publishes-unsynced-stage', 'PUB-6', withoutFileSync),
  faulty('publishes-without-directory-sync', 'PUB-6', withoutDirectorySync),
  faulty('writes-successor-in-place', 'PUB-6', writesUnderFinalName),
  faulty('stages-outside-the-session', 'PUB-6', [
    redirecting((path, { root }) => (path.endsWith('.tmp') ? join(root, basename(path)) : path)),
  ]),

  faulty('writes-first-log-in-place', 'WRT-2', writesUnderFinalName),
  faulty('replaces-first-log', 'WRT-2', replacesTarget),
  faulty('never-rolls-back', 'WRT-4', withoutTruncation),
  faulty('rolls-back-to-length-at-open', 'WRT-4', () => {
    const lengths = new Map<string, number>()
    return {
      file(real, path) {
        if (!lengths.has(path)) lengths.set(path, statSync(path).size)
        return { truncate: () => real.truncate(lengths.get(path)) }
      },
    }
  }),
  faulty('appends-after-the-tear', 'REP-2', withoutTruncation),
  faulty('ignores-short-writes', 'HND-13', {
    file: (real, path) =>
      versionOf(path) === undefined ? {} : { writeFile: (data) => real.write(data as Buffer).then(() => {}) },
  }),
  faulty('lists-nothing-on-error', 'ERR-8', takesErrorsForAbsence),
  faulty('leaves-stage-when-disk-is-full', 'PUB-8', () => {
    let full = false
    return {
      file: (real) => ({
        writeFile: (data) =>
          real.writeFile(data).catch((error: unknown) => {
            full = errnoOf(error) === 'ENOSPC'
            throw error
          }),
      }),
      fs: (real) => ({ rm: async (...args) => (full ? undefined : real.rm(...args)) }),
    }
  }),

  faulty('abort-ends-listing-early', 'CAN-3', {
    service: (real) => ({ list: (options) => real.list(options).catch(() => []) }),
  }),
  faulty('abort-closes-writer', 'CAN-2', {
    handle: (real) => ({
      append: (events, options) => real.append(events).finally(() => options?.signal?.aborted && real.close()),
    }),
  }),

  faulty('excludes-no-other-process', 'LCK-1', withoutLock),
  faulty('last-creator-wins', 'LCK-1', [withoutLock, replacesTarget]),
  faulty('lock-file-outlives-its-holder', 'LCK-3', markerLock()),
  faulty(
    'breaks-old-locks',
    'LCK-3',
    beforeOpen(({ id, site }) => {
      const age = Date.now() - (statSync(lockOf(site, id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now())
      if (age > STALE_AFTER_MS) rmSync(lockOf(site, id))
    }),
  ),
  faulty(
    'locks-another-file',
    'LCK-4',
    redirecting((path) => (basename(path) === LOCK_FILE ? `${path}.mine` : path)),
  ),
  faulty(
    'removes-lock-file',
    'LCK-4',
    afterWriterCloses((id, site) => rmSync(lockOf(site, id), { force: true })),
  ),
  faulty(
    'race-loser-gets-untyped-error',
    'RAC-1',
    aroundOpen(({ open }) =>
      open().catch((error: Error) =>
        Promise.reject(error.name === ALREADY_OWNED ? new Error('the log is busy or damaged') : error),
      ),
    ),
  ),
]
