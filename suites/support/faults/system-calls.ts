// System calls as a medium: strace makes one of them fail, or holds the provider after it until it is killed.
//
// strace takes its fault when it starts, so each trial has a process of its own. It finds the call by counting, so the
// trace is asked afterwards where the fault fell. A trial in which it fell elsewhere counts for nothing.

import { statSync } from 'node:fs'
import { join } from 'node:path'
import { groupBy } from '../../../src/base/collections.ts'
import { slashPath } from '../../../src/base/paths.ts'
import type { CheckContext, TracedProcess } from '../../../src/harness/context.ts'
import { rawPath } from '../../../src/harness/faults/crash/names.ts'
import { type Disk, diskAt, syncedDisk } from '../../../src/harness/faults/crash/states.ts'
import { repeatablePath } from '../../../src/harness/faults/repeatable.ts'
import { reportedSteps, type Step } from '../../../src/harness/faults/step.ts'
import { fileOf, type SystemCall } from '../../../src/harness/faults/trace/calls.ts'
import { Unmodelled } from '../../../src/harness/faults/trace/shadow.ts'
import type { SystemStep } from '../../../src/harness/faults/trace/steps.ts'
import type { Injection } from '../../../src/harness/faults/trace/strace.ts'
import { isAnswer, type Trace } from '../../../src/harness/faults/trace/tracee.ts'
import { skip } from '../../../src/report/skip.ts'
import { rejectionOf } from '../expect.ts'
import { RETRIED_SYNC } from '../hints.ts'
import type { Medium, WatchedInstance } from './medium.ts'
import { mattersToDisk, replayed } from './power-cuts.ts'
import { claimMsOf, mountTraced, recurs, replaceDisk, tracedRoot, translator, undisturbed } from './tracing.ts'
import { StepNotTaken } from './trials.ts'

type Fault = Injection['fault']

/** How to find a step of the rehearsal again. */
interface Plan {
  rehearsal: CheckContext
  /** The steps before it, as a report shows them. */
  led: Step[]
  call: string
  /** From the root. */
  path: string
  /** Its place among its thread's calls of that name: those on its path, or all. Each only where it may be used. */
  occurrences: { onPath?: number; inAll?: number }
  faults: Fault[]
}

interface TracedStep extends Step {
  plan?: Plan
}

export const systemCalls: Medium<TracedStep, Fault> = {
  start: (context, planned) => (planned ? disturbed(context, planned.step.plan!, planned.fault) : rehearsed(context)),
  faultsAt: ({ plan }) => plan!.faults,
}

function instanceOf(context: CheckContext, process: TracedProcess): Omit<WatchedInstance, 'watch'> {
  return { provider: process, live: (id) => process.live(id), end: () => process.kill().then(() => claimMsOf(context)) }
}

async function rehearsed(context: CheckContext): Promise<WatchedInstance<TracedStep>> {
  const process = await undisturbed(mountTraced(context, { counted: true }))
  return {
    ...instanceOf(context, process),
    async watch(action) {
      const since = process.tracee.position
      const outcome = action()
      await undisturbed(outcome)
      const trace = process.tracee.trace(tracedRoot(context))
      const steps = planSteps(context, trace, since)
      if (steps.length === 0 && trace.steps.length > 0) {
        skip('not-applicable', 'The provider answers from memory here, so no step can fail.')
      }
      return { outcome, steps }
    },
  }
}

/** Of an action that writes, the changes and syncs. Of one that only looks, every step. */
function planSteps(context: CheckContext, trace: Trace, since: number): TracedStep[] {
  const root = tracedRoot(context)
  const taken = trace.steps.filter(({ call, error }) => call.began >= since && !error)
  const writes = taken.some(({ operation }) => operation === 'write' || operation === 'sync')
  const steps = writes ? taken.filter(mattersToDisk) : taken
  const kindOf = ({ call, path }: SystemStep) => `${call.name} ${path}`
  const kinds = groupBy(steps, kindOf)
  const shown = reportedSteps(root, steps)

  return steps.map((step, index) => {
    const { operation, path, call, creates } = step
    const repeats = kinds.get(kindOf(step))!
    const [isFirst, isLast] = [0, -1].map((at) => context.exhaustive || step === repeats.at(at))
    const error = operation === 'write' || creates ? 'ENOSPC' : 'EIO'
    // Each trial costs a process. What a kill after any other step leaves is among the crash states.
    const faults: Fault[] = writes && isFirst ? [error, 'hold'] : isLast ? [error] : []
    const place = { call: call.name, path: slashPath(root, path), occurrences: occurrencesOf(step, trace) }
    return { operation, path, plan: { rehearsal: context, led: shown.slice(0, index), ...place, faults } }
  })
}

