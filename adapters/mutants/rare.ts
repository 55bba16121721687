// Mutants that behave until a log, a batch or a store is large enough, or a session is of a less usual kind.

import { eventsOf } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { UNSUPPORTED } from '../../suites/support/expect.ts'
import type { Mutant } from './mutant.ts'
import { appending, aroundOpen, keyedBy, named, storingValues, throwing } from './parts/calls.ts'
import { versionOf, writingText } from './parts/disk.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const PAGE = 100

export const rareMutants: Mutant[] = [
  mutant('lists-first-page', 'REV-2', {
    service: (real) => ({ list: async (options) => (await real.list(options)).slice(0, PAGE) }),
  }),
  mutant(
    'cuts-ids-to-uuid-length',
    'API-7',
    keyedBy((id) => id.slice(0, 36)),
  ),
  mutant(
    'cuts-ids-to-column-width',
    'API-7',
    keyedBy((id) => id.slice(0, 64)),
  ),
  mutant(
    'gives-ids-numeric-affinity',
    'API-7',
    keyedBy((id) => (/^\d+$/.test(id) ? String(Number(id)) : id)),
  ),

  mutant('takes-count-of-0-for-none', 'API-12', {
    service: (real) => ({
      create: (header, options) =>
        real.create(header, { inheritedEventCount: options?.inheritedEventCount || undefined }),
    }),
  }),
  mutant(
    'writer-forgets-inherited-count',
    'API-12',
    aroundOpen(async ({ access, open }) => overlay(await open(), access === 'write' ? { inheritedEventCount: 0 } : {})),
  ),

  mutant(
    'checks-first-and-last-seq',
    'HND-5',
    appending((events) => {
      const first = events[0]?.seq ?? 0
      const spansItsLength = events.at(-1)?.seq === first + events.length - 1
      return spansItsLength ? events.map((event, index) => ({ ...event, seq: first + index })) : events
    }),
  ),
  mutant('compares-seqs-loosely', 'HND-5', storesTextSeqs),
  mutant(
    'checks-only-data-for-json',
    'HND-7',
    appending((events) =>
      events.map((event) => ({
        ...(JSON.parse(JSON.stringify({ ...event, data: null })) as SessionEvent),
        data: event.data,
      })),
    ),
  ),
  mutant(
    'cuts-later-batches',
    'HND-13',
    aroundOpen(async ({ open }) => {
      const handle = await open()
      return overlay(handle, { append: (events) => handle.append(events.slice(0, 999)) })
    }),
  ),
  mutant(
    'keeps-references-as-a-set',
    'HND-13',
    storingValues((value, key) => (key === 'sourceEventSeqs' ? (value as number[]).toSorted((a, b) => a - b) : value)),
  ),
  mutant('full-buffer-drops-appends', 'HND-13', {
    handle(real) {
      let appends = 0
      return { append: async (events) => (++appends > PAGE ? undefined : real.append(events)) }
    },
  }),
  mutant('writer-gives-its-own-events', 'HND-3', sharingWriter()),
  mutant(
    'checks-types-in-first-page',
    'VAL-2',
    appending((events) =>
      events.map((event) =>
        event.seq > PAGE && !event.type.startsWith('turn/') ? { ...event, ignorable: true } : event,
      ),
    ),
  ),
  mutant(
    'knows-types-by-prefix',
    'VAL-2',
    appending((events) =>
      events.map((event) => (/^(tool|turn)\//.test(event.type) ? { ...event, ignorable: true } : event)),
    ),
  ),

  mutant(
    'refused-migration-has-no-location',
    'ERR-5',
    throwing((error, { version }) => {
      const path = (error as { location?: { path: string } }).location?.path ?? ''
      return (versionOf(path) ?? version) < version ? named(UNSUPPORTED, error.message) : error
    }),
  ),
]

/** Takes "2" where 2 is due, and stores it as it came. */
function storesTextSeqs(): Alteration {
  let cameAsText = false
  return {
    ...appending((events) => {
      cameAsText = events.some(({ seq }) => typeof seq === 'string')
      return cameAsText ? events.map((event) => ({ ...event, seq: Number.parseInt(String(event.seq)) })) : events
    }),
    ...writingText((text) => (cameAsText ? text.replaceAll(/"seq":(\d+)/g, '"seq":"$1"') : text)),
  }
}

/** Calls its events detached, but they are the ones that it keeps. */
function sharingWriter(): Alteration {
  return {
    handle(real) {
      const kept: SessionEvent[] = []
      const read = async () => {
        kept.push(...structuredClone(eventsOf(await real.read(kept.length))))
        return { eventState: 'detached' as const, events: [...kept] }
      }
      return real.access === 'write' ? { read } : {}
    },
  }
}
