// Step exploration in DSH's layout: record an action's calls to `node:fs`, then rerun it with a trap at each.

import { existsSync, readdirSync } from 'node:fs'
import { basename } from 'node:path'
import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { addresser, type StepAddress, stepAt } from '../../../src/harness/faults/address.ts'
import type { IoStep, StepPattern } from '../../../src/harness/faults/step.ts'
import type { Trap } from '../../../src/harness/faults/traps.ts'
import type { Watched } from '../../../src/harness/faults/watch.ts'
import { skip } from '../../../src/report/skip.ts'
import { logPath } from '../planting.ts'
import { ID } from '../released-logs.ts'
import { tryEachStep } from './trials.ts'
import { acquire, commit, mountWorkload, perform, type Publication, type Workload } from './workloads.ts'

/** A step of the undisturbed run. */
export interface Rehearsed extends IoStep {
  address: StepAddress
  /** Its place relative to the step that gives the current generation its name. */
  phase: 'before-naming' | 'naming' | 'after-naming'
}

export function rehearse(
  context: CheckContext,
  workload: Workload,
  act: (provider: SessionPersistence) => Promise<unknown>,
): Promise<Rehearsed[]> {
  return record(context, workload, async (provider) => () => act(provider))
}

/** The whole workload, from its create or open on. */
export async function rehearseWrite(context: CheckContext, workload: Workload): Promise<Rehearsed[]> {
  return requireWriting(await rehearse(context, workload, (provider) => perform(provider, workload)))
}

/** Only the append and the flush. */
export async function rehearseCommit(context: CheckContext, workload: Workload): Promise<Rehearsed[]> {
  const steps = await record(context, workload, async (provider) => {
    const { handle, held } = await acquire(provider, workload)
    return () => commit(handle, workload.script.slice(held, workload.written))
  })
  return requireWriting(steps)
}

export async function rehearsePublication(context: CheckContext, workload: Publication): Promise<Rehearsed[]> {
  return requireNaming(await rehearse(context, workload, (provider) => provider.open(ID, 'write')))
}

/** `prepare` is not watched; the action that it gives is. */
function record(
  context: CheckContext,
  workload: Workload,
  prepare: (provider: SessionPersistence) => Promise<() => Promise<unknown>>,
): Promise<Rehearsed[]> {
  return context.withFreshStorage(async (fresh) => {
    const action = await prepare(await mountWorkload(fresh, workload))
    const target = logPath(fresh)
    const existed = existsSync(target)
    const { outcome, steps } = await fresh.watch(action)
    await outcome
    const lasting = readdirSync(fresh.root, { recursive: true, encoding: 'utf8' }).map((path) => basename(path))
    const addressOf = addresser(fresh.root, lasting)
    const naming = existed ? -1 : steps.findIndex((step) => step.creates && step.path === target && !step.error)
    return steps.map((step, index) => ({
      ...step,
      address: addressOf(step),
      phase: index < naming ? 'before-naming' : index === naming ? 'naming' : 'after-naming',
    }))
  })
}

/** Trying only the lookups of a provider whose writes are native would pass it for nothing. */
function requireWriting(steps: Rehearsed[]): Rehearsed[] {
  if (steps.some(({ operation }) => operation === 'write')) return steps
  return skip('not-observable', 'The step that writes the data is not a call to node:fs that could be seen.')
}

export function requireNaming(steps: Rehearsed[]): Rehearsed[] {
  if (steps.some(({ phase }) => phase === 'naming')) return steps
  return skip('not-observable', 'The step that gives the log its name is not a call to node:fs that could be seen.')
}

interface Rerun<Case> {
  context: CheckContext
  step: Rehearsed
  case: Case
  /** Runs the action with the trap at the step. It does not return if this run never takes that step. */
  disturb: <T>(action: () => Promise<T>, trap: (at: StepPattern) => Trap) => Promise<Watched<T>>
}

/** As `tryEachStep`, with traps at calls to `node:fs`. */
export function explore<Case>(
  context: CheckContext,
  steps: readonly Rehearsed[],
  casesAt: (step: Rehearsed) => readonly Case[],
  attempt: (rerun: Rerun<Case>) => Promise<void>,
): Promise<void> {
  return tryEachStep(context, steps, casesAt, (fresh, step, each, requireFault) =>
    attempt({
      context: fresh,
      step,
      case: each,
      disturb: async (action, trap) =>
        requireFault(await fresh.watch(action, { ...trap(stepAt(fresh.root, step.address)), optional: true })),
    }),
  )
}
