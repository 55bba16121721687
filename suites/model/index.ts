// Checks that play scripts against a model of the contract: every pair of overlapping calls, and seeded histories.

import type { Arbitrary } from 'fast-check'
import { DEFAULT_SEED } from '../../src/base/job.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { type Breach, fail } from '../../src/harness/failure.ts'
import { show } from '../support/difference.ts'
import { failureOf } from '../support/expect.ts'
import { migratedVersions } from '../support/history.ts'
import { samplesFor } from '../support/samples.ts'
import { roundTrips } from '../support/sessions.ts'
import { foreignEvent } from '../support/stories.ts'
import { type ModelCommand, payloads, type Script, scripts } from './commands.ts'
import { Narrator } from './narrator.ts'
import { conclude, inWorld, play } from './play.ts'
import { FAILING_NEIGHBOUR, LONG_WRITES, RECOVERIES, TIMERS } from './scenes.ts'
import { HISTORICAL, LIVE_SITUATIONS, SITUATIONS } from './situations.ts'
import { listBesideWriters, readBesideWriter } from './steady.ts'
import { failEachStep, tryPairs } from './sweeps.ts'

/** Shrinking stops after this many tries, and not after a time, so that a replay ends at the same case. */
const MAX_SHRINKS = 300

const HANDLE_RULES =
  'API-2 API-3 API-4 API-5 API-6 API-7 API-8 API-16 HND-1 HND-5 HND-9 HND-10 HND-11 HND-12 HND-13'.split(' ')
const LIVE_RULES = ['LIV-2', 'LIV-3', 'LIV-4', 'MNT-7']

export const model: Check[] = [
  ...check('model/random-calls', {
    title: 'random calls on several sessions, handles and instances give what the rules allow',
    rules: HANDLE_RULES,
    run: (context) => randomScripts(context, 'model/random-calls', false),
  }),

  ...check('model/random-overlaps', {
    title: 'random calls that overlap give what the rules allow',
    rules: HANDLE_RULES,
    needs: ['one-encoding'],
    run: (context) => randomScripts(context, 'model/random-overlaps', true),
  }),

  ...check('model/pairs', {
    title: 'two calls give what the rules allow, whenever the second begins',
    rules: HANDLE_RULES,
    needs: ['one-encoding'],
    variants: SITUATIONS,
    run: tryPairs,
  }),

  ...check('model/live-pairs', {
    title: 'an announced event is stored once, whatever overlaps it or its flush',
    rules: LIVE_RULES,
    needs: ['live', 'one-encoding'],
    variants: LIVE_SITUATIONS,
    run: tryPairs,
  }),

  ...check('model/migrating-pairs', {
    title: 'two calls on an older log give what the rules allow, whenever the second begins',
    rules: ['STO-1', 'API-8', 'CAN-2'],
    needs: ['plant', 'history', 'one-encoding'],
    run: (context) => migratedVersions(context).then(() => tryPairs(context, HISTORICAL)),
  }),

  ...check('model/write-fails-midway', {
    title: 'a long write that fails at any point leaves a valid prefix, and its retry stores nothing twice',
    rules: ['HND-13', 'REP-2'],
    needs: ['failWrites', 'reads-in-outage', 'one-encoding'],
    async run(context) {
      for (const situation of LONG_WRITES) await tryPairs(context, situation)
    },
  }),

  ...check('model/failure-and-recovery', {
    title: 'whatever its past, a session comes through an outage with each event stored once',
    rules: ['HND-13', 'REP-2'],
    needs: ['failWrites', 'reads-in-outage'],
    run: (context) => playEach(context, RECOVERIES),
  }),

  ...check('model/each-step-fails', {
    title:
      'whichever call to node:fs fails, nothing acknowledged is lost, nothing is stored twice, and reads are right',
    rules: ['HND-13', 'REP-2', 'API-6'],
    needs: ['own-layout'],
    run: failEachStep,
  }),

  ...check('model/readers-beside-a-writer', {
    title: 'through many appends, every read gives a prefix of the log that is never shorter than before',
    rules: ['HND-9', 'HND-10', 'API-9'],
    run: readBesideWriter,
  }),

  ...check('model/list-beside-writers', {
    title: 'a listing of many sessions has each of them once, while some are written to and others are made',
    rules: ['REV-2'],
    needs: ['one-encoding'],
    run: listBesideWriters,
  }),

  ...check('model/one-session-fails', {
    title: 'a flush or disposal stores every other session when one cannot be stored',
    rules: ['API-16', 'MNT-7'],
    needs: ['live', 'one-encoding'],
    run: (context) => playEach(context, FAILING_NEIGHBOUR),
  }),

  ...check('model/timers', {
    title: 'announced events are stored with no flush, whatever came before them and whatever follows',
    rules: ['LIV-1'],
    needs: ['live', 'one-encoding'],
    variants: TIMERS,
    run: (context, commands) => playEach(context, [commands]),
  }),

  ...check('model/random-values', {
    title: 'random JSON values come back unchanged',
    rules: ['HND-13'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      const fc = await import('fast-check')
      await holdsForAll(
        context,
        'model/random-values',
        fc.array(payloads(fc)),
        context.exhaustive ? 500 : 25,
        async (values) => {
          const events = turnAfter([], ...values.map((value) => foreignEvent(value)))
          const failure = await context.withFreshStorage((fresh) => failureOf(roundTrips(fresh, events)))
          return failure && { ...failure, after: `storing and reading events with the data ${show(values)}` }
        },
      )
    },
  }),
]

async function randomScripts(context: CheckContext, id: string, isOverlapping: boolean): Promise<void> {
  const { exhaustive } = context
  const arbitrary = scripts(await import('fast-check'), exhaustive ? 150 : 70, isOverlapping)
  await holdsForAll(context, id, arbitrary, exhaustive ? 1000 : 40, await player(context))
}

async function playEach(context: CheckContext, scenes: ModelCommand[][]): Promise<void> {
  const playAlone = await player(context)
  for (const commands of scenes) {
    const breach = await playAlone({ ids: ['s1', 's2', 's3'], commands })
    if (breach) fail(breach)
  }
}

/** Gives what plays a script on a storage of its own. */
async function player(context: CheckContext): Promise<(script: Script) => Promise<Breach | undefined>> {
  const samples = await samplesFor(context)
  return (script) =>
    inWorld(context, samples, new Narrator(samples), (world) =>
      play(world, script).then(() => conclude(world, script.ids)),
    )
}

async function holdsForAll<T>(
  context: CheckContext,
  id: string,
  arbitrary: Arbitrary<T>,
  numRuns: number,
  attempt: (value: T) => Promise<Breach | undefined>,
): Promise<void> {
  const fc = await import('fast-check')
  let smallest: Breach | undefined
  let shrinks = 0
  const property = fc.asyncProperty(arbitrary, async (value) => {
    if (smallest && ++shrinks > MAX_SHRINKS) return true
    const failure = await attempt(value)
    context.tried()
    smallest = failure ?? smallest
    return failure === undefined
  })

  // The default seed comes first, so that a failure which a baseline pins is the same under any seed.
  for (const seed of new Set([DEFAULT_SEED, context.seed])) {
    const { failed, errorInstance } = await fc.check(property, { seed, numRuns })
    if (!failed) continue
    if (!smallest) throw errorInstance
    const replay = `--only '${id}*' --seed ${seed}${context.exhaustive ? ' --exhaustive' : ''}`
    fail({
      ...smallest,
      hint: `${smallest.hint ?? smallest.symptom?.hint} This is the smallest case found; replay it by running with ${replay}.`,
    })
  }
}
