// What a fresh instance reads back.

import { AWKWARD_DATA, AWKWARD_TEXT } from '../../src/generators/awkward.ts'
import { type Check, check } from '../../src/harness/check.ts'
import { same, sameLog, succeeds } from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { ACCESSES, extend, listedIds, load, loadFresh, mountStored, roundTrips, store } from '../support/sessions.ts'
import { conversation, emptyTurns, endOfSeed, foreignEvent, fork, type Sample, summary } from '../support/stories.ts'

const FORKS: Record<string, Sample> = {
  conversation: fork,
  'nothing-inherited': (version) => [endOfSeed(version), ...emptyTurns(1)(version)],
}

export const durability: Check[] = [
  ...check('handles/appends-reach-fresh-instance', {
    title: 'a fresh instance reads what was appended before a flush or a close',
    rules: ['HND-13'],
    variants: { flush: 'flush', close: 'close' } as const,
    async run(context, barrier) {
      const { header, turn, turns } = await samplesFor(context)
      const writer = await (await context.mount()).create(header())
      await writer.append(turn(1))
      await writer.append(turn(2))

      await writer[barrier]()

      const hint = `Resolve ${barrier} only when every accepted event is in the storage.`
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, turns(2), hint)
    },
  }),

  ...check('handles/fresh-instance-continues', {
    title: 'instances take turns at continuing one log',
    rules: ['HND-13'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      await store(await context.mount(), header(), turn(1))

      const hint = 'At a write open, take the next seq from the stored log.'
      for (const n of [2, 3]) await succeeds(extend(await context.mount(), ID, turn(n)), hint)

      same('events', (await loadFresh(context, ID)).events, turns(3), hint)
    },
  }),

  ...check('handles/sessions-stay-apart', {
    title: 'interleaved appends to two sessions each reach their own log',
    rules: ['HND-13'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      const [long, short] = [await provider.create(header()), await provider.create(header({ id: 's10' }))]

      await Promise.all([long.append(turn(1)), short.append(turn(1))])
      await long.append(turn(2))
      await Promise.all([long.close(), short.close()])

      const fresh = await context.mount()
      const hint = 'Key buffers, seqs and events by the whole id, and let two sessions be written at the same time.'
      same('events', (await load(fresh, ID)).events, turns(2), hint)
      same('events', (await load(fresh, 's10')).events, turns(1), hint)
    },
  }),

  ...check('handles/conversation-round-trips', {
    title: 'a conversation comes back with every member of every event',
    rules: ['HND-13'],
    async run(context) {
      const { currentLog } = await samplesFor(context)
      await roundTrips(context, currentLog(conversation).restored.events)
    },
  }),

  ...check('handles/references-round-trip', {
    title: 'the events that a message cites or replaces come back as they were listed',
    rules: ['HND-13'],
    async run(context) {
      const { currentLog } = await samplesFor(context)
      const hint = 'Store `sourceEventSeqs` in its own order, and `surfaceOp` as JSON: it is a string or an object.'
      await roundTrips(context, currentLog(summary).restored.events, hint)
    },
  }),

  ...check('handles/long-log-round-trips', {
    title: 'batches of thousands of events come back whole and in order, in a new log and in a reopened one',
    rules: ['HND-13'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const events = turns(context.exhaustive ? 12_000 : 3000)
      const [first, later] = [events.slice(0, events.length / 2), events.slice(events.length / 2)]

      const hint = 'Look for a limit on how many events one write takes or one read gives.'
      await roundTrips(context, first, hint)
      await succeeds(extend(await context.mount(), ID, structuredClone(later)), hint)
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, events, hint)
    },
  }),

  ...check('handles/many-appends-round-trip', {
    title: 'a handle of a reopened log stores every one of many small batches',
    rules: ['HND-13'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const events = turns(context.exhaustive ? 600 : 70)
      const batches = events.slice(turn(1).length).map((event) => [structuredClone(event)])

      const hint = 'Look at what a handle keeps between appends: its next seq, its offset, and a buffer that fills up.'
      await succeeds(extend(await mountStored(context), ID, ...batches), hint)

      same('events', (await succeeds(loadFresh(context, ID), hint)).events, events, hint)
    },
  }),

  ...check('handles/text-round-trips', {
    title: 'any string comes back unchanged',
    rules: ['HND-13'],
    variants: AWKWARD_TEXT,
    async run(context, text) {
      const { messagesAfter } = await samplesFor(context)
      await roundTrips(context, messagesAfter([], text))
    },
  }),

  ...check('handles/data-round-trips', {
    title: 'any keys, numbers and empty values come back unchanged',
    rules: ['HND-13'],
    variants: AWKWARD_DATA,
    async run(context, value) {
      const { turnAfter } = await samplesFor(context)
      await roundTrips(context, turnAfter([], foreignEvent({ value })))
    },
  }),

  ...check('handles/times-round-trip', {
    title: 'event times come back unchanged, and do not decide the order',
    rules: ['HND-13'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const times = [Number.MAX_SAFE_INTEGER, 2 ** 31, 0, 0]
      const events = turns(2).map((event, index) => ({ ...event, time: times[index] ?? 0 }))
      await roundTrips(context, events, 'Keep `time` as the 64-bit integer that was given, and order events by seq.')
    },
  }),

  ...check('handles/fork-round-trips', {
    title: 'a seeded session keeps its inherited count, also when it is resumed',
    rules: ['API-12'],
    variants: FORKS,
    async run(context, story) {
      const { currentLog, turnAfter } = await samplesFor(context)
      const { restored } = currentLog(story)
      const { header, inheritedEventCount, events } = structuredClone(restored)
      const provider = await context.mount()

      const hint = 'Keep the inheritedEventCount given to create with the session, and report it on every handle.'
      const writer = await succeeds(provider.create(header, { inheritedEventCount }), hint)
      same('handle.inheritedEventCount', writer.inheritedEventCount, inheritedEventCount, hint)
      await writer.append(events)
      await writer.close()

      for (const access of ACCESSES) sameLog(await succeeds(loadFresh(context, ID, access), hint), restored, hint)
      const next = turnAfter(restored.events)
      await succeeds(extend(await context.mount(), ID, next), hint)
      sameLog(
        await succeeds(loadFresh(context, ID), hint),
        { ...restored, events: [...restored.events, ...next] },
        hint,
      )
    },
  }),

  ...check('handles/service-flush-reaches-every-writer', {
    title: "the service's flush stores every session that has a write handle",
    rules: ['API-16'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      await provider.create(header({ id: 'empty' }))
      await (await provider.create(header())).append(turn(1))
      await provider.open(ID, 'read')
      await provider.create(header({ id: 'last' }))

      const hint = "Make the service's flush call flush on each open write handle, and on no read handle."
      await succeeds(provider.flush(), hint)

      const fresh = await context.mount()
      same('listed ids', await listedIds(fresh), ['empty', 'last', ID], hint)
      same('events', (await load(fresh, ID)).events, turn(1), hint)
    },
  }),

  ...check('handles/service-flush-tolerates-closing', {
    title: "the service's flush counts a handle that is closing as flushed",
    rules: ['API-16'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      const writer = await provider.create(header())
      await writer.append(turn(1))

      const hint = "In the service's flush, do not treat SessionHandleClosedError as a failure."
      await Promise.all([writer.close(), succeeds(provider.flush(), hint)])

      same('events', (await loadFresh(context, ID)).events, turn(1), hint)
    },
  }),
]
