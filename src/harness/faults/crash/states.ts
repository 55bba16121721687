// The disks that a power cut could leave. journal.ts lists the model's assumptions.

import { createHash } from 'node:crypto'
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { repeatablePath } from '../repeatable.ts'
import type { DirectoryChange, Inode, Moment } from './journal.ts'

/** With more unsynced changes than this, only each alone and each run to the end is lost, not every combination. */
const MOST_COMBINED_CHANGES = 8

interface CrashState<Promised> {
  disk: Disk
  moment: Moment<Promised>
  /** What did not reach the disk. */
  losses: string[]
}

/** By path from the root, parents first. */
type Tree = Map<string, Inode>

interface Disk {
  tree: Tree
  contents: Map<Inode, Buffer>
}

/**
 * Each distinct disk once, with the latest moment that could leave it, since that one had promised the most.
 * A file is cut at every byte where `cutsEveryByte` says so, and otherwise in the middle of each write.
 */
export function crashStates<Promised>(
  moments: readonly Moment<Promised>[],
  cutsEveryByte: (path: string, entriesLost: boolean) => boolean,
): CrashState<Promised>[] {
  const states = new Map<string, CrashState<Promised>>()
  for (const moment of moments) {
    const whole = treeOf(moment, [])
    for (const lost of losable(moment.changes.filter(({ durable }) => !durable))) {
      const tree = treeOf(moment, lost)
      for (const contents of contentChoices(tree, moment, (path) => cutsEveryByte(path, lost.length > 0))) {
        const losses = lossesOf(whole, tree, contents, moment)
        states.set(fingerprint(tree, contents), { disk: { tree, contents }, moment, losses })
      }
    }
  }
  // The first state to fail is the one reported, so the easiest to understand go first.
  return [...states.values()].sort(
    (a, b) => a.losses.length - b.losses.length || a.moment.stepCount - b.moment.stepCount,
  )
}

/** Hard links and all. */
export function writeToDisk({ tree, contents }: Disk, root: string): void {
  const written = new Map<Inode, string>()
  mkdirSync(root, { recursive: true })
  for (const [name, inode] of tree) {
    const path = join(root, name)
    if (inode.kind === 'directory') mkdirSync(path)
    else if (inode.kind === 'symlink') symlinkSync(inode.target, path)
    else if (written.has(inode)) linkSync(written.get(inode)!, path)
    else writeFileSync(path, contents.get(inode)!)
    written.set(inode, path)
  }
}

function losable(unsynced: readonly DirectoryChange[]): DirectoryChange[][] {
  if (unsynced.length > MOST_COMBINED_CHANGES) {
    return [[], ...unsynced.flatMap((change, index) => [[change], unsynced.slice(index)])]
  }
  return unsynced.reduce<DirectoryChange[][]>((sets, change) => sets.flatMap((set) => [set, [...set, change]]), [[]])
}

function treeOf({ root, changes }: Moment<unknown>, lost: readonly DirectoryChange[]): Tree {
  const listings = new Map<Inode, Map<string, Inode | undefined>>()
  for (const { directory, name, inode } of changes.flatMap((change) => (lost.includes(change) ? [] : change.entries))) {
    listings.set(directory, (listings.get(directory) ?? new Map<string, Inode | undefined>()).set(name, inode))
  }
  const tree: Tree = new Map()
  const visit = (directory: Inode, prefix: string): void => {
    for (const [name, inode] of listings.get(directory) ?? []) {
      if (!inode) continue
      tree.set(prefix + name, inode)
      visit(inode, `${prefix}${name}/`)
    }
  }
  visit(root, '')
  return tree
}

function contentChoices(tree: Tree, { contents }: Moment<unknown>, cutsEveryByte: (path: string) => boolean) {
  let choices = [new Map<Inode, Buffer>()]
  for (const [file, history] of contents) {
    const paths = [...tree].filter(([, inode]) => inode === file).map(([path]) => path)
    if (paths.length === 0) continue
    const possible = possibleContents(history, paths.some(cutsEveryByte))
    choices = choices.flatMap((choice) => possible.map((content) => new Map(choice).set(file, content)))
  }
  return choices
}

/** Each content that the file has had, and each way that a write between two of them could have stopped. */
function possibleContents(history: readonly Buffer[], everyByte: boolean): Buffer[] {
  return history.flatMap((next, index) => {
    const previous = history[index - 1]
    const start = previous ? next.findIndex((byte, offset) => byte !== previous[offset]) : -1
    if (!previous || start === -1) return [next]
    const cuts = Array.from({ length: next.length - start - 1 }, (_, offset) => start + offset + 1)
    const chosen = everyByte ? cuts : cuts.filter((_, offset) => offset === cuts.length >> 1)
    return [...chosen.map((cut) => Buffer.concat([next.subarray(0, cut), previous.subarray(cut)])), next]
  })
}

function fingerprint(tree: Tree, contents: Map<Inode, Buffer>): string {
  const hash = createHash('sha1')
  for (const path of [...tree.keys()].sort()) {
    const inode = tree.get(path)!
    const content = contents.get(inode) ?? (inode.kind === 'symlink' ? inode.target : '')
    hash.update(`${path}\0${inode.kind}\0${content.length}\0`).update(content)
  }
  return hash.digest('hex')
}

function lossesOf(whole: Tree, tree: Tree, contents: Map<Inode, Buffer>, moment: Moment<unknown>): string[] {
  const isReachable = (path: string) => !path.includes('/') || tree.has(posix.dirname(path))
  const entries = [...whole].filter(([path, inode]) => tree.get(path) !== inode && isReachable(path))
  const removals = [...tree.keys()].filter((path) => !whole.has(path))
  const data = [...tree].flatMap(([path, inode]) => {
    const [kept, latest] = [contents.get(inode), moment.contents.get(inode)?.at(-1)]
    return kept && latest && !kept.equals(latest)
      ? [`data of ${repeatablePath(path)} (${kept.length} bytes for ${latest.length})`]
      : []
  })
  return [
    ...entries.map(([path]) => `entry ${repeatablePath(path)}`),
    ...removals.map((path) => `removal of ${repeatablePath(path)}`),
    ...data,
  ]
}
