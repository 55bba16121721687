// How large, deep and wide a value, a log, an id and a header may be.

import { count } from '../../src/report/reporters/text.ts'
import { foreignEvent } from '../support/stories.ts'
import {
  afterOneTurn,
  type Dimension,
  inBatches,
  inEachMember,
  MIB,
  noise,
  range,
  sizes,
  UNPROMISED,
} from './dimension.ts'

const NEVER_CUT = 'Store each value whole. Where there is a size limit, reject the write; never cut it.'

/** Seven bytes and three code units, so that of any three boundaries of a power of two, one splits a character. */
function multiByte(bytes: number): string {
  return '会🙂'.repeat(Math.ceil(bytes / 7))
}

export const SIZES: Record<string, Dimension> = {
  'bytes-in-value': {
    rules: ['HND-13'],
    needs: [],
    hint: NEVER_CUT,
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
    hint: NEVER_CUT,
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
    hint: 'Look for a limit on the depth of a value. Store it whole, or reject the write.',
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
    hint: NEVER_CUT,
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
    hint: 'Key a session by its whole id, or reject the id. Two long ids may begin alike.',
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
  'header-length': {
    rules: ['REV-2'],
    needs: [],
    hint: `${NEVER_CUT} Read a header to its end, however long it is.`,
    plans: (_, context) =>
      sizes(context, [300, 5000, 70_000], [2 * MIB]).flatMap((length) =>
        inEachMember(`${count(length)} characters`, noise(length)),
      ),
  },
}