function occurrencesOf({ call, path, operation }: SystemStep, { calls, steps }: Trace): Plan['occurrences'] {
  const among = (others: SystemCall[]) =>
    others.filter(({ thread, name, began }) => thread === call.thread && name === call.name && began <= call.began)
      .length
  const onPath = steps.flatMap((other) => ([other.path, other.from].includes(path) ? [other.call] : []))
  // How often an event loop wakes itself with a write differs from run to run. And each thread has the same count,
  // so it could fall on an answer that another one sends.
  const isIrregular =
    among(calls.filter(({ args }) => fileOf(args[0])?.includes('eventfd'))) > 0 ||
    calls.some((other) => other.name === call.name && other.thread !== call.thread && isAnswer(other))
  return {
    // What a failed sync loses shows only in the whole trace.
    onPath: operation === 'sync' ? undefined : among(onPath),
    // A miscount could hit the loading of a module, and leave the provider waiting for it.
    inAll: isIrregular || ['open', 'read', 'stat', 'list'].includes(operation) ? undefined : among(calls),
  }
}

/** By its path if that can be known beforehand, and be put on a command line. */
function aim(context: CheckContext, plan: Plan, { tree }: Disk): Omit<Injection, 'fault'> | undefined {
  const { call, occurrences } = plan
  const masked = (path: string) => path.split('/').map(repeatablePath).join('/')
  const wanted = translator(plan.rehearsal, context)(plan.path)
  const isKnown = tree.has(wanted) || recurs(context, wanted) || masked(wanted) === wanted
  const path = isKnown ? wanted : [...tree.keys()].find((other) => masked(other) === masked(wanted))
  if (occurrences.onPath && path !== undefined && rawPath(path) === path) {
    return { call, occurrence: occurrences.onPath, path: join(tracedRoot(context), path) }
  }
  return occurrences.inAll ? { call, occurrence: occurrences.inAll } : undefined
}

async function disturbed(context: CheckContext, plan: Plan, fault: Fault): Promise<WatchedInstance<TracedStep>> {
  const root = tracedRoot(context)
  const initial = diskAt(root)
  const aimed = aim(context, plan, initial)
  const mounting = aimed && mountTraced(context, { counted: true, injection: { ...aimed, fault } })
  const process = await mounting?.catch(() => undefined)
  if (!process) throw new StepNotTaken()

  const instance = instanceOf(context, process)
  let since = Infinity
  let unsynced: Step | undefined
  const landed = () => {
    const { calls, steps } = process.tracee.trace(root)
    const injected = calls.filter(({ name, injected }) => injected && name === plan.call)
    const hits = steps.filter(({ call }) => injected.includes(call) && call.began >= since)
    const next = steps
      .slice(steps.indexOf(hits[0]!) + 1)
      .find((step) => step.path === hits[0]?.path && mattersToDisk(step))
    return { hit: hits[0], next, hasStrayed: hits.length < injected.length }
  }
  return {
    ...instance,
    strayed: () => landed().hasStrayed,
    async watch(action) {
      since = process.tracee.position
      const outcome = action()
      const refused = await rejectionOf(outcome)
      const { hit, next, hasStrayed } = landed()
      if (!hit || hasStrayed) throw new StepNotTaken()
      const { operation, path } = hit
      const struck = { operation, path, fault: fault === 'hold' ? 'SIGKILL after it' : fault }
      // SQLite and others allow for file systems that refuse to sync a directory.
      const isOfDirectory = statSync(rawPath(path), { throwIfNoEntry: false })?.isDirectory()
      if (!refused && operation === 'sync' && fault !== 'hold' && !isOfDirectory) unsynced = struck
      if (unsynced && next?.operation === 'sync') context.warn(...RETRIED_SYNC)
      return { outcome, steps: [...plan.led, struck] }
    },
    async end() {
      const claimMs = await instance.end()
      // Only a power cut shows what a provider has lost by going on after a failed sync.
      if (unsynced && cutPower(context, process, initial, since)) unsynced.fault += ', and a power cut in the end'
      return claimMs
    },
  }
}

function cutPower(context: CheckContext, { tracee }: TracedProcess, initial: Disk, since: number): boolean {
  const root = tracedRoot(context)
  const moments = replayed(context, {
    initial,
    steps: tracee.trace(root).steps,
    promises: [{ at: since, promised: 0 }],
  })
  if (moments instanceof Unmodelled) return false
  replaceDisk(context, syncedDisk(moments.at(-1)!))
  return true
}
