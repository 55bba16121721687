// The disks that a power cut could leave. journal.ts lists the model's assumptions.

import { createHash } from 'node:crypto'
import { linkSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { repeatablePath } from '../repeatable.ts'
import { type DirectoryChange, type Inode, Journal, type Moment } from './journal.ts'
import { rawPath } from './names.ts'

/** With more unsynced changes than this, only each alone and each run to the end is lost, not every combination. */
const MOST_COMBINED_CHANGES = 8
/** With more combinations of unsynced contents than this, one file varies while all others are whole, or all lost. */
const MOST_COMBINED_CONTENTS = 5000
const SECTOR = 512
/** A claim that expires by its file's time must not look new in every crash state. */
const LONG_AGO = new Date('2024-01-01')

/** Where a write may have stopped. `ends-and-middle`: after its first byte, in the middle, and before its last. */
export type Cuts = 'every-byte' | 'ends-and-middle' | 'middle'

interface CrashState<Promised> {
  disk: Disk
  moment: Moment<Promised>
  /** What did not reach the disk. */
  losses: string[]
}

/** By path from the root, parents first. */
type Tree = Map<string, Inode>

export interface Disk {
  tree: Tree
  contents: Map<Inode, Buffer>
}

/** Each distinct disk once, with the latest moment that could leave it, since that one had promised the most. */
export function crashStates<Promised>(
  moments: readonly Moment<Promised>[],
  cutsOf: (paths: string[], entriesLost: boolean) => Cuts,
): CrashState<Promised>[] {
  const states = new Map<string, CrashState<Promised>>()
  for (const moment of moments) {
    const whole = treeOf(moment, [])
    for (const lost of losable(moment.changes.filter(({ durable }) => !durable))) {
      const tree = treeOf(moment, lost)
      for (const contents of contentChoices(tree, moment, (paths) => cutsOf(paths, lost.length > 0))) {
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

/** With every name, and of each file only what was synced. */
export function syncedDisk(moment: Moment<unknown>): Disk {
  const contents = new Map([...moment.contents].map(([file, [durable]]) => [file, durable!]))
  return { tree: treeOf(moment, []), contents }
}

export function diskAt(root: string): Disk {
  const journal = new Journal(root, undefined)
  journal.close()
  return syncedDisk(journal.moments[0]!)
}

/** Hard links and all. */
export function writeToDisk({ tree, contents }: Disk, root: string): void {
  const written = new Map<Inode, string | Buffer>()
  mkdirSync(root, { recursive: true })
  for (const [name, inode] of tree) {
    const path = rawPath(join(root, name))
    if (inode.kind === 'directory') mkdirSync(path)
    else if (inode.kind === 'symlink') symlinkSync(inode.target, path)
    else if (written.has(inode)) linkSync(written.get(inode)!, path)
    else writeFileSync(path, contents.get(inode)!)
    written.set(inode, path)
  }
  for (const [{ kind }, path] of written) if (kind !== 'symlink') utimesSync(path, LONG_AGO, LONG_AGO)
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

function contentChoices(tree: Tree, { contents }: Moment<unknown>, cutsOf: (paths: string[]) => Cuts) {
  const files = [...contents].flatMap(([file, history]) => {
    const paths = [...tree].filter(([, inode]) => inode === file).map(([path]) => path)
    return paths.length > 0 ? [{ file, possible: possibleContents(history, cutsOf(paths)) }] : []
  })
  const vary = (choices: Map<Inode, Buffer>[], { file, possible }: (typeof files)[number]) =>
    choices.flatMap((choice) => possible.map((content) => new Map(choice).set(file, content)))
  const combinations = files.reduce((product, { possible }) => product * possible.length, 1)
  if (combinations <= MOST_COMBINED_CONTENTS) return files.reduce(vary, [new Map()])
  const extremes = [0, -1].map((at) => new Map(files.map(({ file, possible }) => [file, possible.at(at)!])))
  return files.flatMap((file) => vary(extremes, file))
}

/** Each content that the file has had, and each way that a write between two of them could have stopped. */
function possibleContents(history: readonly Buffer[], wanted: Cuts): Buffer[] {
  return history.flatMap((next, index) => {
    const previous = history[index - 1]
    if (!previous) return [next]
    const differs = (byte: number, offset: number) => byte !== previous[offset]
    const [first, last] = [next.findIndex(differs), next.findLastIndex(differs)]
    const offsets = Array.from({ length: last - first }, (_, offset) => first + offset + 1)
    const cuts = offsets.filter((cut) => cut >= previous.length || cut % SECTOR === 0)
    const places = wanted === 'middle' ? [cuts.length >> 1] : [0, cuts.length >> 1, cuts.length - 1]
    const chosen = wanted === 'every-byte' ? cuts : cuts.filter((_, place) => places.includes(place))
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
