// What a power cut would leave of a provider's files: the bytes and the names that a sync has covered.

import { existsSync, fstatSync, readFileSync, type Stats, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { ancestors } from '../../src/base/paths.ts'
import type { IoStep } from '../../src/harness/faults/step.ts'
import type { Trap } from '../../src/harness/faults/traps.ts'

export class Syncs {
  /** A sync failed, and a later one succeeded with nothing written again. Linux may have dropped the data by then. */
  hasTrustedARetry = false
  /** By inode, for the files that were seen being written. */
  private readonly syncedBytes = new Map<number, number>()
  private readonly unsyncedNames = new Set<string>()
  /** What each sync in progress covers: only what was there when it began. */
  private readonly covered = new WeakMap<IoStep, { stats: Stats; names: string[] }>()
  /** Files whose sync has failed since they were last changed. */
  private readonly inDoubt = new Set<string>()

  readonly traps: Trap[] = [
    { at: { operation: ['write', 'truncate'] }, when: 'before', spring: (step) => this.beforeWrite(step) },
    { at: ({ creates }) => creates, when: 'before', spring: (step) => this.beforeNaming(step) },
    { at: { operation: 'sync' }, when: 'before', spring: (step) => this.beforeSync(step) },
    { at: { operation: 'sync' }, when: 'after', spring: (step) => this.afterSync(step) },
  ]

  syncedPart(path: string): Buffer {
    return readFileSync(path).subarray(0, this.syncedBytes.get(statSync(path).ino))
  }

  /** The file, or a directory above it, whose entry no sync has covered. Windows cannot sync a directory. */
  unsyncedName(path: string): string | undefined {
    return process.platform === 'win32' ? undefined : [...ancestors(path)].find((name) => this.unsyncedNames.has(name))
  }

  /** Takes a file and its name as synced. */
  trust(path: string): void {
    this.syncedBytes.delete(statSync(path, { throwIfNoEntry: false })?.ino ?? -1)
    for (const name of ancestors(path)) this.unsyncedNames.delete(name)
  }

  failed({ path }: IoStep): void {
    this.inDoubt.add(path)
  }

  private beforeWrite(step: IoStep): void {
    const { ino, size } = statOf(step)
    this.syncedBytes.set(ino, Math.min(this.syncedBytes.get(ino) ?? size, size))
    this.inDoubt.delete(step.path)
  }

  private beforeNaming({ path }: IoStep): void {
    for (const name of ancestors(path)) {
      if (existsSync(name)) return
      this.unsyncedNames.add(name)
    }
  }

  private beforeSync(step: IoStep): void {
    const names = [...this.unsyncedNames].filter((name) => dirname(name) === step.path && existsSync(name))
    this.covered.set(step, { stats: statOf(step), names })
  }

  private afterSync(step: IoStep): void {
    const { stats, names } = this.covered.get(step)!
    this.syncedBytes.set(stats.ino, Math.max(this.syncedBytes.get(stats.ino) ?? 0, stats.size))
    for (const name of names) this.unsyncedNames.delete(name)
    this.hasTrustedARetry ||= this.inDoubt.has(step.path)
  }
}

function statOf({ descriptor, path }: IoStep): Stats {
  return descriptor === undefined ? statSync(path) : fstatSync(descriptor)
}
