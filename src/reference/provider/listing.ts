// What headers alone tell: snapshots for `stat` and `list`, and the direct children of a session.

import { dirname } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import { groupBy } from '../../base/collections.ts'
import { gather } from '../../base/threads/gather.ts'
import type { SessionSnapshot } from '../../contract/api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { parentOf } from '../../formats/v4/child-facts.ts'
import { errnoOf, ifPresent, LimitError } from '../../logs/bytes/errors.ts'
import { HEADER_CHUNK_BYTES } from '../../logs/bytes/source.ts'
import { dependsOnChildren } from '../../logs/open/children.ts'
import { checkPlace, readLogHeader } from '../../logs/open/header.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import type { Disk, FileState } from './disk.ts'
import { checkId, persistenceError } from './failures.ts'
import type { StoreRoot } from './root.ts'

/** With one of these there is no session to speak of, so `stat` finds none. */
const NO_HEADER = new Set<string | undefined>([
  'header-incomplete',
  'blank-line',
  'byte-order-mark',
  'invalid-json',
  'invalid-header',
  'cwd-not-absolute',
])
/** These come from what the entry is. Any other errno is a failure of the storage, and must not pass for absence. */
const BAD_ENTRY_ERRNOS = new Set<string | undefined>(['ENOENT', 'EISDIR', 'ELOOP'])

/** Stands for the parent of a session whose header has not been read. */
const UNREAD = Symbol('unread')

export interface ListedSession {
  file: LogFile
  state: FileState
  header: SessionHeader
}

/** The directories of the sessions, by the id of their parent. */
export type Families = ReadonlyMap<string | undefined, readonly string[]>

export class Listing {
  private readonly disk: Disk
  private readonly root: StoreRoot
  private readonly policy: OpenPolicy
  /** By session directory. A header never changes, so migrating a whole store need not read each once per session. */
  private readonly parents = new Map<string, string | undefined>()
  /** The same the other way round, for each listing of a project. */
  private readonly byParent = new WeakMap<string[], Map<string | undefined | typeof UNREAD, string[]>>()
  private lastLook: { projects: string[][]; unread: string[]; families: Families } | undefined

  constructor(disk: Disk, root: StoreRoot, policy: OpenPolicy) {
    this.disk = disk
    this.root = root
    this.policy = policy
  }

  async stat(id: string): Promise<SessionSnapshot | undefined> {
    const file = await this.root.find(id)
    if (!file) return undefined
    const entry = await ifPresent(this.read(file, id)).catch((error: unknown) => {
      if (!NO_HEADER.has(refusalOf(error)?.code)) throw persistenceError(error, id, file)
    })
    return entry ? snapshotOf(entry, await this.childrenFor(id, file)) : undefined
  }

  async list(signal: AbortSignal | undefined): Promise<SessionSnapshot[]> {
    const entries = await this.entriesIn(await this.root.sessionDirectories(), signal)
    const byParent = groupBy(entries, ({ header }) => parentOf(header))
    return entries.map((entry) => {
      const children = dependsOnChildren(this.policy, entry.file) ? byParent.get(entry.header.id) : undefined
      return snapshotOf(entry, children ?? [])
    })
  }

  /** The children that this log's migration depends on. */
  async childrenFor(id: string, file: LogFile, signal?: AbortSignal, families?: Families): Promise<ListedSession[]> {
    if (!dependsOnChildren(this.policy, file)) return []
    const candidates = families
      ? (families.get(id) ?? [])
      : (await this.root.sessionDirectoriesByProject()).flatMap((directories) => this.possibleChildren(id, directories))
    return (await this.entriesIn(candidates, signal)).filter(({ header }) => parentOf(header) === id)
  }

  /** One look at the whole store, for any number of calls of `childrenFor`. It also holds the root to one encoding. */
  async families(): Promise<Families> {
    const projects = await this.root.sessionDirectoriesByProject()
    const last = this.lastLook
    const isAsBefore =
      last?.projects.length === projects.length && projects.every((each, at) => each === last.projects[at])
    const unread = (isAsBefore ? last.unread : projects.flat()).filter((directory) => !this.parents.has(directory))
    const found = await this.entriesIn(unread, undefined)
    const families =
      isAsBefore && found.length === 0 ? last.families : groupBy(projects.flat(), (each) => this.parents.get(each))
    this.lastLook = { projects, unread, families }
    return families
  }

  private possibleChildren(id: string, directories: string[]): string[] {
    const isRead = (directory: string): boolean => this.parents.has(directory)
    let groups = this.byParent.get(directories)
    if (!groups || groups.get(UNREAD)?.some(isRead)) {
      groups = groupBy(directories, (directory) => (isRead(directory) ? this.parents.get(directory) : UNREAD))
      this.byParent.set(directories, groups)
    }
    return [groups.get(id) ?? [], groups.get(UNREAD) ?? []].flat()
  }

  /** Leaves out every entry that `stat` would not show, so that none of them gets in the way of the others. */
  private async entriesIn(directories: readonly string[], signal: AbortSignal | undefined): Promise<ListedSession[]> {
    const entries = await gather(directories, async (directory) => {
      signal?.throwIfAborted()
      const file = await this.root.highestIn(directory)
      return file && this.read(file).catch(omitBadEntry)
    })
    return [...groupBy(entries, ({ header }) => header.id).values()].filter(({ length }) => length === 1).flat()
  }

  async read(file: LogFile, id?: string): Promise<ListedSession> {
    const state = await this.disk.stateOf(file.path)
    const source = this.disk.bytes(state, { chunkBytes: HEADER_CHUNK_BYTES })
    const { header } = await readLogHeader(this.policy, file, source)
    await checkPlace(file, header, (path) => this.disk.fs.realpath(path))
    checkId(header, id ?? header.id)
    this.parents.set(dirname(file.path), parentOf(header))
    return { file, state, header }
  }
}

/** A migrated log changes with its children, so their revisions are part of its own. */
export function revisionOf({ revision }: FileState, children: readonly ListedSession[]): string {
  if (children.length === 0) return revision
  const revisions = children.map(({ state }) => state.revision).sort()
  return `${revision}:${loadCrypto().createHash('sha256').update(revisions.join()).digest('hex')}`
}

function snapshotOf({ header, state }: ListedSession, children: readonly ListedSession[]): SessionSnapshot {
  return { header, revision: revisionOf(state, children), sizeBytes: state.size }
}

function omitBadEntry(error: unknown): undefined {
  if (refusalOf(error) || error instanceof LimitError || BAD_ENTRY_ERRNOS.has(errnoOf(error))) return undefined
  throw error
}
