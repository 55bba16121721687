// Mutants that behave until two calls overlap, a write fails halfway, or the process ends.

import { rename } from 'node:fs/promises'
import type { SessionHandle, SessionSnapshot } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { load } from '../../suites/support/sessions.ts'
import { writeBehind } from './conforming/write-behind.ts'
import type { Mutant } from './mutant.ts'
import { cachingReads } from './parts/caches.ts'
import { aroundOpen, storingText } from './parts/calls.ts'
import { generationsOf, withoutLock } from './parts/disk.ts'
import { liveAdapter } from './parts/live-path.ts'
import { type Alteration, alteredReference, mutant, type Mutation, type Site } from './reference.ts'
import { overlay } from './wrap.ts'

const PIECE = 100
const TAKEOVER_MS = 400

/** The batch in hand is a field of the provider, so a second session's append replaces the first's. */
function sharesOneBatch(): Alteration {
  let batch: readonly SessionEvent[] = []
  return {
    handle: (real) => ({
      async append(events, options) {
        batch = structuredClone(events)
        await real.append([], options)
        await real.append(batch)
      },
    }),
  }
}

/** Stores a long batch in pieces, and numbers the events itself, so that a retry stores the first pieces again. */
const writesInPieces: Alteration = {
  handle(real) {
    let doubled = 0
    return {
      async append(events) {
        const shifted = structuredClone(events).map((event) => ({ ...event, seq: event.seq + doubled }))
        for (let from = 0; from === 0 || from < shifted.length; from += PIECE) {
          await real.append(shifted.slice(from, from + PIECE)).catch((error: unknown) => {
            doubled += from
            throw error
          })
        }
      },
    }
  },
}

/** A second close does not wait for the first. */
const closesOnce: Alteration = {
  handle(real) {
    let isClosed = false
    return { close: async () => (isClosed ? undefined : ((isClosed = true), real.close())) }
  },
}

/** An open that is under way answers a second one for the same session, with the first caller's signal. */
function sharesOpens(): Alteration {
  const underWay = new Map<string, Promise<SessionHandle>>()
  return aroundOpen(async ({ id, open }) => {
    await underWay.get(id)
    const opening = open().finally(() => underWay.delete(id))
    underWay.set(id, opening)
    return opening
  })
}

/** Each process has a storage of its own, as if it were a `Map` in a module. */
function perProcess({ name, rule, adapter }: Mutant): Mutant {
  return {
    name,
    rule,
    async adapter() {
      const real = await adapter()
      const mount = (site: Site) => real.mount({ ...site, root: `${site.root}-${process.pid}` })
      return { ...real, files: undefined, mount }
    },
  }
}

/** Takes the handle's log out of the way before each append, and then puts it back. */
const movesLogAside: Alteration = {
  handle: (real, site) => ({
    async append(events, options) {
      const batch = structuredClone(events)
      for (const { path } of generationsOf(site, real.id)) {
        await rename(path, `${path}.old`)
        await rename(`${path}.old`, path)
      }
      await real.append(batch, options)
    },
  }),
}

/** A writer that has been idle for a while no longer counts. */
function forgetsIdleWriter(): Alteration {
  return {
    handle(real) {
      if (real.access === 'write') setTimeout(() => void real.close(), TAKEOVER_MS).unref()
      return {}
    },
  }
}

/** Asks for each page by its offset, in the order of the latest write. */
function listsByOffset(): Alteration {
  const written = new Map<string, number>()
  let writes = 0
  const recency = ({ header }: SessionSnapshot): number => written.get(header.id) ?? 0
  return {
    handle: (real) => ({ append: (...args) => real.append(...args).finally(() => written.set(real.id, ++writes)) }),
    service: (real) => ({
      async list(options) {
        const all = async () => (await real.list(options)).toSorted((a, b) => recency(b) - recency(a))
        return [...(await all()).slice(0, PIECE), ...(await all()).slice(PIECE)]
      },
    }),
  }
}

/** A flush of the service that finds another under way shares its result. */
function sharesFlushes(): Alteration {
  let flushing: Promise<void> | undefined
  return { service: (real) => ({ flush: () => (flushing ??= real.flush().finally(() => (flushing = undefined))) }) }
}

/** Reads the log before it takes the lease, and trusts what it saw. */
export const readsBeforeClaiming = aroundOpen(async ({ id, access, open, real }) => {
  if (access === 'read') return open()
  const { events } = await load(real, id)
  const handle = await open()
  let next = events.length
  return overlay(handle, {
    async append(batch, options) {
      if (batch.length > 0 && batch[0]?.seq !== next) throw new Error(`wrong seq, expected ${next}`)
      await handle.append(batch, options)
      next += batch.length
    },
  })
})

function crossProcess(name: string, mutation: Mutation, takeoverMs?: number, rule = 'STO-5'): Mutant {
  const writers = { exclusion: 'cross-process', takeoverMs } as const
  return {
    name,
    rule,
    adapter: () => ({ ...alteredReference(name, [mutation], { reveals: 'nothing' }), writers }),
  }
}

export const overlapMutants: Mutant[] = [
  mutant('moves-log-aside-while-writing', 'REP-2', movesLogAside),
  crossProcess('dies-with-its-log-aside', movesLogAside, undefined, 'REP-2'),
  {
    name: 'locks-in-memory-with-files',
    rule: 'STO-6',
    adapter: () => ({
      ...alteredReference('locks-in-memory-with-files', [withoutLock]),
      writers: { exclusion: 'cross-process' },
    }),
  },
  mutant('lists-by-offset', 'REV-2', listsByOffset),
  mutant('flushes-share-one-sweep', 'API-16', [writeBehind, sharesFlushes]),
  mutant('reads-before-claiming', 'HND-13', readsBeforeClaiming),
  mutant(
    'unwraps-long-base64',
    'HND-13',
    storingText((text) => (/^[\w+/=\n]{4000,}$/.test(text) ? text.replaceAll('\n', '') : text)),
  ),
  mutant('log-vanishes-under-readers', 'HND-10', movesLogAside),
  mutant('refuses-a-long-batch-late', 'HND-5', writesInPieces),
  crossProcess('lease-runs-out-while-idle', forgetsIdleWriter, TAKEOVER_MS),
  mutant('late-read-fills-the-cache', 'HND-9', () => cachingReads({ keepsLateReads: true })),
  mutant('sessions-share-one-batch', 'HND-13', sharesOneBatch),
  mutant('second-close-does-not-wait', 'HND-13', [writeBehind, closesOnce]),
  mutant('retry-stores-pieces-again', 'HND-13', writesInPieces, { reveals: 'files' }),
  mutant('opens-share-an-abort', 'CAN-2', sharesOpens, { reveals: 'plant' }),
  perProcess(mutant('nothing-outlives-the-process', 'HND-18', [])),
  perProcess({ name: 'live-events-end-with-the-process', rule: 'LIV-2', adapter: () => liveAdapter('in-memory', {}) }),
  crossProcess('cache-outlives-a-hand-over', () => cachingReads()),
]
