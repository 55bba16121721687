// What `read` returns.

import { eventsOf, type ReadResult, type SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import { declaresEventState } from '../support/event-state.ts'
import { prefixOf, rejects, same, says, succeeds } from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { scribble } from '../support/scribble.ts'
import { ACCESSES, loadFresh, mountStored, readAll, store } from '../support/sessions.ts'
import { conversation, summary } from '../support/stories.ts'

type Slice = [offset: number, length?: number]

const SLICES: Record<string, Slice[]> = {
  offset: [[0], [1], [3], [4], [5], [Number.MAX_SAFE_INTEGER]],
  'offset-and-length': [
    [0, 0],
    [0, 1],
    [1, 2],
    [3, 9],
    [4, 1],
    [1, Number.MAX_SAFE_INTEGER],
  ],
}

const BAD_SLICES: Record<string, Slice[]> = {
  offset: [[-1], [0.5]],
  length: [
    [0, -1],
    [0, 1.5],
  ],
}

export const reading: Check[] = [
  ...check('handles/read-slices', {
    title: 'read returns the slice that it is asked for',
    rules: ['HND-1'],
    variants: SLICES,
    async run(context, slices) {
      const { turns } = await samplesFor(context)
      const provider = await mountStored(context, turns(2))

      const hint =
        'Return the events with offset <= seq < offset + length. A length of 0 gives none, and no length all.'
      for (const access of ACCESSES) {
        const handle = await provider.open(ID, access)
        for (const [offset, length] of slices) {
          const events = eventsOf(await succeeds(handle.read(offset, length), hint))
          same('events', events, turns(2).slice(offset).slice(0, length), hint)
        }
      }
    },
  }),

  ...check('handles/read-refuses-bad-arguments', {
    title: 'read refuses a negative or fractional argument',
    rules: ['HND-2'],
    variants: BAD_SLICES,
    async run(context, slices) {
      const reader = await (await mountStored(context)).open(ID, 'read')

      const hint =
        'Check both arguments, and reject with a TypeError such as "offset must be a non-negative safe integer".'
      for (const slice of slices) says(await rejects(reader.read(...slice), hint), 'non-negative safe integer', hint)
    },
  }),

  ...check('handles/read-declares-event-state', {
    title: 'read says whether its events are detached or shared and frozen',
    rules: ['HND-3'],
    needs: ['on-write-open'],
    async run(context) {
      const reader = await (await mountStored(context)).open(ID, 'read')

      declaresEventState(await reader.read())
    },
  }),

  ...check('handles/read-result-belongs-to-caller', {
    title: 'changing what read returned does not change the log',
    rules: ['HND-3'],
    needs: ['on-write-open'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await mountStored(context)
      const [reader, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]

      await survivesTampering(reader, turn(1))
      await survivesTampering(writer, turn(1))
      await writer.append(turn(2))
      await survivesTampering(writer, turns(2))
    },
  }),

  ...check('handles/no-member-is-shared', {
    title: 'changing any member of an appended batch, or of detached events, does not change the log',
    rules: ['HND-3', 'HND-8'],
    needs: ['on-write-open', 'one-encoding'],
    variants: { conversation, summary },
    async run(context, story) {
      const { currentLog, header } = await samplesFor(context)
      const { events } = currentLog(story).restored
      const provider = await context.mount()
      const writer = await provider.create(header())
      const batch = structuredClone(events)
      const appending = writer.append(batch)
      scribble(batch)
      await appending

      const hint =
        'Copy a batch, and detached events, to their full depth: `sourceEventSeqs` and `surfaceOp` as well as `data`.'
      for (const handle of [writer, await provider.open(ID, 'read'), writer]) {
        for (const offset of [0, 1, 0]) {
          const result = (await handle.read(offset)) as ReadResult
          same('events', eventsOf(result), events.slice(offset), hint)
          if (result.eventState === 'detached') scribble(result.events)
        }
      }
      await writer.close()
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, events, hint)
    },
  }),

  ...check('handles/every-slice', {
    title: 'one handle gives every slice of a log in turn, also after the log has grown',
    rules: ['HND-1', 'HND-9'],
    needs: ['one-encoding'],
    async run(context) {
      const { turns } = await samplesFor(context)
      const provider = await mountStored(context, turns(6))
      const [reader, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]
      const counts = Array.from({ length: 14 }, (_, count) => count)

      const hint = 'A slice depends on the offset, the length and the log as it is now, and on no earlier read.'
      for (const events of [turns(6), turns(7)]) {
        await writer.append(events.slice(turns(6).length))
        for (const [offset, length] of counts.flatMap((offset) => counts.map((length) => [offset, length] as const))) {
          const slice = eventsOf(await reader.read(offset, length))
          same(`read(${offset}, ${length})`, slice, events.slice(offset, offset + length), hint)
        }
      }
    },
  }),

  ...check('handles/readers-see-resolved-appends', {
    title: 'every handle of an instance sees an append as soon as it has resolved',
    rules: ['HND-9'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await mountStored(context)
      const [earlier, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]
      await readAll(earlier)

      await writer.append(turn(2))

      const hint = 'Answer each read from the log as it is now, buffered events included, not as it was at open.'
      same("the writer's events", await readAll(writer), turns(2), hint)
      same("an earlier reader's events", await readAll(earlier), turns(2), hint)
      same("a new reader's events", await readAll(await provider.open(ID, 'read')), turns(2), hint)
    },
  }),

  ...check('handles/reader-of-pending-sees-first-append', {
    title: 'a reader that was opened on a pending session sees its first append',
    rules: ['HND-9'],
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const provider = await context.mount()
      const writer = await provider.create(header())
      const reader = await provider.open(ID, 'read')

      await writer.append(turn(1))

      same(
        'events',
        await readAll(reader),
        turn(1),
        'Decide at each read, not at open, whether the session is pending.',
      )
    },
  }),

  ...check('handles/reads-during-appends', {
    title: 'a read during an append returns whole events, and never fewer than the read before',
    rules: ['HND-10', 'REP-1'],
    async run(context) {
      const { messagesAfter, turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const [reader, writer] = [await provider.open(ID, 'read'), await provider.open(ID, 'write')]
      const log = turn(1)
      const hint = 'Make a batch visible in seq order, and never let a read see half of an event or an older state.'

      let seen = log.length
      for (let appends = 0; appends < 4; appends++) {
        const batch = messagesAfter(log, 'long enough for several writes '.repeat(2000))
        log.push(...structuredClone(batch))
        const readRepeatedly = async (): Promise<void> => {
          for (let reads = 0; reads < 4; reads++) {
            const events = await succeeds(readAll(reader), hint)
            prefixOf(events, log, seen, hint)
            seen = events.length
          }
        }
        await Promise.all([writer.append(batch), readRepeatedly()])
      }
    },
  }),

  ...check('handles/unfinished-turn-is-kept', {
    title: 'a log that ends inside a turn is returned as it was stored',
    rules: ['HND-17'],
    async run(context) {
      const { header, messagesAfter } = await samplesFor(context)
      const whole = messagesAfter([], 'Are you there?')

      const hint = 'Neither add closing events nor drop the open turn. DSH closes it itself when it resumes.'
      for (let length = 1; length < whole.length; length++) {
        const [id, unfinished] = [`first-${length}`, whole.slice(0, length)]
        await store(await context.mount(), header({ id }), structuredClone(unfinished))
        for (const access of ACCESSES) same('events', (await loadFresh(context, id, access)).events, unfinished, hint)
      }
    },
  }),
]

async function survivesTampering(handle: SessionHandle, stored: SessionEvent[]): Promise<void> {
  const events = await readAll(handle)

  const hint = 'Return a new, unfrozen array each time, holding either frozen events or copies.'
  same('the array is frozen', Object.isFrozen(events), false, hint)
  for (const event of events) Reflect.set(event.data as object, 'turn', 99)
  events.pop()

  same('events', await readAll(handle), stored, hint)
}
