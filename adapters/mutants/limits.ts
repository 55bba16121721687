// Mutants that behave until something is past a limit, or until a value looks like another type.

import { eventsOf } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Mutant } from './mutant.ts'
import { announcing } from './parts/announcing.ts'
import { appending, aroundOpen, keyedBy, reading, reportingHeaders, storingText, storingValues } from './parts/calls.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const sameContent = (a: SessionEvent | undefined, b: SessionEvent): boolean =>
  a?.time === b.time && JSON.stringify(a.data) === JSON.stringify(b.data)

const isHuge = (events: readonly SessionEvent[]): boolean => JSON.stringify(events).length > 2 ** 24

export const limitMutants: Mutant[] = [
  mutant(
    'reads-stop-at-100000',
    'HND-13',
    reading((events) => events.slice(0, 100_000)),
  ),
  mutant('offset-has-16-bits', 'HND-1', {
    handle: (real) => ({
      read: (offset = 0, ...rest) => real.read(offset < 2 ** 20 ? offset % 2 ** 16 : offset, ...rest),
    }),
  }),
  mutant(
    'refuses-seqs-past-smallint',
    'HND-13',
    appending((events) => (events.some(({ seq }) => seq > 32_767) ? refuse('smallint out of range') : events)),
  ),
  mutant(
    'binds-32766-parameters',
    'HND-13',
    appending((events) => events.slice(0, 8191)),
  ),
  mutant('stores-the-end-of-a-refused-batch', 'HND-13', {
    handle: (real) => ({
      async append(events) {
        if (events.length < 10_000) return real.append(events)
        await real.append(events.slice(0, 2).map((event) => ({ ...event, time: events.at(-1)!.time })))
        refuse('too many SQL variables')
      },
    }),
  }),
  mutant('keeps-1000-segments', 'HND-13', {
    handle(real) {
      let appends = 0
      return { append: async (events) => (++appends > 1000 ? undefined : real.append(events)) }
    },
  }),
  mutant('epoch-has-7-bits', 'HND-13', () => {
    let epoch = 0
    return aroundOpen(async ({ access, open }) =>
      overlay(await open(), access === 'write' && ++epoch > 127 ? { append: async () => {} } : {}),
    )
  }),
  mutant(
    'cuts-long-lists',
    'HND-13',
    storingValues((value) => (Array.isArray(value) && typeof value[0] === 'number' ? value.slice(0, 1024) : value)),
  ),
  mutant('pages-skip-ties', 'REV-2', {
    service: (real) => ({
      async list(options) {
        const all = (await real.list(options)).toSorted((a, b) => a.header.createdAt - b.header.createdAt)
        return all.filter(({ header }, index) => index < 1000 || header.createdAt > all[999]!.header.createdAt)
      },
    }),
  }),
  mutant('lists-100-projects', 'REV-2', {
    service: (real) => ({
      async list(options) {
        const all = await real.list(options)
        const projects = [...new Set(all.map(({ header }) => header.cwd))].slice(0, 100)
        return all.filter(({ header }) => projects.includes(header.cwd))
      },
    }),
  }),
  mutant('evicted-writer-stores-nothing', 'HND-13', evictingWriters),
  mutant(
    'cuts-text-at-16-mib',
    'HND-13',
    storingText((text) => text.slice(0, 2 ** 24 - 1)),
  ),
  mutant(
    'drops-oversized-packet',
    'HND-13',
    appending((events) => (isHuge(events) ? [] : events)),
  ),
  mutant(
    'decodes-each-mib-alone',
    'HND-13',
    storingText((text) => {
      const bytes = Buffer.from(text)
      return bytes.length > 2 ** 21
        ? [0, 1, 2].map((part) => bytes.toString('utf8', part << 20, part < 2 ? (part + 1) << 20 : undefined)).join('')
        : text
    }),
  ),
  mutant(
    'flattens-below-100-levels',
    'HND-13',
    appending((events) => cutBelow(events, 100) as SessionEvent[]),
  ),
  mutant(
    'cuts-ids-at-191',
    'API-7',
    keyedBy((id) => id.slice(0, 191)),
  ),
  mutant(
    'collation-ignores-width',
    'API-7',
    keyedBy((id) => id.replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))),
  ),
  mutant(
    'cwd-has-4096-characters',
    'REV-2',
    reportingHeaders((header) => (header.cwd ? { ...header, cwd: header.cwd.slice(0, 4096) } : header)),
  ),
  mutant(
    'empty-preset-is-absent',
    'REV-2',
    reportingHeaders(({ agentPreset, ...rest }) => ({ ...rest, ...(agentPreset && { agentPreset }) })),
  ),
  mutant(
    'parses-text-data-again',
    'HND-13',
    storingValues((value, key) => (key === 'data' && value === '{"a":1}' ? JSON.parse(value) : value)),
  ),
  mutant(
    'keeps-local-time',
    'REV-2',
    reportingHeaders((header) => {
      const at = new Date(header.createdAt)
      // Setting the hour goes through the wall clock, which shows one hour of the year twice.
      return { ...header, createdAt: at.setHours(at.getHours()) || header.createdAt }
    }),
  ),
  mutant('merges-equal-events', 'HND-13', {
    handle: (real) => ({
      async read(...args) {
        const events = eventsOf(await real.read(...args))
        return {
          eventState: 'detached',
          events: structuredClone(events.filter((event, index) => !sameContent(events[index - 1], event))),
        }
      },
    }),
  }),

  announcing('live-queue-holds-10000', 'LIV-2', (queue) => queue.slice(0, 10_000)),
  announcing('live-queue-drops-its-oldest', 'LIV-2', (queue) => queue.slice(-10_000)),
  announcing('live-queue-merges-equal-events', 'LIV-2', (queue) =>
    queue.filter((event, index) => !sameContent(queue[index - 1], event)),
  ),
  announcing('routes-256-live-sessions', 'LIV-2', (queue, writers) => (writers > 256 ? [] : queue)),
]

function refuse(message: string): never {
  throw new Error(message)
}

function cutBelow(value: unknown, levels: number): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (levels === 0) return null
  if (Array.isArray(value)) return value.map((item) => cutBelow(item, levels - 1))
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, cutBelow(member, levels - 1)]))
}

/** Keeps the 256 newest writers, and does not tell the others. */
function evictingWriters(): Alteration {
  const kept: string[] = []
  return {
    handle(real) {
      if (real.access === 'read') return {}
      if (kept.push(real.id) > 256) kept.shift()
      return { append: async (events) => (kept.includes(real.id) ? real.append(events) : undefined) }
    },
  }
}
