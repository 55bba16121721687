// Records a workload for the crash model, from its calls to `node:fs` or from its system calls.

import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { isWithin, slashPath } from '../../../src/base/paths.ts'
import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { Journal, type Moment } from '../../../src/harness/faults/crash/journal.ts'
import { diskAt } from '../../../src/harness/faults/crash/states.ts'
import type { Step } from '../../../src/harness/faults/step.ts'
import { type Recording, replay } from '../../../src/harness/faults/trace/replay.ts'
import { Unmodelled } from '../../../src/harness/faults/trace/shadow.ts'
import type { SystemStep } from '../../../src/harness/faults/trace/steps.ts'
import { answeredAt } from '../../../src/harness/faults/trace/tracee.ts'
import { skip } from '../../../src/report/skip.ts'
import { rejectionOf } from '../expect.ts'
import { mountTraced, namesOf, tracedRoot, undisturbed } from './tracing.ts'
import { mountWorkload, prepareWorkload, type Workload } from './workloads.ts'

export interface Promising<Promised> {
  workload: Workload
  /** What holds before `act`, which calls `promise` as soon as the provider has acknowledged more. */
  promised: Promised
  act(provider: SessionPersistence, promise: (more: Promised) => void): Promise<void>
}

export interface Recorded<Promised> {
  moments: Moment<Promised>[]
  traced: boolean
  /** How many began between the start of the workload and its last promise. */
  syncs: number
  /** Those that led to a moment. */
  stepsTo(this: void, moment: Moment<Promised>): readonly Step[]
}

export async function recordCalls<Promised>(
  context: CheckContext,
  test: Promising<Promised>,
): Promise<Recorded<Promised>> {
  const root = tracedRoot(context)
  const provider = await mountWorkload(context, test.workload)
  const journal = new Journal(root, test.promised)
  const act = () => test.act(provider, (more) => (journal.promised = more))
  const { outcome, steps } = await context.watch(act, ...journal.traps).finally(() => journal.close())
  await outcome
  if (journal.missedWrites) skip('not-observable', 'The provider writes by other means than node:fs.')
  const syncs = steps.filter(({ operation }) => operation === 'sync').length
  return { moments: journal.moments, traced: false, syncs, stepsTo: ({ stepCount }) => steps.slice(0, stepCount) }
}

/** It goes on to the disposal, at which a store may move or merge its data. Every process is dead afterwards. */
export async function recordSystemCalls<Promised>(
  context: CheckContext,
  test: Promising<Promised>,
): Promise<Recorded<Promised>> {
  const root = tracedRoot(context)
  await prepareWorkload(context, test.workload)
  const initial = diskAt(root)
  const process = await undisturbed(mountTraced(context))
  const heard = [{ at: process.tracee.position, promised: test.promised }]
  await undisturbed(test.act(process, (promised) => heard.push({ at: process.tracee.position, promised })))
  await rejectionOf(process.dispose())
  await process.kill()

  const trace = process.tracee.trace(root)
  const promises = heard.map(({ at, promised }, index) => ({
    at: answeredAt(trace, heard[index - 1]?.at ?? 0, at),
    promised,
  }))
  const moments = replayed(context, { initial, steps: trace.steps, promises })
  if (moments instanceof Unmodelled) skip('not-observable', `The provider ${moments.message}.`)
  if (!trace.steps.some(({ operation }) => operation === 'write')) {
    skip('not-observable', 'The trace shows no write to the storage.')
  }
  const isInWorkload = ({ call }: SystemStep) => call.began > promises[0]!.at && call.began < promises.at(-1)!.at
  return {
    moments,
    traced: true,
    syncs: trace.steps.filter((step) => step.syncs && isInWorkload(step)).length,
    stepsTo: ({ stepCount }) => trace.steps.slice(0, stepCount).filter(mattersToDisk),
  }
}

export function mattersToDisk({ operation, mutates, creates, error }: SystemStep): boolean {
  return !error && (operation === 'open' ? creates : mutates || operation === 'sync')
}

/** A directory is like the root if the provider makes it as it is mounted, or if the adapter has named it. */
export function replayed<Promised>(
  context: CheckContext,
  recording: Omit<Recording<Promised>, 'root' | 'given'>,
): Moment<Promised>[] | Unmodelled {
  const root = tracedRoot(context)
  const named = namesOf(context)
  const given = ({ call, path }: SystemStep) =>
    call.began < recording.promises[0]!.at || named.some((name) => isWithin(name, slashPath(root, path)))
  try {
    return replay({ ...recording, root, given }, mkdtempSync(join(context.scratchDir, 'shadow-')))
  } catch (error) {
    if (error instanceof Unmodelled) return error
    throw error
  }
}
