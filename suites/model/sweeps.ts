// Sweeps: each pair of calls in a situation at one offset after another, and a fault at one step after another.

import type { CheckContext } from '../../src/harness/context.ts'
import { type Breach, fail } from '../../src/harness/failure.ts'
import { reportedSteps } from '../../src/harness/faults/step.ts'
import { skip } from '../../src/report/skip.ts'
import { samplesFor } from '../support/samples.ts'
import type { ModelCommand } from './commands.ts'
import { Narrator } from './narrator.ts'
import type { Offset } from './offsets.ts'
import { conclude, inWorld, play } from './play.ts'
import { STEP_WORKLOADS } from './scenes.ts'
import { GOING_ON, pairsIn, type Situation } from './situations.ts'
import type { World } from './world.ts'

/** On a server, a new storage and its connections cost about as much as the trials of one pair. */
const PAIRS_ON_A_SERVER = 8

/** Each series ends as soon as the first call has settled before its offset. */
function series({ exhaustive, adapter }: CheckContext): Offset[][] {
  const upTo = (last: number): number[] => Array.from({ length: last }, (_, index) => index + 1)
  return [
    (exhaustive ? [0, ...upTo(12)] : [0]).map((ticks) => ({ ticks })),
    // DSH's layout takes many steps for each call, and other suites go through them one by one.
    (exhaustive ? upTo(60) : adapter.files ? [1, 2, 4, 7, 12] : upTo(14)).map((waits) => ({ waits, holds: true })),
    exhaustive ? upTo(60).map((waits) => ({ waits })) : [],
  ]
}

export async function tryPairs(context: CheckContext, situation: Situation): Promise<void> {
  const samples = await samplesFor(context)
  const narrator = new Narrator(samples)
  const sweep = async (world: World, first: ModelCommand, second: ModelCommand): Promise<void> => {
    for (const offsets of series(context)) {
      for (const overlap of offsets) {
        if (!(await trial(world, [...situation.setUp, first, { ...second, overlap }, ...GOING_ON]))) break
      }
    }
  }
  const pairs = pairsIn(situation)
  const pairsPerStorage = context.adapter.server && !context.exhaustive ? PAIRS_ON_A_SERVER : 1
  while (pairs.length > 0) {
    const breach = await inWorld(context, samples, narrator, async (world) => {
      for (const pair of pairs.splice(0, pairsPerStorage)) await sweep(world, ...pair)
    })
    if (breach) fail(withPlainIds(breach))
  }
}

export async function failEachStep(context: CheckContext): Promise<void> {
  const samples = await samplesFor(context)
  const narrator = new Narrator(samples)
  let faults = 0
  for (const [setUp, calls] of STEP_WORKLOADS) {
    for (let pick = 0, hasFailed = true; hasFailed && pick < (context.exhaustive ? 1000 : 60); pick++) {
      let steps: ReturnType<typeof reportedSteps> = []
      const breach = await inWorld(context, samples, narrator, async (world) => {
        const ids = ['s1', 's2']
        const { disk, context: fresh } = world
        const commands: ModelCommand[] = [...setUp, { kind: 'fail-step', pick }, ...calls, ...GOING_ON]
        await play(world, { ids, commands }).finally(() => {
          const failed = disk.failedStep ? [{ ...disk.failedStep, fault: 'an I/O error' }] : []
          steps = reportedSteps(fresh.root || fresh.storageDir, failed)
        })
        hasFailed = steps.length > 0
        await conclude(world, ids)
      })
      if (hasFailed) context.tried('faults')
      if (breach) fail({ ...breach, steps })
      faults += Number(hasFailed)
    }
  }
  if (faults === 0) skip('not-applicable', 'the provider makes no call to node:fs')
}

/** The trials of one pair share a storage, which is slow to make, and each has sessions of its own. */
async function trial(world: World, commands: ModelCommand[]): Promise<boolean> {
  const name = `trial-${world.ids.size}`
  const ids = [name, `${name}-second`, `${name}-third`]
  const hasOverlapped = await play(world, { ids, commands })
  await conclude(world, ids)
  world.context.tried()
  return hasOverlapped
}

/** Which trial fails first can depend on timing, and a baseline must recognize the failure all the same. */
function withPlainIds({ after, expected, observed, ...rest }: Breach): Breach {
  const plain = (text: string | undefined): string | undefined => text?.replaceAll(/trial-\d+/g, 's1')
  return { ...rest, after: plain(after), expected: plain(expected), observed: plain(observed) }
}
