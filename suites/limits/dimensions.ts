// What a store might bound or convert, and the sessions that take it past the usual limits.

import { createHash } from 'node:crypto'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Need } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { count } from '../../src/report/reporters/text.ts'
import { CONFUSABLE_IDS, LOOKALIKES } from '../support/awkward.ts'
import { show } from '../support/difference.ts'
import type { HeaderMembers } from '../support/released-logs.ts'
import type { Samples } from '../support/samples.ts'
import { emptyTurns, endOfSeed, type EventDraft, foreignEvent, numbered, turn } from '../support/stories.ts'
import type { Plan, Way } from './growth.ts'
import { aroundClockChanges, everyHour } from './time-zones.ts'

export interface Dimension extends Way {
  rules: string[]
  /** By default the encoding plays no part. */
  needs?: Need[]
  hint: string
  /** The sessions are written in one time zone with summer time, and read in another. */
  travels?: boolean
  plans(samples: Samples, context: CheckContext): Draft[]
}

/** Without `batches` it has one turn. Without an id it gets one of its own. */
export interface Draft extends Partial<Omit<Plan, 'header'>> {
  about: string
  members?: HeaderMembers
}

const MIB = 2 ** 20
const UNPROMISED = { promised: 0 }

const PAGES =
  'Mind limits on rows per page and on parameters per statement, and keep seqs and counts as 64-bit numbers.'
const SIZES = 'Use a column or value type without a size limit. Where there is one, reject the write; never cut it.'
const VERBATIM =
  'Store JSON text as it is. Typed columns, affinity and collations convert what looks like another type.'
const EVICTION = 'A cache or pool that drops a handle must first store its events, and keep its next seq and its claim.'
const REPEATS = 'Equal content does not make two events one. Only the session and the seq name an event.'

/** Text that compresses to no less than three quarters, and that repeats nowhere. */
function noise(length: number, seed = 0): string {
  const bytes = createHash('shake256', { outputLength: Math.ceil(length * 0.75) }).update(`${length} ${seed}`)
  return bytes.digest('base64url').slice(0, length)
}

/** Seven bytes and three code units, so that of any three boundaries of a power of two, one splits a character. */
function multiByte(bytes: number): string {
  return '会🙂'.repeat(Math.ceil(bytes / 7))
}

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index)
}

function inBatches(events: SessionEvent[], size: number): SessionEvent[][] {
  return range(Math.ceil(events.length / size)).map((index) => events.slice(index * size, (index + 1) * size))
}

/** The usual sizes, and under `--exhaustive` the wider ones too. */
function sizes({ exhaustive }: CheckContext, usual: number[], wider: number[]): number[] {
  return exhaustive ? [...usual, ...wider] : usual
}

/** A sound turn first, so that a refusal has something to damage. */
function afterOneTurn({ turn, turnAfter }: Samples, about: string, ...body: EventDraft[]): Draft {
  return { about, batches: [turn(1), turnAfter(turn(1), ...body)], promised: 1 }
}

/** Events that DSH's session store can announce. */
function known({ currentLog }: Samples, ...body: EventDraft[]): SessionEvent[] {
  return currentLog(() => turn(1, ...body)).restored.events
}

function feedback(text: string): EventDraft {
  return { type: 'feedback/record', data: { text } }
}

function repeats(samples: Samples): Draft[] {
  const [long, other] = ['a', 'b'].map((middle) => noise(40_000) + middle + noise(40_000)) as [string, string]
  const texts = ['same', 'same', 'same', 'same', 'Same', 'same ', long, long, other, long, 'same']
  const events = known(samples, ...texts.map(feedback)).map((event) => ({ ...event, time: 1 }))
  return [1, 2, events.length, events.length].map((size) => ({
    about: `equal events in batches of ${size}`,
    batches: inBatches(events, size),
  }))
}

function manyOpen({ turn }: Samples, { exhaustive }: CheckContext): Draft[] {
  return range(exhaustive ? 1100 : 270).map((index) => ({
    about: `${count(index)} other writers open`,
    batches: [turn(1), turn(2), turn(3)].slice(0, 2 + (index % 2)),
    ...(index > 3 && UNPROMISED),
  }))
}

