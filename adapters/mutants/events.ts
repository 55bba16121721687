// Mutants that read, append or store events wrongly.

import { setImmediate } from 'node:timers/promises'
import type { ReadResult, SessionHandle } from '../../src/contract/api.ts'
import type { JsonObject, SessionEvent } from '../../src/formats/kernel/model.ts'
import { CLOSED, READ_ONLY } from '../../suites/support/expect.ts'
import { extend, load, readAll } from '../../suites/support/sessions.ts'
import { foreignEvent } from '../../suites/support/stories.ts'
import type { Mutant } from './mutant.ts'
import {
  appending,
  aroundOpen,
  frozenReaders,
  reading,
  readsBareArray,
  storingText,
  storingValues,
  unless,
} from './parts/calls.ts'
import { type Alteration, mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const PLUGIN_TYPE = foreignEvent({}).type

/** Stands in for a column that holds the next seq, by root and id. */
const nextSeqColumn = new Map<string, number>()

export const eventMutants: Mutant[] = [
  mutant('offset-is-exclusive', 'HND-1', {
    handle: (real) => ({ read: (offset, length) => real.read(offset && offset + 1, length) }),
  }),
  mutant('length-0-means-all', 'HND-1', {
    handle: (real) => ({ read: (offset, length) => real.read(offset, length || undefined) }),
  }),
  mutant('clamps-read-arguments', 'HND-2', {
    handle: (real) => ({ read: (offset, length) => real.read(clamp(offset), clamp(length)) }),
  }),
  mutant('read-gives-bare-array', 'HND-3', readsBareArray),
  mutant('read-gives-its-own-cache', 'HND-3', {
    handle(real) {
      let cache: ReadResult | undefined
      return { read: async () => (cache ??= structuredClone(await real.read()) as ReadResult) }
    },
  }),
  mutant('readers-keep-opening-view', 'HND-9', frozenReaders),
  mutant(
    'reads-from-lagging-replica',
    'HND-10',
    aroundOpen(async ({ open }) => {
      const handle = await open()
      const replica = await handle.read()
      let reads = 0
      return overlay(handle, { read: async (...args) => (reads++ % 2 === 0 ? handle.read(...args) : replica) })
    }),
  ),
  mutant(
    'closes-unfinished-turn',
    'HND-17',
    reading((events) =>
      events.length === 0 || events.at(-1)?.type === 'turn/end'
        ? events
        : [
            ...events,
            { type: 'turn/end', seq: events.length, time: 0, data: { turn: 1, reason: { kind: 'interrupted' } } },
          ],
    ),
  ),

  mutant('numbers-events-itself', 'HND-5', {
    handle(real) {
      let queue = Promise.resolve()
      const renumber = async (events: readonly SessionEvent[]): Promise<void> => {
        const { length } = await readAll(real)
        await real.append(events.map((event, index) => ({ ...event, seq: length + index })))
      }
      return { append: (events) => (queue = queue.then(() => renumber(events))) }
    },
  }),
  mutant('empty-batch-stores-session', 'HND-6', {
    handle: (real) => ({
      append: (events, options) => (events.length > 0 ? real.append(events, options) : real.flush()),
    }),
  }),
  mutant(
    'trusts-json-stringify',
    'HND-7',
    storingValues((value) => value),
  ),
  mutant('copies-batch-after-await', 'HND-8', {
    handle: (real) => ({ append: (...args) => setImmediate().then(() => real.append(...args)) }),
  }),
  mutant(
    'read-handle-writes',
    'HND-11',
    aroundOpen(async ({ id, open, real }) => {
      const handle = await open()
      return overlay(handle, {
        append: (events) => unless(READ_ONLY, handle.append(events), () => extend(real, id, [...events])),
      })
    }),
  ),
  mutant('closed-handle-ignores-writes', 'HND-12', {
    handle: (real) => ({ append: (...args) => unless(CLOSED, real.append(...args), () => {}) }),
  }),
  mutant('second-close-throws', 'HND-12', {
    handle: (real) => ({ close: () => real.read().then(() => real.close()) }),
  }),
  mutant('lacks-async-dispose', 'HND-12', { handle: () => ({ [Symbol.asyncDispose]: undefined }) }),

  mutant('flush-leaves-buffer', 'HND-13', bufferingUntil('close')),
  mutant('close-drops-buffer', 'HND-13', bufferingUntil('flush')),
  mutant(
    'reopened-log-starts-at-zero',
    'HND-13',
    aroundOpen(async ({ open }) => {
      const handle = await open()
      return overlay(handle, { append: (events) => handle.append(events.map((event, seq) => ({ ...event, seq }))) })
    }),
  ),
  mutant(
    'finds-rows-by-id-prefix',
    'HND-13',
    aroundOpen(async ({ id, open, real }) => {
      const events: SessionEvent[] = []
      for (const { header } of await real.list())
        if (header.id.startsWith(id)) events.push(...(await load(real, header.id)).events)
      return overlay(await open(), { read: async () => ({ eventState: 'detached', events }) })
    }),
  ),
  mutant(
    'keeps-four-columns',
    'HND-13',
    reading((events) => events.map(({ type, seq, time, data }) => ({ type, seq, time, data }))),
  ),
  mutant(
    'reads-first-page',
    'HND-13',
    reading((events) => events.slice(0, 1000)),
  ),
  mutant(
    'orders-by-time',
    'HND-13',
    reading((events) => events.sort((a, b) => a.time - b.time)),
  ),
  mutant(
    'strips-nul',
    'HND-13',
    storingText((text) => text.replaceAll('\0', '')),
  ),
  mutant(
    'replaces-lone-surrogates',
    'HND-13',
    storingText((text) => Buffer.from(text).toString()),
  ),
  mutant(
    'normalizes-line-breaks',
    'HND-13',
    storingText((text) => text.replace(/\r\n?/g, '\n')),
  ),
  mutant(
    'normalizes-text',
    'HND-13',
    storingText((text) => text.normalize()),
  ),
  mutant(
    'escapes-quotes-twice',
    'HND-13',
    storingText((text) => text.replaceAll("'", "''")),
  ),
  mutant(
    'truncates-text-column',
    'HND-13',
    storingText((text) => text.slice(0, 65_535)),
  ),
  mutant(
    'drops-proto-key',
    'HND-13',
    storingValues((value, key) => (key === '__proto__' ? undefined : value)),
  ),
  mutant(
    'drops-dollar-keys',
    'HND-13',
    storingValues((value, key) => (key.startsWith('$') ? undefined : value)),
  ),
  mutant(
    'drops-null-members',
    'HND-13',
    storingValues((value, key) => (value === null && Number.isNaN(Number(key)) ? undefined : value)),
  ),
  mutant(
    'rounds-numbers',
    'HND-13',
    storingValues((value) => (typeof value === 'number' ? Number(value.toPrecision(15)) : value)),
  ),
  mutant(
    'gives-text-numeric-affinity',
    'HND-13',
    storingValues((value) => (/^\d+$/.test(String(value)) ? Number(value) : value)),
  ),

  mutant(
    'append-checks-types',
    'VAL-1',
    appending((events) => {
      if (events.some(({ type, ignorable }) => type === PLUGIN_TYPE && !ignorable))
        throw new Error('unknown event type')
      return events
    }),
  ),
  mutant(
    'serves-unknown-types',
    'VAL-2',
    appending((events) => events.map((event) => (event.type === PLUGIN_TYPE ? { ...event, ignorable: true } : event))),
  ),
  mutant(
    'drops-ignorable-events',
    'VAL-3',
    reading((events) => events.filter(({ ignorable }) => !ignorable)),
  ),
  mutant(
    'serves-fallback-request',
    'VAL-5',
    storingText((text) => (text === 'fallback' ? 'initial' : text)),
  ),

  mutant(
    'leaves-half-an-event',
    'REP-1',
    interruptible((batch, handle) =>
      handle.append(batch.slice(0, 3).map((event) => ({ ...event, data: halved(event.data as JsonObject) }))),
    ),
  ),
  mutant('counts-events-before-storing-them', 'REP-2', [
    ({ root }) => interruptible((batch, { id }) => nextSeqColumn.set(`${root} ${id}`, (batch.at(-1)?.seq ?? 0) + 1)),
    ({ root }) => ({
      handle: (real) => ({
        async append(events) {
          const next = nextSeqColumn.get(`${root} ${real.id}`) ?? events[0]?.seq
          if (events[0]?.seq !== next) throw new Error(`expected ${next}`)
          await real.append(events)
        },
      }),
    }),
  ]),
]

function clamp(value: number | undefined): number | undefined {
  return value && Math.max(0, Math.trunc(value))
}

function halved(data: JsonObject): JsonObject {
  return 'content' in data ? { ...data, content: [] } : data
}

/** Holds appends back, and stores them at only one of the two calls that should. */
function bufferingUntil(barrier: 'flush' | 'close'): Alteration {
  return {
    handle(real) {
      const buffer: SessionEvent[] = []
      return {
        append: async (events) => void buffer.push(...events),
        async [barrier]() {
          if (buffer.length > 0) await real.append(buffer.splice(0))
          await real[barrier]()
        },
      }
    },
  }
}

/** An append takes a moment, and `leave` decides what remains of one that disposal interrupts. */
function interruptible(leave: (batch: readonly SessionEvent[], handle: SessionHandle) => unknown): Alteration {
  let interrupt: (() => unknown) | undefined
  return {
    handle: (real) => ({
      async append(events) {
        interrupt = () => leave(events, real)
        await setImmediate()
        if (!interrupt) throw new Error('disposed of')
        interrupt = undefined
        await real.append(events)
      },
    }),
    async dispose(real) {
      const leaving = interrupt?.()
      interrupt = undefined
      await leaving
      await real()
    },
  }
}
