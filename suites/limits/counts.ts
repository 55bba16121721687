// How many events, batches, sessions and writers a store takes.

import type { CheckContext } from '../../src/harness/context.ts'
import { count } from '../../src/report/reporters/text.ts'
import type { Samples } from '../support/samples.ts'
import { emptyTurns, endOfSeed } from '../support/stories.ts'
import {
  type Dimension,
  type Draft,
  feedback,
  inBatches,
  known,
  MIB,
  noise,
  range,
  sizes,
  UNPROMISED,
} from './dimension.ts'

const PAGES =
  'Look for a limit on how many events one write takes or one read gives, and on how large a seq can be and still sort as a number.'
const EVICTION =
  'If only so many handles stay in memory, store the events of one that is dropped, and keep its next seq and its claim.'

function manyOpen({ turn }: Samples, { exhaustive }: CheckContext): Draft[] {
  return range(exhaustive ? 1100 : 270).map((index) => ({
    about: `${count(index)} other writers open`,
    batches: [turn(1), turn(2), turn(3)].slice(0, 2 + (index % 2)),
    ...(index > 3 && UNPROMISED),
  }))
}

export const COUNTS: Record<string, Dimension> = {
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
    hint: 'Look at what grows with each flush: the number of pieces that a log is stored in, and their order.',
    plans({ turns }, { exhaustive }) {
      const batches = inBatches(turns(exhaustive ? 5500 : 550), 1)
      return [{ about: `${count(batches.length)} flushed batches`, batches }]
    },
  },
  reopenings: {
    rules: ['HND-13'],
    reopening: true,
    hint: 'Look at what grows with each write open: anything that is taken or counted, and not given back at the close.',
    plans({ turns }, { exhaustive }) {
      const batches = inBatches(turns(exhaustive ? 1100 : 130), 2)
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
    hint: 'list must give every session, however many there are, also those that have the same createdAt.',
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
}
