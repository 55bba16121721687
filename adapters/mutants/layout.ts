// Mutants that name, find or select files wrongly.

import { createHash } from 'node:crypto'
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { SessionSnapshot } from '../../src/contract/api.ts'
import { SessionAlreadyExistsError, SessionPersistenceNotFoundError } from '../../src/contract/errors.ts'
import type { Artifact, SessionHeader } from '../../src/formats/kernel/model.ts'
import { compressionOf, generationFileName, projectKey, sessionDirectory } from '../../src/logs/bytes/layout.ts'
import type { FileSystem } from '../../src/reference/provider/platform/platform.ts'
import { load } from '../../suites/support/sessions.ts'
import type { Mutant } from './mutant.ts'
import {
  afterWriteOpen,
  afterWriterCloses,
  aroundOpen,
  beforeOpen,
  memoryHandle,
  reportingHeaders,
} from './parts/calls.ts'
import { type Generation, generationsIn, generationsOf, hiding, naming, redirecting, versionOf } from './parts/disk.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const SHORTER_THAN_ANY_HEADER = 40

export const layoutMutants: Mutant[] = [
  mutant('resolves-root-at-each-call', 'MNT-4', ({ root }) => {
    const atMount = resolve(root)
    return redirecting((path) => path.replace(atMount, resolve(root)))
  }),
  mutant('makes-root-at-mount', 'MNT-5', ({ root }) => {
    mkdirSync(root, { recursive: true })
    return {}
  }),
  mutant(
    'makes-directory-at-create',
    'WRT-1',
    beforeCreate((directory) => mkdirSync(directory, { recursive: true })),
  ),

  mutant(
    'lower-cases-directory-names',
    'LAY-1',
    naming(1, (name) => name.toLowerCase()),
  ),
  mutant(
    'hashes-project-path',
    'LAY-2',
    naming(0, (name) => (name.startsWith('--') ? createHash('md5').update(name).digest('hex') : name)),
  ),
  mutant(
    'has-own-name-for-no-cwd',
    'LAY-3',
    naming(0, (name) => name.replace('_no-cwd', 'default')),
  ),
  mutant(
    'decodes-cwd-from-key',
    'LAY-4',
    reportingHeaders((header) => ({ ...header, cwd: projectKey(header.cwd).slice(1, -2).replaceAll('-', '/') })),
  ),
  mutant(
    'searches-only-keyed-projects',
    'LAY-5',
    hiding((path) => basename(path) === '_no-cwd'),
  ),
  mutant('takes-every-entry-for-directory', 'LAY-6', {
    fs: (real) => ({
      readdir: (async (path: string, options?: { withFileTypes: true }) =>
        options
          ? (await real.readdir(path, options)).map((entry) => overlay(entry, { isDirectory: () => true }))
          : real.readdir(path)) as FileSystem['readdir'],
    }),
  }),
  mutant(
    'takes-directory-for-session',
    'LAY-6',
    beforeCreate((directory, { id }) => {
      if (existsSync(directory)) throw new SessionAlreadyExistsError(id)
    }),
  ),

  mutant(
    'misnames-generation',
    'GEN-1',
    naming(2, (name) => name.replace('session.v', 'session-v')),
  ),
  mutant(
    'keeps-copy-under-old-name',
    'GEN-7',
    afterWriterCloses((id, site) => {
      for (const { path } of generationsOf(site, id).slice(0, 1)) {
        copyFileSync(path, join(dirname(path), generationFileName(0, site.compression)))
      }
    }),
  ),
  mutant(
    'matches-names-loosely',
    'GEN-2',
    beforeCreate((directory, { id }) => {
      const names = existsSync(directory) ? readdirSync(directory) : []
      if (names.some((name) => /^session.*\.jsonl/.test(name))) throw new SessionAlreadyExistsError(id)
    }),
  ),
  mutant(
    'selects-last-modified',
    'GEN-3',
    selecting((all) => all.sort((a, b) => statSync(b.path).mtimeMs - statSync(a.path).mtimeMs)),
  ),
  mutant(
    'sorts-names-as-text',
    'GEN-3',
    selecting((all) => all.sort((a, b) => (a.path < b.path ? 1 : -1))),
  ),
  mutant(
    'falls-back-from-future',
    'GEN-4',
    hiding((path, site) => (versionOf(path) ?? 0) > site.version),
  ),
  mutant(
    'falls-back-from-damage',
    'GEN-4',
    selecting((all) => all.filter(({ path }) => statSync(path).size > SHORTER_THAN_ANY_HEADER)),
  ),
  mutant(
    'deletes-lower-generations',
    'GEN-5',
    afterWriteOpen(({ id, site }) => {
      for (const { path } of generationsOf(site, id).slice(1)) rmSync(path)
    }),
  ),
  mutant('create-looks-only-for-readable-current-log', 'GEN-6', () => {
    let isCreating = false
    const isCurrentLog = (path: string, version: number): boolean =>
      versionOf(path) === version && statSync(path).size > 0
    return {
      ...hiding((path, { version }) => isCreating && versionOf(path) !== undefined && !isCurrentLog(path, version)),
      service: (real) => ({
        create(...args) {
          isCreating = true
          return real.create(...args).finally(() => (isCreating = false))
        },
      }),
    }
  }),
  mutant('lists-once', 'GEN-8', {
    service(real) {
      let listing: Promise<readonly SessionSnapshot[]> | undefined
      return { list: () => (listing ??= real.list()) }
    },
  }),
  mutant('stat-migrates', 'GEN-8', {
    service: (real) => ({ stat: (id) => load(real, id, 'write').then(() => real.stat(id)) }),
  }),
  mutant('remembers-successor', 'GEN-9', () => {
    const highest = new Map<string, number>()
    return beforeOpen(({ id, site }) => {
      const version = generationsOf(site, id)[0]?.version ?? 0
      if (version < (highest.get(id) ?? 0)) throw new SessionPersistenceNotFoundError(id)
      highest.set(id, version)
    })
  }),
  mutant('caches-logs-by-id', 'MEM-1', () => {
    const cache = new Map<string, Artifact>()
    return aroundOpen(async ({ id, access, open, real }) => {
      if (access === 'write') return open()
      const log = cache.get(id) ?? (await load(real, id))
      cache.set(id, log)
      return memoryHandle(log, access)
    })
  }),
  mutant(
    'skips-other-encoding',
    'MIX-1',
    hiding((path, site) => versionOf(path) !== undefined && compressionOf(path) !== site.compression),
  ),
]

function beforeCreate(act: (directory: string, header: SessionHeader) => unknown): Alteration {
  return {
    service: (real, { root }) => ({
      async create(header, options) {
        act(sessionDirectory(root, header), header)
        return real.create(header, options)
      },
    }),
  }
}

/** Only the first that `rank` returns is seen. */
function selecting(rank: (generations: Generation[]) => Generation[]): Alteration {
  return hiding((path) => versionOf(path) !== undefined && rank(generationsIn(dirname(path)))[0]?.path !== path)
}
