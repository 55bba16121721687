// The disk below a provider that uses `node:fs`: which bytes of each file are synced, and which calls fail for now.
//
// An outage never fails a truncation or a removal. A provider can then always undo a write that it has begun, which is
// as much as the rules ask of it.

import { fstatSync, readFileSync, type Stats, statSync } from 'node:fs'
import { sep } from 'node:path'
import { setInterceptor } from '../../src/harness/faults/interpose.ts'
import type { IoStep } from '../../src/harness/faults/step.ts'
import { failing, failingMidway, type Trap } from '../../src/harness/faults/traps.ts'
import { Watch } from '../../src/harness/faults/watch.ts'

export const OUTAGES = ['refuses', 'writes-half', 'cannot-sync'] as const

export type DiskFault =
  | { kind: (typeof OUTAGES)[number]; directory: string }
  /** One step of any kind fails, after this many more. A write first stores half of its data. */
  | { kind: 'one-step'; after: number }

export class Disk {
  fault: DiskFault | undefined
  /** Whether a `one-step` fault has come to pass. */
  hasFailedOnce = false
  /** By inode, for the files that were seen being written. */
  private readonly syncedBytes = new Map<number, number>()
  private readonly syncing = new WeakMap<IoStep, Stats>()
  /** Written to since a sync last failed, so that the sync of a rollback goes through. */
  private readonly dirty = new Set<string>()
  private readonly doomed = new WeakSet<IoStep>()

  /** Watches until `stop`. */
  constructor(root: string) {
    const isWrite = ({ operation }: IoStep): boolean => operation === 'write'
    const isSync = ({ operation }: IoStep): boolean => operation === 'sync'
    const traps: Trap[] = [
      {
        at: (step) => this.decide(step) || isWrite(step),
        when: 'before',
        spring: (step) => isWrite(step) && this.beforeWrite(step),
      },
      failing((step) => this.doomed.has(step) && !this.halves(step), 'EIO'),
      failingMidway((step) => this.doomed.has(step) && this.halves(step)),
      { at: isSync, when: 'before', spring: (step) => this.syncing.set(step, statOf(step)) },
      { at: isSync, when: 'after', spring: (step) => this.afterSync(step) },
    ]
    setInterceptor(
      new Watch(
        root,
        traps.map((trap) => ({ ...trap, always: true })),
      ),
    )
  }

  stop(): void {
    setInterceptor(undefined)
  }

  /** As much of a file as a power cut would leave. */
  syncedPart(path: string): Buffer {
    return readFileSync(path).subarray(0, this.syncedBytes.get(statSync(path).ino))
  }

  /** Takes the whole file as synced. */
  trust(path: string): void {
    this.syncedBytes.delete(statSync(path, { throwIfNoEntry: false })?.ino ?? -1)
  }

  private decide(step: IoStep): boolean {
    const { fault } = this
    if (!fault || !this.strikes(fault, step)) return false
    this.doomed.add(step)
    return true
  }

  private strikes(fault: DiskFault, { operation, creates, path }: IoStep): boolean {
    if (fault.kind === 'one-step') return fault.after-- === 0 && (this.hasFailedOnce = true)
    if (!(path + sep).startsWith(fault.directory + sep)) return false
    if (fault.kind === 'cannot-sync') return operation === 'sync' && this.dirty.delete(path)
    return operation === 'write' || (creates && fault.kind === 'refuses')
  }

  private halves({ operation }: IoStep): boolean {
    return operation === 'write' && this.fault?.kind !== 'refuses'
  }

  private beforeWrite(step: IoStep): void {
    const { ino, size } = statOf(step)
    this.syncedBytes.set(ino, Math.min(this.syncedBytes.get(ino) ?? size, size))
    this.dirty.add(step.path)
  }

  /** Only what was written before the sync began is covered by it. */
  private afterSync(step: IoStep): void {
    const { ino, size } = this.syncing.get(step)!
    this.syncedBytes.set(ino, Math.max(this.syncedBytes.get(ino) ?? 0, size))
    this.dirty.delete(step.path)
  }
}

function statOf({ descriptor, path }: IoStep): Stats {
  return descriptor === undefined ? statSync(path) : fstatSync(descriptor)
}
