// Step exploration over any way of seeing a provider's steps: calls to `node:fs`, round trips, or system calls.

import type { LiveSession } from '../../../src/contract/adapter.ts'
import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import type { Step } from '../../../src/harness/faults/step.ts'
import type { Watched } from '../../../src/harness/faults/watch.ts'
import { StepNotTaken, tryEachStep } from './trials.ts'
import { prepareWorkload, type Workload } from './workloads.ts'

/** How steps are seen, and which faults can be injected at them. */
export interface Medium<Taken extends Step = Step, Fault = unknown> {
  /** An instance on the context's storage. Its `watch` injects the `planned` fault, and only records without one. */
  start(context: CheckContext, planned?: { step: Taken; fault: Fault }): Promise<WatchedInstance<Taken>>
  /** `steps` are all those of the undisturbed run. */
  faultsAt(step: Taken, context: CheckContext, steps: readonly Taken[]): readonly Fault[]
}

export interface WatchedInstance<Taken extends Step = Step> {
  provider: SessionPersistence
  /** Starts a live session beside it. The adapter must have `live`. */
  live(this: void, id: string): Promise<LiveSession> | LiveSession
  /** Call it once. It resolves however `action` settles, and the step at which a fault fired has `fault`. */
  watch<T>(this: void, action: () => Promise<T>): Promise<Watched<T, Taken>>
  /** Ends the instance, ignoring failures. Gives for how many milliseconds its claims may outlast it. */
  end(this: void): Promise<number>
  /** Whether the fault has fallen anywhere but on a step that was watched. No failure then counts. */
  strayed?(): boolean
}

/**
 * Runs `trial` on the workload's storage once to learn its steps, and again for each fault at each of them. A rerun
 * whose fault does not fire ends in `watch`.
 */
export async function exploreIn<Taken extends Step, Fault>(
  medium: Medium<Taken, Fault>,
  context: CheckContext,
  workload: Workload,
  trial: (context: CheckContext, instance: WatchedInstance<Taken>) => Promise<void>,
): Promise<void> {
  const run = async (
    fresh: CheckContext,
    seen: (watched: { steps: Taken[] }) => unknown,
    planned?: { step: Taken; fault: Fault },
  ): Promise<void> => {
    await prepareWorkload(fresh, workload)
    const instance = await medium.start(fresh, planned)
    await trial(fresh, {
      ...instance,
      async watch(action) {
        const watched = await instance.watch(action)
        fresh.showSteps(watched.steps)
        // Without a fault, a refusal is no answer that the trial may accept.
        if (!planned) await watched.outcome
        seen(watched)
        return watched
      },
    }).catch((error: unknown) => {
      throw instance.strayed?.() ? new StepNotTaken() : error
    })
  }

  let steps: Taken[] = []
  await context.withFreshStorage((fresh) => run(fresh, (watched) => (steps = [...watched.steps])))
  await tryEachStep(
    context,
    steps,
    (step) => medium.faultsAt(step, context, steps),
    (fresh, step, fault, requireFault) => run(fresh, requireFault, { step, fault }),
  )
}
