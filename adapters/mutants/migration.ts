// Mutants that lose history when they migrate a real store, or when they create a fork.

import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Adapter } from '../../src/contract/adapter.ts'
import type { SessionPersistence } from '../../src/contract/api.ts'
import { catalogFor } from '../../src/formats/kernel/any-catalog.ts'
import type { Artifact, JsonObject } from '../../src/formats/kernel/model.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { generationFileName } from '../../src/logs/bytes/layout.ts'
import { CORRUPT, NOT_FOUND } from '../../suites/support/expect.ts'
import { load } from '../../suites/support/sessions.ts'
import { storedIds } from './conforming/like-dsh.ts'
import { migratesNothing } from './conforming/unlike-dsh.ts'
import type { Mutant } from './mutant.ts'
import {
  aroundOpen,
  beforeOpen,
  memoryHandle,
  named,
  type OpenCall,
  reading,
  snapshotting,
  unless,
} from './parts/calls.ts'
import { generationsOf, seeingBytes, seeingHeader, tearIn, versionOf } from './parts/disk.ts'
import { alteredReference, type Alteration, type Mutation, mutant, type Site } from './reference.ts'

const planted = { reveals: 'plant' } as const
const files = { reveals: 'files' } as const

function claiming(members: Partial<Adapter>, { name, rule, adapter }: Mutant): Mutant {
  return { name, rule, adapter: async () => ({ ...(await adapter()), ...members }) }
}

function isOlder(path: string | undefined, { version }: Site): boolean {
  return (versionOf(path ?? '') ?? version) < version
}

const opensOlder = ({ site, id }: OpenCall): boolean => isOlder(generationsOf(site, id)[0]?.path, site)

/** Alters the bytes of older logs only. */
function seeingOlder(alter: (bytes: Buffer, site: Site) => Buffer | Promise<Buffer>): Alteration {
  return seeingBytes((bytes, path, site) => (isOlder(path, site) ? alter(bytes, site) : bytes))
}

const takesLastFrameForTorn = seeingOlder((bytes, site) =>
  site.compression === 'zstd' ? bytes.subarray(0, -1) : bytes,
)

/** Before it migrates a log, it looks at every other session, and `objects` may refuse. */
function inspectingOthers(objects: (other: string, real: SessionPersistence, site: Site) => unknown): Alteration {
  return beforeOpen(async (opening) => {
    if (!opensOlder(opening)) return
    for (const id of storedIds(opening.site)) if (id !== opening.id) await objects(id, opening.real, opening.site)
  })
}

const keepsFirstMigration: Mutation = () => {
  const seen = new Map<string, Artifact>()
  return aroundOpen(async (opening) => {
    const { id, access, real, open } = opening
    if (access === 'read' && !seen.has(id) && opensOlder(opening)) seen.set(id, await load(real, id))
    return seen.has(id) ? memoryHandle(seen.get(id)!, access) : open()
  })
}

/** Notices that what it remembers is out of date, and goes on remembering it. */
const refusesOutdatedMemory: Mutation = () => {
  const seen = new Map<string, string>()
  return beforeOpen(async (opening) => {
    const { id, real } = opening
    if (!opensOlder(opening)) return
    const now = JSON.stringify(await load(real, id))
    if ((seen.get(id) ?? now) !== now) throw new Error('the session has changed during its migration')
    seen.set(id, now)
  })
}

const givesUpOnChangedChildren: Mutation = () => {
  let failure: Promise<never> | undefined
  return aroundOpen(
    ({ open }) =>
      failure ??
      open().catch((error: Error) =>
        /changed/i.test(error.name) ? (failure = Promise.reject(error)) : Promise.reject(error),
      ),
  )
}

/** Leaves the header of the successor, which then hides the older log. */
const storesHeaderFirst = aroundOpen(async (opening) => {
  const { id, site, open } = opening
  const [source] = generationsOf(site, id)
  return open().catch((error: unknown) => {
    if (!source || !isOlder(source.path, site)) throw error
    const header = JSON.parse(readFileSync(source.path, 'utf8').split('\n')[0]!) as JsonObject
    const text = `${JSON.stringify({ ...header, version: site.version, isSeeded: false })}\n`
    writeFileSync(join(dirname(source.path), generationFileName(site.version, site.compression)), text)
    throw error
  })
})

/** Replaces the older log in two steps, so that an outage which begins between them leaves neither. */
function deletesBeforeInserting(): Mutant {
  const failing = new Set<string>()
  const alteration = beforeOpen(async (opening) => {
    const { id, access, site } = opening
    if (access !== 'write' || !opensOlder(opening)) return
    const { path } = generationsOf(site, id)[0]!
    const bytes = readFileSync(path)
    for (const statement of [() => rmSync(path), () => writeFileSync(path, bytes)]) {
      if (failing.has(site.root)) throw new Error('the storage is down')
      statement()
      await nextTurn().then(() => nextTurn())
    }
  })
  const failWrites = async (site: unknown) => {
    failing.add((site as Site).root)
    return () => void failing.delete((site as Site).root)
  }
  return claiming({ failWrites }, mutant('deletes-older-log-before-inserting', 'STO-4', alteration, planted))
}

