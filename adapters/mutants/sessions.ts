// Mutants that create, find, own or describe sessions wrongly.

import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import type { SessionHandle } from '../../src/contract/api.ts'
import { SessionAlreadyExistsError, SessionAlreadyOwnedError } from '../../src/contract/errors.ts'
import type { SessionHeader } from '../../src/formats/kernel/model.ts'
import { ALREADY_EXISTS, ALREADY_OWNED } from '../../suites/support/expect.ts'
import type { Mutant } from './mutant.ts'
import { aroundOpen, dropsErrorMembers, keyedBy, reportingHeaders, snapshotting, unless } from './parts/calls.ts'
import { generationsOf } from './parts/disk.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

export const sessionMutants: Mutant[] = [
  mutant('handle-loses-header-members', 'API-1', {
    handle: ({ header }) => ({ header: { ...header, agentPreset: undefined } }),
  }),
  mutant('list-asks-only-the-storage', 'API-2', {
    service: (real) => ({ list: async () => (await real.list()).filter(({ sizeBytes }) => sizeBytes !== undefined) }),
  }),
  mutant('create-stores-at-once', 'API-3', {
    service: (real) => ({
      async create(...args) {
        const handle = await real.create(...args)
        await handle.flush()
        return handle
      },
    }),
  }),
  mutant('close-stores-pending-session', 'API-4', {
    handle: (real) => ({ close: () => Promise.allSettled([real.flush()]).then(() => real.close()) }),
  }),
  mutant('flush-has-nothing-to-do', 'API-5', { handle: () => ({ flush: async () => {} }) }),
  mutant('create-reopens-existing-session', 'API-6', {
    service: (real) => ({
      create: (header, options) =>
        unless(ALREADY_EXISTS, real.create(header, options), () => real.open(header.id, 'read')),
    }),
  }),

  mutant('stat-gives-null', 'API-7', {
    service: (real) => ({ stat: async (id) => (await real.stat(id)) ?? (null as never) }),
  }),
  mutant(
    'folds-case-of-ids',
    'API-7',
    keyedBy((id) => id.toLowerCase()),
  ),
  mutant(
    'normalizes-ids',
    'API-7',
    keyedBy((id) => id.normalize()),
  ),
  mutant(
    'pads-ids-with-spaces',
    'API-7',
    keyedBy((id) => id.trimEnd()),
  ),
  mutant(
    'sanitizes-ids',
    'API-7',
    keyedBy((id) => id.replace(/\W/g, '_')),
  ),
  mutant('keeps-ids-in-plain-object', 'API-7', {
    service: (real) => ({
      create: (header, options) =>
        header.id in {} ? Promise.reject(new SessionAlreadyExistsError(header.id)) : real.create(header, options),
    }),
  }),

  mutant(
    'lets-second-writer-in',
    'API-8',
    aroundOpen(({ id, open, real }) => unless(ALREADY_OWNED, open(), () => real.open(id, 'read'))),
  ),
  mutant(
    'readers-take-ownership',
    'API-9',
    aroundOpen(async ({ id, access, real }) => overlay(await real.open(id, 'write'), { access })),
  ),
  mutant('failed-open-keeps-claim', 'API-10', keepsClaimOfFailedOpen),
  mutant('refused-log-stays-claimed', 'API-10', keepsClaimOfFailedOpen, { reveals: 'plant' }),

  mutant('copies-header-after-await', 'API-11', {
    service: (real) => ({ create: (...args) => setImmediate().then(() => real.create(...args)) }),
  }),
  mutant(
    'coerces-header',
    'API-11',
    creatingWith((header) => ({ ...header, createdAt: Math.abs(Math.trunc(header.createdAt)) || 0 })),
  ),
  mutant('ignores-seed-mismatch', 'API-12', {
    service: (real) => ({
      create: (header, options) =>
        real.create(header, { inheritedEventCount: header.isSeeded ? (options?.inheritedEventCount ?? 0) : 0 }),
    }),
  }),
  mutant(
    'forgets-inherited-count',
    'API-12',
    aroundOpen(async ({ open }) => overlay(await open(), { inheritedEventCount: 0 })),
  ),

  mutant(
    'reports-stored-version',
    'API-15',
    reportingHeaders((header, site) => ({
      ...header,
      version: generationsOf(site, header.id)[0]?.version ?? site.version,
    })),
    { reveals: 'files' },
  ),

  mutant('service-flush-does-nothing', 'API-16', { service: () => ({ flush: async () => {} }) }),
  mutant('service-flush-trips-over-closing-handle', 'API-16', flushesOneByOne),
  mutant('service-flush-stops-at-first-failure', 'API-16', flushesOneByOne, { reveals: 'files' }),

  mutant(
    'revision-is-always-new',
    'REV-1',
    snapshotting((snapshot) => ({ ...snapshot, revision: randomUUID() })),
  ),
  mutant(
    'revision-is-creation-time',
    'REV-1',
    snapshotting((snapshot) => ({ ...snapshot, revision: String(snapshot.header.createdAt) })),
  ),
  mutant(
    'snapshot-header-has-columns',
    'REV-2',
    snapshotting((snapshot) => ({ ...snapshot, header: { updatedAt: 1, ...snapshot.header } })),
  ),
  mutant('list-leaves-out-subagents', 'REV-2', {
    service: (real) => ({ list: async () => (await real.list()).filter(({ header }) => !header.origin) }),
  }),
  mutant('lease-changes-revision', 'REV-3', () => {
    let leases = 0
    return {
      ...snapshotting((snapshot) => ({ ...snapshot, revision: `${snapshot.revision}:${leases}` })),
      handle({ access }) {
        if (access === 'write') leases++
        return {}
      },
    }
  }),

  mutant('errors-lack-session-id', 'ERR-1', dropsErrorMembers),
  mutant('disposal-leaves-handles-open', 'MNT-7', { dispose: async () => {} }),
]

function keepsClaimOfFailedOpen(): Alteration {
  const claimed = new Set<string>()
  return aroundOpen(async ({ id, access, open }) => {
    if (access === 'read') return open()
    if (claimed.has(id)) throw new SessionAlreadyOwnedError(id)
    claimed.add(id)
    const handle = await open()
    claimed.delete(id)
    return handle
  })
}

function flushesOneByOne(): Alteration {
  const writers = new Set<SessionHandle>()
  return {
    handle(real) {
      if (real.access === 'write') writers.add(real)
      return { close: () => real.close().finally(() => writers.delete(real)) }
    },
    service: () => ({
      async flush() {
        for (const writer of writers) await writer.flush()
      },
    }),
  }
}

function creatingWith(alter: (header: SessionHeader) => SessionHeader): Alteration {
  return { service: (real) => ({ create: (header, options) => real.create(alter(header), options) }) }
}
