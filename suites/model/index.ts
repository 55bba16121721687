// Seeded random checks. A failure is shrunk, and says how to replay it.

import type { Arbitrary } from 'fast-check'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail, type Breach } from '../../src/harness/failure.ts'
import { show } from '../support/difference.ts'
import { failureOf } from '../support/expect.ts'
import { samplesFor } from '../support/samples.ts'
import { roundTrips } from '../support/sessions.ts'
import { foreignEvent } from '../support/stories.ts'
import { payloads, scripts } from './commands.ts'
import { Machine } from './machine.ts'

/** Shrinking stops after this many tries, and not after a time, so that a replay ends at the same case. */
const MAX_SHRINKS = 300

export const model: Check[] = [
  ...check('model/random-calls', {
    title: 'random calls on several handles and instances give what a model of the contract gives',
    rules: [
      'API-2',
      'API-3',
      'API-4',
      'API-5',
      'API-6',
      'API-7',
      'API-8',
      'API-16',
      'HND-1',
      'HND-5',
      'HND-9',
      'HND-10',
      'HND-11',
      'HND-12',
      'HND-13',
    ],
    async run(context) {
      const samples = await samplesFor(context)
      const arbitrary = scripts(await import('fast-check'), context.exhaustive ? 120 : 60)
      await holdsForAll(context, 'model/random-calls', arbitrary, async (fresh, script) => {
        const machine = new Machine(fresh, samples)
        const failure = await failureOf(machine.run(script))
        return failure && { ...failure, after: machine.calls.join('; ') }
      })
    },
  }),

  ...check('model/random-values', {
    title: 'random JSON values come back unchanged',
    rules: ['HND-13'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      const fc = await import('fast-check')
      const hint = 'Store the text that JSON.stringify gives, and read it with JSON.parse.'
      await holdsForAll(context, 'model/random-values', fc.array(payloads(fc)), async (fresh, values) => {
        const events = turnAfter([], ...values.map((value) => foreignEvent(value)))
        const failure = await failureOf(roundTrips(fresh, events, hint))
        return failure && { ...failure, after: `storing and reading events with the data ${show(values)}` }
      })
    },
  }),
]

/** Each value is tried on a storage of its own. */
async function holdsForAll<T>(
  context: CheckContext,
  id: string,
  arbitrary: Arbitrary<T>,
  attempt: (fresh: CheckContext, value: T) => Promise<Breach | undefined>,
): Promise<void> {
  const fc = await import('fast-check')
  const { seed, exhaustive } = context
  let smallest: Breach | undefined
  let shrinks = 0
  const property = fc.asyncProperty(arbitrary, async (value) => {
    if (smallest && ++shrinks > MAX_SHRINKS) return true
    const failure = await context.withFreshStorage((fresh) => attempt(fresh, value))
    context.tried()
    smallest = failure ?? smallest
    return failure === undefined
  })

  const { failed, errorInstance } = await fc.check(property, { seed, numRuns: exhaustive ? 500 : 25 })

  if (!failed) return
  if (!smallest) throw errorInstance
  const replay = `--only '${id}*' --seed ${seed}${exhaustive ? ' --exhaustive' : ''}`
  fail({ ...smallest, hint: `${smallest.hint} This is the smallest case found; replay it by running with ${replay}.` })
}