/** Each text member in a session of its own, since a refusal of one must not hide the loss of another. */
function inEachMember(about: string, text: string, rest: Partial<Draft> = UNPROMISED): Draft[] {
  const members = { cwd: `/${text}`, parentSession: text, agentPreset: text }
  return Object.entries(members).map(([key, value]) => ({
    about: `${about} as ${key}`,
    members: { [key]: value },
    ...rest,
  }))
}

export const DIMENSIONS: Record<string, Dimension> = {
  'events-in-log': {
    rules: ['HND-13', 'HND-1'],
    hint: PAGES,
    plans({ turns }, { exhaustive }) {
      const events = turns(exhaustive ? 530_000 : 67_000)
      const promised = inBatches(events.slice(0, 100_000), 2500)
      const batches = [...promised, ...inBatches(events.slice(100_000), 100_000)]
      return [{ about: `${count(events.length)} events`, batches, promised: promised.length }]
    },
  },
  'events-in-batch': {
    rules: ['HND-13', 'HND-1'],
    hint: PAGES,
    plans: ({ currentLog, turns }, context) => [
      { about: '11,000 events in a later batch', batches: [turns(1), turns(5501).slice(turns(1).length)], promised: 1 },
      // A fork's first batch is all that it inherits.
      ...sizes(context, [66_000], [270_000]).map((size) => {
        const { header, inheritedEventCount, events } = currentLog((version) => [
          ...emptyTurns(size / 2)(version),
          endOfSeed(version),
        ]).restored
        const members = { isSeeded: true, parentSession: header.parentSession }
        return {
          about: `${count(size)} inherited events in its first batch`,
          members,
          inheritedEventCount,
          batches: [events],
          ...UNPROMISED,
        }
      }),
    ],
  },
  'events-in-live-queue': {
    rules: ['LIV-2'],
    needs: ['live', 'one-encoding'],
    live: true,
    hint: 'A live queue may not drop events. When it grows, write sooner.',
    plans: (samples, context) => [
      ...sizes(context, [17_000], [140_000]).map((size) => ({
        about: `${count(size)} events announced at once`,
        batches: [samples.turns(size / 2)],
        ...UNPROMISED,
      })),
      ...sizes(context, [18], [70]).map((size) => ({
        about: `${size} MiB announced at once`,
        batches: [known(samples, ...range(size).map((seed) => feedback(noise(MIB, seed))))],
        ...UNPROMISED,
      })),
    ],
  },
  'batches-in-log': {
    rules: ['HND-13', 'HND-1'],
    needs: [],
    hint: 'Look at what grows with each flush: segments, their names and order, and the pages in which they are listed.',
    plans({ turns }, { exhaustive }) {
      const batches = inBatches(turns(exhaustive ? 5500 : 550), 1)
      return [{ about: `${count(batches.length)} flushed batches`, batches }]
    },
  },
  reopenings: {
    rules: ['HND-13'],
    reopening: true,
    hint: 'Look at what grows with each write open: segments, epochs, locks and connections.',
    plans({ turns }, { exhaustive }) {
      const batches = inBatches(turns(exhaustive ? 1100 : 270), 2)
      return [{ about: `${count(batches.length)} writers, one after another`, batches }]
    },
  },
  references: {
    rules: ['HND-13'],
    hint: 'Store `sourceEventSeqs` whole and in its own order, however long it is.',
    plans: ({ turns, messagesAfter }, context) =>
      sizes(context, [5000], [70_000]).map((size) => {
        const earlier = turns(size / 2)
        const lists = [range(size), range(size).filter((seq) => seq % 5 !== 3), range(size).toReversed()]
        const citing = messagesAfter(earlier, ...lists.map(() => 'See above.'))
        const messages = citing.filter(({ surfaceOp }) => surfaceOp).slice(-lists.length)
        for (const [index, message] of messages.entries()) Object.assign(message, { sourceEventSeqs: lists[index] })
        return {
          about: `messages that cite ${count(size)} events`,
          batches: [...inBatches(earlier, 2500), citing],
          promised: 1,
        }
      }),
  },
  sessions: {
    rules: ['REV-2'],
    hint: 'Callers cannot ask for a next page. Fetch them all, by a key that is unique: many sessions have one createdAt.',
    plans: (_, { exhaustive }) =>
      range(exhaustive ? 10_100 : 1050).map((index) => ({
        about: `${count(index)} others before it`,
        // Ties at every usual page size, in an order that is neither that of the ids nor that of creation.
        members: {
          createdAt: 1_700_000_000_000 - Math.floor(index / 13),
          parentSession: 'parent',
          origin: 'subagent',
          delegationDepth: 1,
        },
        ...(index > 100 && UNPROMISED),
      })),
  },
  projects: {
    rules: ['REV-2'],
    hint: 'List the sessions of every cwd, and look for an id in all of them.',
    plans: (_, { exhaustive }) =>
      range(exhaustive ? 1050 : 105).map((index) => ({
        about: `${count(index)} other projects`,
        members: { cwd: `/srv/${index}` },
      })),
  },
  'open-writers': {
    rules: ['HND-13', 'HND-9'],
    needs: ['alone', 'one-encoding'],
    together: true,
    hint: EVICTION,
    plans: manyOpen,
  },
  'live-sessions': {
    rules: ['LIV-2'],
    needs: ['live', 'alone', 'one-encoding'],
    together: true,
    live: true,
    hint: EVICTION,
    plans: manyOpen,
  },
  'bytes-in-value': {
    rules: ['HND-13'],
    needs: [],
    hint: SIZES,
    // The last is past 16 MiB even when it is compressed.
    plans: ({ turn, messagesAfter }, context) =>
      sizes(context, [0.1, 2.1, 22], [70]).map((size) => ({
        about: `a message of ${size} MiB`,
        batches: [turn(1), messagesAfter(turn(1), noise(Math.round(size * MIB)))],
        promised: size < 1 ? 2 : 1,
      })),
  },
  'bytes-in-log': {
    rules: ['HND-13'],
    hint: SIZES,
    plans({ turnAfter }, { exhaustive }) {
      // Each value fits a 64 KiB column, and each batch is past 16 MiB.
      const text = noise(60_000)
      const events = turnAfter([], ...range(exhaustive ? 4600 : 590).map((index) => foreignEvent({ index, text })))
      const batches = [events.slice(0, 10), ...inBatches(events.slice(10), 291)]
      return [
        { about: `${Math.floor((events.length * text.length) / MIB)} MiB in batches of 16 MiB`, batches, promised: 1 },
      ]
    },
  },
  'multi-byte-text': {
    rules: ['HND-13'],
    needs: [],
    hint: 'Decode a stream with one decoder, not chunk by chunk, and count bytes and characters apart.',
    plans: (samples, context) => [
      ...sizes(context, [0.25, 7.5], [30]).map((size) =>
        afterOneTurn(samples, `${size} MiB of multi-byte text`, foreignEvent({ text: multiByte(size * MIB) })),
      ),
      // Fewer characters than a 64 KiB column has bytes.
      afterOneTurn(
        samples,
        'many multi-byte events',
        ...range(40).map((index) => foreignEvent({ text: multiByte(index * 2003) })),
      ),
      { about: 'a long multi-byte header', members: { agentPreset: multiByte(200_000) }, ...UNPROMISED },
    ],
  },
  nesting: {
    rules: ['HND-13'],
    hint: 'Parsers and JSON columns have a depth limit. Store the text, or reject the write.',
    plans: (samples, context) =>
      sizes(context, [40, 70, 140, 600, 1100], [2100]).flatMap((depth) =>
        Object.entries({ lists: (value: unknown) => [value], objects: (value: unknown) => ({ value }) }).map(
          ([kind, wrap]) =>
            afterOneTurn(
              samples,
              `${count(depth)} nested ${kind}`,
              foreignEvent({ nested: range(depth).reduce<unknown>(wrap, 'core') }),
            ),
        ),
      ),
  },
  width: {
    rules: ['HND-13'],
    hint: SIZES,
    plans: (samples, context) =>
      sizes(context, [300, 66_000], [300_000]).flatMap((size) => [
        afterOneTurn(samples, `a list of ${count(size)} items`, foreignEvent({ list: range(size) })),
        afterOneTurn(
          samples,
          `an object of ${count(size)} members`,
          foreignEvent(Object.fromEntries(range(size).map((index) => [`k${index}`, index]))),
        ),
        afterOneTurn(samples, `a key of ${count(size)} characters`, foreignEvent({ [noise(size)]: 1 })),
        afterOneTurn(samples, `an event type of ${count(size)} characters`, {
          ...foreignEvent({}),
          type: `Plugin/会 ${noise(size)}`,
        }),
      ]),
  },
  'id-length': {
    rules: ['API-7'],
    hint: 'Key a session by its whole id, or reject the id. An index on a prefix is not unique.',
    plans: ({ turns }, context) =>
      sizes(context, [70, 200, 300, 1100, 5000], [70_000]).flatMap((length) =>
        [1, 2].map((last) => ({
          about: `an id of ${count(length)} characters`,
          members: { id: noise(length - 1).toLowerCase() + last },
          batches: [turns(last)],
          isBeyondDsh: length > 240,
          ...UNPROMISED,
        })),
      ),
  },
  'confusable-ids': {
    rules: ['API-7'],
    hint: `${VERBATIM} A scan by prefix must end at a separator that no id contains.`,
    plans: ({ turnAfter }) =>
      CONFUSABLE_IDS.map((id) => ({
        about: `the id ${show(id)}`,
        members: { id },
        batches: [turnAfter([], foreignEvent({ id }))],
      })),
  },
  'header-length': {
    rules: ['REV-2'],
    needs: [],
    hint: `${SIZES} Read a header to its end, however long it is.`,
    plans: (_, context) =>
      sizes(context, [300, 5000, 70_000], [2 * MIB]).flatMap((length) =>
        inEachMember(`${count(length)} characters`, noise(length)),
      ),
  },
  'header-values': {
    rules: ['REV-2'],
    hint: `${VERBATIM} Empty text and 0 are not the same as an absent member.`,
    plans: () => [
      ...inEachMember('empty text', ''),
      ...[...LOOKALIKES, 'a\r\nb\u2028', '\ufeff会🙂e\u0301', `'"\\%_$1?`, 'A//b/./'].map((text) => ({
        about: `${show(text)} in its header`,
        members: { cwd: `/${text}`, parentSession: text, agentPreset: text },
      })),
      ...[300, 70_000, 2 ** 32 + 1, Number.MAX_SAFE_INTEGER].map((delegationDepth) => ({
        about: `a delegationDepth of ${delegationDepth}`,
        members: { delegationDepth },
        ...UNPROMISED,
      })),
    ],
  },
  'event-values': {
    rules: ['HND-13'],
    hint: VERBATIM,
    plans(samples) {
      const numbers = [0, -1, 0.1, 2 ** 24 + 1, 2 ** 31, 2 ** 53 - 1, 1e21, 5e-324]
      const tagged = [
        { $date: 1 },
        { $oid: '0'.repeat(24) },
        { $ref: '#' },
        { type: 'Buffer', data: [1] },
        { 0: 'a', length: 1 },
      ]
      const values = [...LOOKALIKES, '', ...numbers, true, false, null, [], {}, [1, '1', 1.5, null], ...tagged]
      return [
        {
          ...afterOneTurn(
            samples,
            'values that look like another type',
            ...values.map((value) => foreignEvent({ value })),
          ),
          promised: 2,
        },
        ...values.map((value) =>
          afterOneTurn(samples, `${show(value)} as the whole data of an event`, foreignEvent(value)),
        ),
      ]
    },
  },
  times: {
    rules: ['HND-13', 'REV-2'],
    travels: true,
    hint: 'Keep `time` and `createdAt` as the 64-bit integers that were given: not as a float, in seconds, or in local time.',
    plans() {
      const extremes = [
        0,
        1,
        2 ** 24 + 1,
        2 ** 32 + 1,
        1_700_000_000_999,
        2 ** 31 * 1000 + 1,
        Date.UTC(10_000, 0) + 1,
        8.64e15 + 1,
      ]
      const at = (times: number[]): SessionEvent[][] =>
        inBatches(
          numbered(times.map(() => foreignEvent({}))).map((event) => ({ ...event, time: times[event.seq]! })),
          2500,
        )
      return [
        { about: 'an event in each hour of a year', batches: at(everyHour()) },
        { about: 'events at very early and very late times', batches: at(extremes.toReversed()) },
        { about: 'an event from before 1970', batches: at([-1]), ...UNPROMISED },
        ...[...extremes, ...aroundClockChanges()].map((createdAt) => ({
          about: `a createdAt of ${createdAt}`,
          members: { createdAt },
        })),
      ]
    },
  },
  'equal-events': { rules: ['HND-13'], hint: REPEATS, plans: repeats },
  'equal-live-events': { rules: ['LIV-2'], needs: ['live', 'one-encoding'], live: true, hint: REPEATS, plans: repeats },
}
