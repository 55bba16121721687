// Which batches `append` takes, and what a refused one leaves behind.

import { type Check, check } from '../../src/harness/check.ts'
import { fail } from '../../src/harness/failure.ts'
import { refuses, rejectionOf, rejects, same, says, succeeds } from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { scribble } from '../support/scribble.ts'
import { isStored, loadFresh, mountStored, readAll } from '../support/sessions.ts'
import { type EventDraft, foreignEvent } from '../support/stories.ts'

/** The seqs of three events that should have 2, 3 and 4. */
const WRONG_SEQS = {
  gap: [3, 4, 5],
  repeat: [1, 2, 3],
  'gap-inside-batch': [2, 3, 5],
  'stray-inside-batch': [2, 2, 4],
}

const NOT_JSON_DATA: Record<string, () => unknown> = {
  bigint: () => 1n,
  undefined: () => undefined,
  nan: () => Number.NaN,
  infinity: () => Number.POSITIVE_INFINITY,
  'negative-zero': () => -0,
  function: () => () => 1,
  'sparse-array': () => Object.assign([], { 1: 'after a hole' }),
  'class-instance': () => new Date(0),
  cycle() {
    const list: unknown[] = []
    list.push(list)
    return list
  },
}

const NOT_JSON: Record<string, () => EventDraft> = {
  ...Object.fromEntries(
    Object.entries(NOT_JSON_DATA).map(([name, makeValue]) => [name, () => foreignEvent({ value: makeValue() })]),
  ),
  'outside-data': () => foreignEvent({}, { ignorable: true, sourceEventSeqs: undefined }),
  'deeply-nested': () => foreignEvent(Array.from({ length: 20 }).reduce((value) => [{ value }], Number.NaN)),
}

export const appending: Check[] = [
  ...check('handles/append-refuses-wrong-seq', {
    title: 'a batch that does not continue the log is refused whole, and the handle stays usable',
    rules: ['HND-5'],
    variants: WRONG_SEQS,
    async run(context, seqs) {
      const { turn, turnAfter, turns } = await samplesFor(context)
      const writer = await (await mountStored(context)).open(ID, 'write')
      const due = turnAfter(turn(1), foreignEvent({}))
      const batch = due.map((event, index) => ({ ...event, seq: seqs[index] ?? event.seq }))
      const firstWrong = due.find(({ seq }, index) => seq !== seqs[index])?.seq

      const hint =
        'Check every seq of the batch before storing any of it, and name the first that is due as "expected <n>".'
      says(await rejects(writer.append(batch), hint), `expected ${firstWrong}`, hint)

      same('events', await readAll(writer), turn(1), hint)
      await succeeds(writer.append(turn(2)), 'A refused batch must leave the handle and its next seq as they were.')
      await writer.close()
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
    },
  }),

  ...check('handles/text-seq-is-never-stored', {
    title: 'a batch whose seqs are strings is refused whole, or stored with numbers',
    rules: ['HND-5'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const writer = await (await mountStored(context)).open(ID, 'write')
      const batch = turn(2).map((event) => ({ ...event, seq: String(event.seq) as never }))

      const refusal = await rejectionOf(writer.append(batch))

      const hint = 'Compare each seq with the one that is due by ===. A log that holds "2" for 2 cannot be read.'
      if (refusal) await succeeds(writer.append(turn(2)), 'A refused batch must leave the next seq as it was.')
      else context.note('DSH refuses a batch whose seqs are strings.')
      await succeeds(writer.close(), hint)
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, turns(2), hint)
    },
  }),

  ...check('handles/first-append-starts-at-zero', {
    title: 'the first batch of a session is refused unless it starts at seq 0',
    rules: ['HND-5'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const writer = await (await context.mount()).create(header())

      const hint = 'The next seq of a new session is 0. Check the first batch like any other.'
      says(await rejects(writer.append(turn(2)), hint), 'expected 0', hint)

      await succeeds(writer.append(turn(1)), hint)
    },
  }),

  ...check('handles/concurrent-appends-share-no-seq', {
    title: 'of two concurrent batches with the same seqs, only one is stored',
    rules: ['HND-5'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const writer = await (await context.mount()).create(header())
      await writer.append(turn(1))
      const rivals = [turn(2), turn(2).map((event) => ({ ...event, time: event.time + 1 }))]

      const refusals = await Promise.all(rivals.map((batch) => rejectionOf(writer.append(batch))))

      const hint = "Run a handle's appends one at a time, and check the seqs when a batch's turn comes."
      const accepted = rivals.filter((_, index) => !refusals[index])
      if (accepted.length > 1) fail({ expected: 'one of the appends rejects', observed: 'both succeeded', hint })
      await writer.close()
      same('events', (await loadFresh(context, ID)).events, [...turn(1), ...accepted.flat()], hint)
    },
  }),

  ...check('handles/empty-batch-does-nothing', {
    title: 'appending an empty batch succeeds and changes nothing',
    rules: ['HND-6'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const [stored, pending] = [await provider.open(ID, 'write'), await provider.create(header({ id: 'pending' }))]

      const wasStored = await isStored(context, 'pending')

      const hint = 'Return from append early when the batch is empty. It does not count as a first write.'
      await succeeds(stored.append([]), hint)
      await succeeds(pending.append([]), hint)

      same('events', await readAll(stored), turn(1), hint)
      same('the pending session is stored', await isStored(context, 'pending'), wasStored, hint)
    },
  }),

  ...check('handles/append-refuses-lossy-json', {
    title: 'a batch with a value that JSON would alter is refused whole',
    rules: ['HND-7'],
    variants: NOT_JSON,
    async run(context, makeEvent) {
      const { turn, turnAfter } = await samplesFor(context)
      const writer = await (await mountStored(context)).open(ID, 'write')
      const batch = turnAfter(turn(1), makeEvent())

      const hint =
        'JSON.stringify drops or alters such values without a word. Walk the batch first, as our `snapshotJson` does, and reject with a TypeError such as "the batch is not losslessly JSON-serializable".'
      says(await refuses(writer.append(batch), 'TypeError', hint), 'losslessly JSON-serializable', hint)

      await writer.close()
      same('events', (await loadFresh(context, ID)).events, turn(1), 'Check the whole batch before storing any of it.')
    },
  }),

  ...check('handles/append-copies-batch', {
    title: 'changing a batch after calling append changes nothing',
    rules: ['HND-8'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      const writer = await (await context.mount()).create(header())
      await writer.append(turn(1))
      const batch = turn(2)

      const appending = writer.append(batch)
      scribble(batch)

      const hint = 'Take a deep copy of the batch in append before the first await.'
      await succeeds(appending, hint)
      same('events', await readAll(writer), turns(2), hint)
      await writer.close()
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
    },
  }),
]
