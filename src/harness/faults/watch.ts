// Records a provider's I/O steps while an action runs, and springs traps at them.

import { type HeldCall, type Interceptor, setInterceptor } from './interpose.ts'
import { speller } from './spelling.ts'
import { matches, type IoStep, type Step } from './step.ts'
import type { Trap } from './traps.ts'

export interface Watched<T, Taken extends Step = IoStep> {
  /** The action's own promise, already settled: await it for the value, or expect its refusal. */
  outcome: Promise<T>
  /** In the order in which they began. */
  steps: Taken[]
}

/** Yields what it must wait for, so that one procedure serves blocking and asynchronous calls alike. */
type Procedure = Generator<unknown, unknown, unknown>

/** Sees the steps on `root`, below it and on its ancestors. One watch is active at a time. */
export class Watch implements Interceptor {
  readonly steps: IoStep[] = []
  private readonly spell: (path: string) => string | undefined
  private readonly traps: readonly Trap[]
  private readonly fired = new Set<Trap>()
  /** `rm` is made of further calls to `node:fs`, which are not the provider's steps. */
  private readonly removing = new Set<string>()
  private springing = 0
  private couldNotWait = false

  constructor(root: string, traps: readonly Trap[]) {
    this.spell = speller(root)
    this.traps = traps
  }

  async during<T>(action: () => Promise<T>): Promise<Watched<T>> {
    setInterceptor(this)
    const outcome = (async () => action())()
    await Promise.allSettled([outcome])
    setInterceptor(undefined)
    return { outcome, steps: this.steps }
  }

  /** Why this watch proves nothing, if that is so. */
  get blindSpot(): string | undefined {
    if (this.steps.length === 0) return 'The provider made no call to node:fs that could be seen.'
    if (this.couldNotWait) return 'The provider calls node:fs synchronously, so it cannot be held at a step.'
    const idle = this.traps.find((trap) => !trap.optional && !this.fired.has(trap))
    return idle && `The provider took no visible step at which to inject the fault (${idle.fault}).`
  }

  wanted(step: IoStep): IoStep | undefined {
    const path = this.springing > 0 ? undefined : this.spell(step.path)
    if (path === undefined) return undefined
    if (this.removing.has(path) && (step.operation === 'stat' || step.operation === 'remove')) return undefined
    return { ...step, path, from: step.from && (this.spell(step.from) ?? step.from) }
  }

  intercept(call: HeldCall): unknown {
    this.steps.push(call.step)
    const procedure = this.take(call)
    return call.step.synchronous ? this.runBlocking(procedure) : runAwaiting(procedure)
  }

  private *take(call: HeldCall): Procedure {
    const { step } = call
    // Each pattern is asked once per step, because some count the steps that they see.
    const due = this.traps.filter((trap) => (trap.always || !this.fired.has(trap)) && matches(trap.at, step))
    const halving = step.operation === 'write' && due.some((trap) => trap.when === 'midway')
    let made = false
    try {
      yield* this.spring(due, 'before', step)
      made = true
      if (step.operation === 'remove') this.removing.add(step.path)
      const result = yield halving ? call.proceedHalfway() : call.proceed()
      if (halving) yield* this.spring(due, 'midway', step)
      yield* this.spring(due, 'after', step)
      return result
    } catch (error) {
      step.error = (error as NodeJS.ErrnoException | undefined)?.code ?? 'error'
      if (!made && step.operation === 'close') yield call.proceed()
      throw error
    } finally {
      if (step.operation === 'remove') this.removing.delete(step.path)
    }
  }

  private *spring(due: readonly Trap[], when: Trap['when'], step: IoStep): Procedure {
    for (const trap of due) {
      if (trap.when !== when || (!trap.always && this.fired.has(trap))) continue
      this.fired.add(trap)
      step.fault = trap.fault ?? step.fault
      this.springing++
      try {
        const sprung = trap.spring(step)
        if (sprung instanceof Promise) yield sprung
      } finally {
        this.springing--
      }
    }
    return undefined
  }

  private runBlocking(procedure: Procedure): unknown {
    let next = procedure.next()
    while (!next.done) {
      if (next.value instanceof Promise) {
        this.couldNotWait = true
        // The check is about to be skipped, so how the trap ends no longer matters.
        next.value.catch(() => {})
      }
      next = procedure.next(next.value)
    }
    return next.value
  }
}

async function runAwaiting(procedure: Procedure): Promise<unknown> {
  let next = procedure.next()
  while (!next.done) {
    next = await Promise.resolve(next.value).then(
      (value) => procedure.next(value),
      (error: unknown) => procedure.throw(error),
    )
  }
  return next.value
}
