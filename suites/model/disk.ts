// The disk below a provider that uses `node:fs`. It can fail calls, and keep their answers waiting.
//
// An outage never fails a truncation or a removal. A provider can then always undo a write that it has begun, which is
// as much as the rules ask of it.

import { sep } from 'node:path'
import { type HeldCall, setInterceptor } from '../../src/harness/faults/interpose.ts'
import type { IoStep } from '../../src/harness/faults/step.ts'
import { failing, failingMidway } from '../../src/harness/faults/traps.ts'
import { Watch } from '../../src/harness/faults/watch.ts'
import { Syncs } from './syncs.ts'

export const OUTAGES = ['refuses', 'writes-half', 'cannot-sync'] as const

export type DiskFault =
  | { kind: (typeof OUTAGES)[number]; directory: string }
  /** One step of any kind fails, after this many more. A write first stores half of its data. */
  | { kind: 'one-step'; after: number }

/** Turns of the event loop without any I/O, after which a call must be waiting for one that is held. */
const IDLE_TURNS = 3

export class ModelDisk {
  fault: DiskFault | undefined
  /** Where a `one-step` fault has come to pass. */
  failedStep: IoStep | undefined
  readonly syncs = new Syncs()
  /** Written to and not yet synced. The sync of a rollback follows no write, and goes through. */
  private readonly dirty = new Set<string>()
  private readonly doomed = new WeakSet<IoStep>()
  /** The calls under way, each with what its answer must wait for. */
  private readonly underWay = new Set<{ held?: Promise<void> }>()
  private readonly onAnswer: (() => void)[] = []

  /** Watches until `stop`. Only in DSH's layout is it known which bytes and names a flush must have synced. */
  constructor(root: string, followsSyncs: boolean) {
    const traps = [
      ...(followsSyncs ? this.syncs.traps : []),
      failing((step) => this.doomed.has(step) && !this.halves(step), 'EIO'),
      failingMidway((step) => this.doomed.has(step) && this.halves(step)),
    ]
    const watch = new Watch(
      root,
      traps.map((trap) => ({ ...trap, always: true })),
    )
    setInterceptor({ wanted: (step) => watch.wanted(step), intercept: (call) => this.intercept(call, watch) })
  }

  stop(): void {
    setInterceptor(undefined)
  }

  /** Keeps the answers of the calls under way from their callers, for as long as anything else goes on. */
  holdAnswers(): void {
    const held = new Promise<void>((release) => {
      let idleTurns = 0
      const look = (): void => {
        const isBusy = [...this.underWay].some((call) => !call.held)
        idleTurns = isBusy ? 0 : idleTurns + 1
        if (isBusy) this.onAnswer.push(look)
        else if (idleTurns < IDLE_TURNS) setImmediate(look)
        else release()
      }
      setImmediate(look)
    })
    for (const call of this.underWay) call.held ??= held
  }

  private intercept(call: HeldCall, watch: Watch): unknown {
    const { step } = call
    if (this.fault && this.strikes(this.fault, step)) this.doomed.add(step)
    if (step.operation === 'write') this.dirty.add(step.path)
    if (step.operation === 'sync') this.dirty.delete(step.path)
    if (step.operation === 'sync' && this.doomed.has(step)) this.syncs.failed(step)
    const answer = watch.intercept(call)
    if (!(answer instanceof Promise)) return answer
    const entry: { held?: Promise<void> } = {}
    this.underWay.add(entry)
    return answer.finally(() => {
      this.underWay.delete(entry)
      for (const look of this.onAnswer.splice(0)) setImmediate(look)
      return entry.held
    })
  }

  private strikes(fault: DiskFault, step: IoStep): boolean {
    const { operation, creates, path } = step
    if (fault.kind === 'one-step') return fault.after-- === 0 && Boolean((this.failedStep = step))
    if (!(path + sep).startsWith(fault.directory + sep)) return false
    if (fault.kind === 'cannot-sync') return operation === 'sync' && this.dirty.has(path)
    return operation === 'write' || (creates && fault.kind === 'refuses')
  }

  private halves({ operation }: IoStep): boolean {
    return operation === 'write' && this.fault?.kind !== 'refuses'
  }
}
