// What is on disk, to compare before and after a call.

import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { slashPath } from '../../src/base/paths.ts'
import { type Breach, fail, type Symptom } from '../../src/harness/failure.ts'
import { repeatablePath } from '../../src/harness/faults/repeatable.ts'
import { LOCK_FILE } from '../../src/logs/bytes/layout.ts'

interface FileState {
  kind: 'file' | 'directory' | 'symbolic link'
  inode: bigint
  /** A directory's is left out, since it moves whenever an entry comes and goes. */
  modified?: bigint
  content?: Buffer
}

/** A file, or a directory and everything below it. A path that does not exist gives no entries. */
export interface Snapshot {
  path: string
  locks: boolean
  entries: Map<string, FileState>
}

const APPEARED: Symptom = { name: 'a file or directory appears', harm: 'wrong-answer' }

/** `session.lock` is left out unless `locks` is set: a write open may leave one, whatever comes of it. */
export function snapshot(path: string, { locks = false } = {}): Snapshot {
  const entries = new Map<string, FileState>()
  const visit = (path: string): void => {
    const entry = entryAt(path)
    if (entry) entries.set(path, entry)
    if (entry?.kind !== 'directory') return
    for (const name of locks ? readdirSync(path) : namesIn(path)) visit(join(path, name))
  }
  visit(path)
  return { path, locks, entries }
}

/** Nothing was added, removed, replaced or rewritten since the snapshot. */
export function unchanged(before: Snapshot, hint: string): void {
  const change = firstChange(before)
  if (change) fail({ code: 'storage-changed', ...change, hint })
}

export function isChanged(before: Snapshot): boolean {
  return firstChange(before) !== undefined
}

function firstChange(before: Snapshot): Breach | undefined {
  const after = snapshot(before.path, before)
  for (const path of new Set([...before.entries.keys(), ...after.entries.keys()])) {
    const [was, is] = [before.entries.get(path), after.entries.get(path)]
    const change = changeBetween(was, is)
    if (change === undefined) continue
    const name = repeatablePath(slashPath(join(before.path, '..'), path))
    return { expected: `${name}: ${describe(was)}`, observed: `${name}: ${change}`, symptom: symptomOf(was, is) }
  }
  return undefined
}

export function isPresent(path: string, hint: string): void {
  if (existsSync(path)) return
  const observed = `that directory holds ${shownNamesIn(dirname(path)).join(', ') || 'nothing'}`
  fail({ code: 'file-missing', expected: `the file ${path}`, observed, hint })
}

export function isAbsent(path: string, hint: string): void {
  const entry = entryAt(path)
  if (entry)
    fail({
      code: 'storage-changed',
      expected: `nothing at ${path}`,
      observed: describe(entry),
      hint,
      symptom: APPEARED,
    })
}

/** The sorted names in a directory, without `session.lock`. */
export function namesIn(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory) : []
  return names.filter((name) => name !== LOCK_FILE).sort()
}

/** As `namesIn`, for a report. Generations keep their names. */
export function shownNamesIn(directory: string): string[] {
  return namesIn(directory).map(repeatablePath).sort()
}

function entryAt(path: string): FileState | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false })
  if (!stats) return undefined
  const { ino: inode, mtimeNs: modified } = stats
  if (stats.isDirectory()) return { kind: 'directory', inode }
  if (stats.isSymbolicLink()) return { kind: 'symbolic link', inode, content: readlinkSync(path, 'buffer') }
  return { kind: 'file', inode, modified, content: readFileSync(path) }
}

function changeBetween(was: FileState | undefined, is: FileState | undefined): string | undefined {
  if (!was || !is || was.kind !== is.kind || was.content?.length !== is.content?.length) return describe(is)
  if (was.content && is.content && !was.content.equals(is.content)) return 'as many bytes, but different ones'
  if (was.inode !== is.inode) return 'replaced by a copy, which has another inode'
  return was.modified === is.modified ? undefined : 'the same bytes, with a new modification time'
}

function symptomOf(was: FileState | undefined, is: FileState | undefined): Symptom {
  if (!was) return APPEARED
  if (!is) return { name: 'a file or directory is removed' }
  const isWhole = was.kind === is.kind && (!was.content || was.content.equals(is.content!))
  return isWhole ? { name: 'a file is touched or replaced', harm: 'risks-data' } : { name: 'a file is rewritten' }
}

function describe(entry: FileState | undefined): string {
  if (!entry) return 'absent'
  return entry.kind === 'file' ? `a file of ${entry.content?.length} bytes` : `a ${entry.kind}`
}
