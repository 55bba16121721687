// The guard on every file that a command writes for its user: none may replace a session log or a module, or go into a store.

import { basename, join, resolve } from 'node:path'
import { fs } from '../base/builtins.ts'
import { type FileToWrite, realDestination, writeFiles } from '../base/files.ts'
import { CannotRunError } from '../base/job.ts'
import { ancestors } from '../base/paths.ts'
import { membersOf } from '../formats/kernel/json.ts'
import { walkFrame } from './bytes/frames.ts'
import { defaultRoot, generationsAmong, isFlatLog, isProjectKey, LOCK_FILE } from './bytes/layout.ts'

export interface OutputRules {
  /** The outputs are fixtures, so they are logs themselves and may replace other fixtures. */
  areFixtures?: boolean
  /** The files that the job reads. No output may be one of them, under any name. */
  sources?: readonly string[]
  /** Folders that the user named as stores, whatever they hold. */
  stores?: readonly string[]
}

/** Generations and fixtures, in any case, since some file systems ignore it. */
const LOG_NAME = /^session(\.v?\d+)*\.jsonl(\.zstd)?$/i
const MODULE_NAME = /\.[cm]?[jt]s$/i
const HEAD_BYTES = 64 * 1024

/** The files of one kind that one job writes. It remembers the folders that it has looked into. */
export class Outputs {
  readonly #kind: string
  readonly #rules: OutputRules
  readonly #isStore = new Map<string, boolean>()

  /** `kind` names the files' role in messages, as in "baseline". */
  constructor(kind: string, rules: OutputRules = {}) {
    this.#kind = kind
    this.#rules = rules
    for (const store of [defaultRoot(), ...(rules.stores ?? [])]) {
      this.#isStore.set(attempt(() => realDestination(store)) ?? store, true)
    }
  }

  /** Throws `CannotRunError` if this file, or a file in this folder, must not be written. Call it before the job runs. */
  check(path: string): void {
    this.#checkAll([path])
  }

  /** Checks each file, then writes all or none. Throws `CannotRunError`, with the system's error as its `cause`. */
  async save(...files: FileToWrite[]): Promise<void> {
    this.#checkAll(files.map(({ path }) => path))
    try {
      await writeFiles(files)
    } catch (cause) {
      const named = files.length === 1 ? ` ${files[0]!.path}` : ''
      throw new CannotRunError(`Cannot write the ${this.#kind}${named}: ${(cause as Error).message}`, { cause })
    }
  }

  #checkAll(paths: readonly string[]): void {
    const sources = new Set(this.#rules.sources?.flatMap((source) => identityOf(source) ?? []))
    for (const path of paths) {
      const reason = this.#objection(resolve(path), sources)
      if (reason) throw new CannotRunError(`Will not write the ${this.#kind} ${path}: ${reason}. Choose another place.`)
    }
  }

  #objection(path: string, sources: ReadonlySet<string | undefined>): string | undefined {
    const { areFixtures } = this.#rules
    const names = [path, attempt(() => realDestination(path)) ?? path]
    if (!areFixtures && startsAsLog(path)) return 'it is a session log'
    if (!areFixtures && names.some((name) => LOG_NAME.test(basename(name)))) return 'it has the name of a session log'
    if (sources.has(identityOf(path))) return 'it is a file that this command reads'
    if (names.some((name) => MODULE_NAME.test(name)) && fs.existsSync(path)) return 'it is a module'
    const store = names.flatMap((name) => [...ancestors(name)]).findLast((folder) => this.#holdsSessions(folder))
    return store && `that is inside the session store ${store}`
  }

  #holdsSessions(folder: string): boolean {
    if (!this.#isStore.has(folder)) this.#isStore.set(folder, holdsSessions(folder))
    return this.#isStore.get(folder)!
  }
}

/** A root with a project that has a log, or a session's folder that a provider has locked at some time. */
function holdsSessions(folder: string): boolean {
  const names = namesIn(folder)
  if (names.includes(LOCK_FILE) && generationsAmong(names).length > 0) return true
  return names
    .filter(isProjectKey)
    .some((key) => namesIn(join(folder, key)).some((name) => isStored(folder, key, name)))
}

function isStored(root: string, project: string, name: string): boolean {
  const path = join(root, project, name)
  return generationsAmong(namesIn(path)).length > 0 || (isFlatLog(name) && startsAsLog(path))
}

/** A damaged log counts too. We write nothing else in Zstandard, so any such file is taken for a log. */
function startsAsLog(path: string): boolean {
  const head = attempt(() => headOf(path))
  if (!head?.length) return false
  if (walkFrame(head, 0).blocksStart < head.length) return true
  const [line = ''] = head.toString().trimStart().split('\n', 1)
  return /^\{\s*"type"\s*:\s*"session"/.test(line) || membersOf(attempt(() => JSON.parse(line))).type === 'session'
}

/** Nothing for a pipe or device, from which reading would take data. */
function headOf(path: string): Buffer | undefined {
  if (!fs.statSync(path).isFile()) return undefined
  const descriptor = fs.openSync(path, 'r')
  try {
    const head = Buffer.allocUnsafe(HEAD_BYTES)
    return head.subarray(0, fs.readSync(descriptor, head, 0, HEAD_BYTES, 0))
  } finally {
    fs.closeSync(descriptor)
  }
}

/** The same under every name of a file. Nothing for what is no file. */
function identityOf(path: string): string | undefined {
  const stats = attempt(() => fs.statSync(path, { bigint: true }))
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined
}

function namesIn(folder: string): string[] {
  return attempt(() => fs.readdirSync(folder)) ?? []
}

/** What is missing or cannot be looked into tells nothing. If it is in the way, writing fails with the cause. */
function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
