// The trials of a check that goes on after a failure. The first failure is shown, but a baseline pins them all, or a
// greater loss could hide behind it.

import { digestOf } from '../../../src/base/digest.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { type Breach, fail } from '../../../src/harness/failure.ts'
import { repeatableText } from '../../../src/harness/faults/repeatable.ts'
import type { Step } from '../../../src/harness/faults/step.ts'
import { undrawn } from '../../../src/report/baseline/pin.ts'
import { skip } from '../../../src/report/skip.ts'
import { failureOf } from '../expect.ts'

export class Trials {
  private readonly ways = new Set<string>()

  /** Stands for each different way in which a trial failed. */
  get digest(): string {
    return digestOf([...this.ways].toSorted())
  }

  /** An error that is no failure of the check is thrown, unless a failure came before. `kind` tells trials apart. */
  async failureOf(trial: Promise<unknown>, kind = ''): Promise<Breach | undefined> {
    const failure = await failureOf(trial).catch((error: unknown): Breach => {
      if (this.ways.size === 0) throw error
      return { code: 'unexpected-error' }
    })
    if (!failure) return undefined
    const words = [failure.message, failure.expected, failure.observed].map((text = '') =>
      undrawn(repeatableText(text)),
    )
    this.ways.add(JSON.stringify([kind, failure.code, words, failure.digest]))
    return failure
  }
}

/** Ends a trial whose fault did not fall on its step. */
export class StepNotTaken extends Error {}

/** Passes on a watch in which the fault fired. Any other ends the trial, which then counts for nothing. */
type RequireFault = <Seen extends { steps: readonly Step[] }>(watched: Seen) => Seen

/** Gives `attempt` a fresh storage for each case of each step. If no fault fires, the check is not observable. */
export async function tryEachStep<Taken extends Step & { phase?: string }, Case>(
  context: CheckContext,
  steps: readonly Taken[],
  casesAt: (step: Taken) => readonly Case[],
  attempt: (fresh: CheckContext, step: Taken, each: Case, requireFault: RequireFault) => Promise<void>,
): Promise<void> {
  let fired = false
  const requireFault: RequireFault = (watched) => {
    if (!watched.steps.some(({ fault }) => fault)) throw new StepNotTaken()
    fired = true
    context.tried('faults')
    return watched
  }
  const rerun = (step: Taken, each: Case): Promise<void> =>
    context
      .withFreshStorage((fresh) => attempt(fresh, step, each, requireFault))
      .catch((error: unknown) => {
        if (!(error instanceof StepNotTaken)) throw error
      })

  const trials = new Trials()
  let first: { step: Taken; index: number; failure: Breach } | undefined
  for (const step of steps) {
    for (const [index, each] of casesAt(step).entries()) {
      const failure = await trials.failureOf(rerun(step, each), `${step.operation} ${step.phase}`)
      first ??= failure && { step, index, failure }
    }
  }
  if (first) {
    // The report shows the calls and steps that came last. The case is made anew, since it may be used up.
    await Promise.allSettled([rerun(first.step, casesAt(first.step)[first.index]!)])
    fail({ ...first.failure, digest: trials.digest })
  }
  if (!fired) skip('not-observable', 'The provider took no visible step at which to inject the fault.')
}
