// Values that a store might convert, or take for one another.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { AWKWARD_TEXT, LOOKALIKES } from '../../src/generators/awkward.ts'
import { CONFUSABLE_IDS } from '../support/awkward.ts'
import { show } from '../support/difference.ts'
import type { Samples } from '../support/samples.ts'
import { foreignEvent, numbered } from '../support/stories.ts'
import {
  afterOneTurn,
  type Dimension,
  type Draft,
  feedback,
  inBatches,
  inEachMember,
  known,
  noise,
  UNPROMISED,
} from './dimension.ts'
import { aroundClockChanges, everyHour } from './time-zones.ts'

const VERBATIM = 'Keep each value as it is, also one that looks like a number, a date or another type.'
const REPEATS = 'Equal content does not make two events one. Only the session and the seq name an event.'

function repeats(samples: Samples): Draft[] {
  const [long, other] = ['a', 'b'].map((middle) => noise(40_000) + middle + noise(40_000)) as [string, string]
  const texts = ['same', 'same', 'same', 'same', 'Same', 'same ', long, long, other, long, 'same']
  const events = known(samples, ...texts.map(feedback)).map((event) => ({ ...event, time: 1 }))
  return [1, 2, events.length, events.length].map((size) => ({
    about: `equal events in batches of ${size}`,
    batches: inBatches(events, size),
  }))
}

/** A store often treats long text in another way than short, and that way has mistakes of its own. */
function longTexts(length: number): string[] {
  const bytes = Buffer.from(noise(length)).subarray(0, length - (length % 3) + 1)
  const base64 = bytes.toString('base64')
  const repeated = [...Object.values(AWKWARD_TEXT).filter((text) => text.length < 100), ' \t', '0', '{ "a": 1.0 }\n']
  return [
    ...repeated.map((text) => text.repeat(Math.ceil(length / text.length))),
    ...['\n', '\r\n'].map((end) => base64.replaceAll(/.{76}/g, `$&${end}`)),
    base64,
    `${base64}\n`,
    base64.replaceAll('=', ''),
    bytes.toString('base64url'),
    `data:image/png;base64,${base64}`,
    bytes.toString('hex'),
    bytes.toString('hex').toUpperCase(),
    JSON.stringify({ base64 }, null, 2),
  ]
}

export const VALUES: Record<string, Dimension> = {
  'confusable-ids': {
    rules: ['API-7'],
    hint: `${VERBATIM} Compare whole ids: one may begin with another.`,
    plans: ({ turnAfter }) =>
      CONFUSABLE_IDS.map((id) => ({
        about: `the id ${show(id)}`,
        members: { id },
        batches: [turnAfter([], foreignEvent({ id }))],
      })),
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
  'long-values': {
    rules: ['HND-13'],
    hint: 'A long value may be stored apart, packed or decoded, but it must come back as the very same text.',
    plans: (samples) =>
      [5000, 70_000].map((length) => ({
        ...afterOneTurn(
          samples,
          `texts of ${length} characters that look like other data`,
          ...longTexts(length).map((value) => foreignEvent({ value })),
        ),
        promised: length < 10_000 ? 2 : 1,
      })),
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
