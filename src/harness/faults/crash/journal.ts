// What a provider has done to the disk, and how much of that it has synced.
//
// The model assumes:
// - A file's bytes are durable once a sync of that file has returned; `fdatasync` and `O_SYNC` count.
// - Until then the file may hold any earlier content, or a later one cut short: at any byte where the file grows, and
//   between two sectors of 512 bytes where it is overwritten.
// - A directory entry is durable once a sync of its directory has returned. Syncing a file says nothing of its name.
// - Until then each change of entries may be lost, whatever became of the others. A rename is one change.
// - The root, and all that was in it when the journal began, is durable.
//
// It cannot find what needs garbage or holes in unsynced data, or a disk that lies about a sync. It learns the effect
// of each step by looking at the disk, so it need not know what each call does.

import { closeSync, fstatSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { errnoOf } from '../../../logs/bytes/errors.ts'
import type { IoStep } from '../step.ts'
import type { Trap } from '../traps.ts'
import { pathFromBytes, rawPath } from './names.ts'

export type Inode =
  | { kind: 'directory' }
  | { kind: 'symlink'; target: string }
  | { kind: 'file'; descriptor: number; contents: Buffer[]; synced: number }

/** Without `inode`, the name is removed. */
export interface DirectoryEntry {
  directory: Inode
  name: string
  inode?: Inode
}

/** Entries that change together. */
export interface DirectoryChange {
  entries: DirectoryEntry[]
  durable: boolean
}

/** An instant at which the power may fail. */
export interface Moment<Promised> {
  root: Inode
  changes: DirectoryChange[]
  /** For each file, its durable content and then each later one. */
  contents: Map<Inode, Buffer[]>
  /** How many steps had begun. */
  stepCount: number
  /** What the provider had acknowledged. */
  promised: Promised
}

export class Journal<Promised> {
  /** Each lies just before something became durable, so together they cover every other instant too. */
  readonly moments: Moment<Promised>[] = []
  /** The workload updates it whenever the provider acknowledges more. */
  promised: Promised
  /** Whoever feeds the journal without its traps counts the steps. */
  stepCount = 0
  private readonly path: string
  private readonly root: Inode = { kind: 'directory' }
  private readonly inodes = new Map<bigint, Inode>()
  private readonly listings = new Map<Inode, Map<string, Inode>>()
  private readonly changes: DirectoryChange[] = []
  private readonly syncing = new Map<IoStep, () => void>()
  private readonly visiblyWritten = new Set<Inode | undefined>()

  /** Call `close` when the workload has ended. */
  constructor(root: string, promised: Promised) {
    this.path = root
    this.promised = promised
    this.inodes.set(lstatSync(`${root}/`, { bigint: true }).ino, this.root)
    this.look()
    for (const change of this.changes) change.durable = true
    for (const file of this.files()) file.contents = file.contents.slice(-1)
  }

  /** They only look, and must be set for the whole workload. */
  get traps(): Trap[] {
    const every = { at: () => true, always: true }
    return [
      { ...every, when: 'before', spring: (step) => this.before(step) },
      { ...every, when: 'after', spring: (step) => this.after(step) },
    ]
  }

  /** Whether a file changed without a visible write. Its syncs are then likely to be invisible as well. */
  get missedWrites(): boolean {
    return this.files().some((file) => file.contents.length > 1 && !this.visiblyWritten.has(file))
  }

  close(): void {
    this.look()
    this.keepMoment()
    for (const { descriptor } of this.files()) closeSync(descriptor)
  }

  /** Of the step's file or directory, or else of everything. It covers what is there now, once its result is called. */
  beginSync(step?: IoStep): () => void {
    this.look()
    const synced = step && this.inodeOf(step)
    const covers = (inode: Inode) => !step || inode === synced
    const files = this.files().flatMap((file) => (covers(file) ? [[file, file.contents.length - 1] as const] : []))
    const changes = this.changes.filter(({ entries }) => covers(deciding(entries).directory))
    return () => {
      this.keepMoment()
      for (const [file, latest] of files) file.synced = Math.max(file.synced, latest)
      for (const change of changes) change.durable = true
    }
  }

  private before(step: IoStep): void {
    this.stepCount++
    if (step.operation === 'sync') this.syncing.set(step, this.beginSync(step))
  }

  private after(step: IoStep): void {
    if (step.mutates) {
      this.look()
      if (['write', 'copy', 'truncate'].includes(step.operation)) this.visiblyWritten.add(this.inodeOf(step))
    }
    this.syncing.get(step)?.()
  }

  private keepMoment(): void {
    this.moments.push({
      root: this.root,
      changes: this.changes.map((change) => ({ ...change })),
      contents: new Map(this.files().map((file) => [file, file.contents.slice(file.synced)])),
      stepCount: this.stepCount,
      promised: this.promised,
    })
  }

  /** Records every difference from the last look. */
  look(): void {
    const changed = new Map<Inode, DirectoryEntry[]>()
    const note = (about: Inode, entry: DirectoryEntry) => changed.set(about, [...(changed.get(about) ?? []), entry])
    const visit = (directory: Inode, path: string): void => {
      const was = this.listings.get(directory) ?? new Map<string, Inode>()
      const is = this.list(path)
      this.listings.set(directory, is)
      for (const [name, inode] of was) if (!is.has(name)) note(inode, { directory, name })
      for (const [name, inode] of is) {
        if (was.get(name) !== inode) note(inode, { directory, name, inode })
        if (inode.kind === 'directory') visit(inode, join(path, name))
      }
    }
    visit(this.root, this.path)
    for (const entries of changed.values()) this.changes.push({ entries, durable: false })
    for (const { descriptor, contents } of this.files()) {
      const content = Buffer.alloc(fstatSync(descriptor).size)
      readSync(descriptor, content, { position: 0 })
      if (!content.equals(contents.at(-1)!)) contents.push(content)
    }
  }

  private list(directory: string): Map<string, Inode> {
    const listing = new Map<string, Inode>()
    for (const name of unlessGone(() => readdirSync(rawPath(directory), 'buffer').map(pathFromBytes)) ?? []) {
      const inode = unlessGone(() => this.inodeAt(rawPath(join(directory, name))))
      if (inode) listing.set(name, inode)
    }
    return listing
  }

  /** A socket or a pipe holds nothing that a crash could lose, and is left out. */
  private inodeAt(path: string | Buffer): Inode | undefined {
    const stats = lstatSync(path, { bigint: true })
    if (stats.isSocket() || stats.isFIFO()) return undefined
    const known = this.inodes.get(stats.ino)
    // A file is held open, so its number cannot go to another. That of a directory or link can.
    if (known?.kind === 'file' || (known?.kind === 'directory' && stats.isDirectory())) return known
    if (known?.kind === 'symlink' && stats.isSymbolicLink() && known.target === readlinkSync(path)) return known
    const inode: Inode = stats.isDirectory()
      ? { kind: 'directory' }
      : stats.isSymbolicLink()
        ? { kind: 'symlink', target: readlinkSync(path) }
        : { kind: 'file', descriptor: openSync(path, 'r'), contents: [Buffer.alloc(0)], synced: 0 }
    this.inodes.set(stats.ino, inode)
    return inode
  }

  private inodeOf({ descriptor, path }: IoStep): Inode | undefined {
    const options = { bigint: true } as const
    const stats = unlessGone(() =>
      descriptor === undefined ? lstatSync(path, options) : fstatSync(descriptor, options),
    )
    return stats && this.inodes.get(stats.ino)
  }

  private files() {
    return [...this.inodes.values()].filter((inode) => inode.kind === 'file')
  }
}

/** A rename between directories is durable once the directory of the new name is. */
function deciding(entries: readonly DirectoryEntry[]): DirectoryEntry {
  return entries.find(({ inode }) => inode) ?? entries[0]!
}

/** The provider may have other calls in progress, which remove what is being looked at. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch (error) {
    if (['ENOENT', 'EBADF'].includes(errnoOf(error)!)) return undefined
    throw error
  }
}