type Create = SessionPersistence['create']

function forkMutant(name: string, rule: string, create: (real: SessionPersistence, site: Site) => Create): Mutant {
  const service: Alteration['service'] = (real, site) => ({
    create: (header, options) =>
      options?.parentSource ? create(real, site)(header, options) : real.create(header, options),
  })
  return claiming({ parentSource: true }, mutant(name, rule, { service }, files))
}

/** These break no rule. Each must get a warning from its check. */
export const riskyMigrations = [
  risky('migrates-without-children', 'migration/family/child', {
    catalog: () => catalogFor(referenceCatalog(), []),
  }),
  risky(
    'loses-labels-of-children',
    'migration/family/child',
    reading((events) =>
      events.map((event) =>
        event.type === 'subagent/catalog' ? { ...event, data: { ...(event.data as object), label: '' } } : event,
      ),
    ),
  ),
  risky(
    'revision-is-the-size',
    'migration/between-opens/child-appears',
    snapshotting((snapshot) => ({ ...snapshot, revision: String(snapshot.sizeBytes) })),
  ),
  risky('remembers-older-logs', 'migration/between-opens/another-instance-resumes', keepsFirstMigration),
]

function risky(name: string, check: string, mutation: Mutation) {
  return { name, check, adapter: () => alteredReference(name, [mutation], planted) }
}

export const migrationMutants: Mutant[] = [
  claiming({ migrates: [3] }, mutant('refuses-what-it-claims-to-migrate', 'STO-1', migratesNothing, planted)),
  mutant(
    'takes-forks-for-children',
    'STO-1',
    seeingHeader((header) => (header.parentSession ? { ...header, origin: 'subagent' } : header)),
    planted,
  ),
  mutant(
    'refuses-parent-of-migrated-child',
    'STO-1',
    inspectingOthers((other, _, site) => {
      if (generationsOf(site, other).length > 1) throw named(CORRUPT, 'the header of a child is not historical')
    }),
    planted,
  ),
  mutant('gives-up-on-changed-children', 'STO-1', givesUpOnChangedChildren, files),
  mutant(
    'migrates-first-4-mib',
    'STO-1',
    seeingOlder((bytes) => bytes.subarray(0, 2 ** 22)),
    planted,
  ),
  mutant(
    'unreadable-child-blocks-parent',
    'STO-4',
    inspectingOthers((other, real) => load(real, other)),
    files,
  ),
  mutant(
    'torn-child-blocks-parent',
    'STO-4',
    inspectingOthers(async (other, _, site) => {
      const bytes = readFileSync(generationsOf(site, other)[0]!.path)
      if (await tearIn(bytes, site)) throw named(CORRUPT, 'a child is torn')
    }),
    files,
  ),
  mutant('refused-migration-leaves-header', 'STO-4', storesHeaderFirst, planted),
  deletesBeforeInserting(),
  mutant('keeps-first-migration', 'MEM-1', keepsFirstMigration),
  mutant('refuses-outdated-memory', 'MEM-1', refusesOutdatedMemory),
  mutant(
    'drops-torn-frame-of-older-log',
    'DMG-5',
    seeingOlder(async (bytes, site) => bytes.subarray(0, await tearIn(bytes, site))),
  ),
  mutant('older-log-loses-bad-frame', 'DMG-6', takesLastFrameForTorn),
  mutant('older-log-loses-unfinished-line', 'DMG-7', takesLastFrameForTorn),

  forkMutant(
    'ignores-parent-source',
    'PAR-1',
    (real) => (header, options) => real.create(header, { ...options, parentSource: undefined }),
  ),
  forkMutant('copies-what-the-parent-has', 'PAR-2', (real) => async (header, options) => {
    const { sessionId, endSeq, events } = options!.parentSource!
    const stored = await unless(
      NOT_FOUND,
      load(real, sessionId).then((log) => log.events),
      () => [],
    )
    const copied = [...stored.slice(0, endSeq), ...events.slice(endSeq)].map((event, seq) => ({ ...event, seq }))
    return real.create(header, { ...options, parentSource: { sessionId, endSeq, events: copied } })
  }),
  forkMutant('failed-fork-keeps-its-id', 'PAR-2', (real) => async (header, options) => {
    const handle = await real.create(header, { ...options, parentSource: undefined })
    await handle.append(options!.parentSource!.events)
    return handle
  }),
  forkMutant('fork-replaces-stored-session', 'API-6', (real, site) => (header, options) => {
    for (const { path } of generationsOf(site, header.id)) rmSync(path)
    return real.create(header, options)
  }),
]
