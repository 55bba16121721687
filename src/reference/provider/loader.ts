// Whole logs: read, migrated in memory, remembered by revision, and published when a writer needs them current.

import { dirname } from 'node:path'
import { SessionPersistenceNotFoundError } from '../../contract/errors.ts'
import type { ChildFact, SessionEvent } from '../../formats/kernel/model.ts'
import { collectInto } from '../../formats/kernel/sinks.ts'
import { readChild } from '../../logs/open/children.ts'
import { checkPlace } from '../../logs/open/header.ts'
import { type OpenedLog, openLog } from '../../logs/open/open.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import type { Disk, FileState } from './disk.ts'
import { checkId, persistenceError, SourceChangedError } from './failures.ts'
import { freezeDeep } from './freeze.ts'
import { type ListedSession, type Listing, revisionOf } from './listing.ts'
import { publish } from './publish.ts'
import type { StoreRoot } from './root.ts'

/** Enough for an open to hand its work to the reads and the write open that follow, for a parent and one child. */
const REMEMBERED_LOGS = 2
/** A source that is being written to without pause would otherwise be migrated for ever. */
const MIGRATION_ATTEMPTS = 3

/** In the current format, whichever version `file` has. Everything in it is frozen, and shared between readers. */
interface LoadedLog extends Pick<OpenedLog, 'header' | 'inheritedEventCount' | 'tail'> {
  file: LogFile
  revision: string
  events: readonly SessionEvent[]
}

export class Loader {
  private readonly disk: Disk
  private readonly root: StoreRoot
  private readonly policy: OpenPolicy
  private readonly listing: Listing
  /** By id, least recently used first. */
  private readonly memo = new Map<string, LoadedLog>()

  constructor(disk: Disk, root: StoreRoot, policy: OpenPolicy, listing: Listing) {
    this.disk = disk
    this.root = root
    this.policy = policy
    this.listing = listing
  }

  async locate(id: string): Promise<LogFile> {
    const file = await this.root.find(id)
    if (!file) throw new SessionPersistenceNotFoundError(id)
    return file
  }

  /** Writes nothing. */
  async load(id: string, signal: AbortSignal | undefined): Promise<LoadedLog> {
    const file = await this.locate(id)
    try {
      return this.remember(id, await this.loadStable(id, file, signal))
    } catch (error) {
      throw persistenceError(error, id, file)
    }
  }

  /** Publishes the successor of a historical log first. */
  async loadCurrent(
    id: string,
    onSourceChange: 'restart' | 'reject',
    signal: AbortSignal | undefined,
  ): Promise<LoadedLog> {
    for (let attempt = 1; ; attempt++) {
      const log = await this.load(id, signal)
      if (log.file.version === this.policy.catalog.currentVersion) return log
      try {
        await this.publish(id, log, signal)
        return await this.load(id, signal)
      } catch (error) {
        const restarts = error instanceof SourceChangedError && onSourceChange === 'restart'
        if (!restarts || attempt === MIGRATION_ATTEMPTS) throw persistenceError(error, id, log.file)
      }
    }
  }

  /** Two writes within one tick of the file system's clock can leave a revision as it was. */
  forget(id: string): void {
    this.memo.delete(id)
  }

  private async loadStable(id: string, file: LogFile, signal: AbortSignal | undefined): Promise<LoadedLog> {
    const children = await this.listing.childrenFor(id, file, signal)
    const state = await this.disk.stateOf(file.path)
    const remembered = this.memo.get(id)
    if (remembered?.file.path === file.path && remembered.revision === revisionOf(state, children)) return remembered

    const reading = this.read(id, file, state, children, signal)
    await Promise.allSettled([reading])
    signal?.throwIfAborted()
    // A repair by another writer replaces bytes, so what was read across a change may belong to neither version.
    const after = await this.disk.stateOf(file.path)
    return after.revision === state.revision ? reading : this.read(id, file, after, children, signal)
  }

  private async read(
    id: string,
    file: LogFile,
    state: FileState,
    entries: ListedSession[],
    signal: AbortSignal | undefined,
  ): Promise<LoadedLog> {
    const children: ChildFact[] = []
    for (const child of entries)
      children.push((await readChild(this.policy, child, this.disk.bytes(child.state), signal)).fact)
    const events: SessionEvent[] = []
    const sink = collectInto(events)
    const source = this.disk.bytes(state)
    const { header, inheritedEventCount, tail } = await openLog(this.policy, file, source, {
      children,
      sink,
      signal,
    })
    await checkPlace(file, header, (path) => this.disk.fs.realpath(path))
    checkId(header, id)
    return {
      file,
      revision: revisionOf(state, entries),
      header: freezeDeep(header),
      inheritedEventCount,
      tail,
      events: freezeDeep(events),
    }
  }

  private async publish(id: string, log: LoadedLog, signal: AbortSignal | undefined): Promise<void> {
    const beforeCommit = async () => {
      await this.assertUnchanged(id, log)
      signal?.throwIfAborted()
    }
    const { file, size } = await publish(this.disk, this.policy, log, beforeCommit)
    const state = await this.disk.stateOf(file.path)
    // Unless another writer has appended already, the events in memory are the successor's.
    if (state.size === size) this.remember(id, { ...log, file, revision: state.revision, tail: undefined })
  }

  private async assertUnchanged(id: string, { file, revision }: LoadedLog): Promise<void> {
    const generations = await this.root.generationsIn(dirname(file.path))
    // A rival's successor is compared when ours is committed. Any other new generation is now the source.
    const source = generations.find(({ version }) => version !== this.policy.catalog.currentVersion)
    const children = await this.listing.childrenFor(id, file)
    const isUnchanged =
      source?.path === file.path && revisionOf(await this.disk.stateOf(file.path), children) === revision
    if (!isUnchanged) throw new SourceChangedError(file.path)
  }

  private remember(id: string, log: LoadedLog): LoadedLog {
    this.memo.delete(id)
    this.memo.set(id, log)
    for (const oldest of [...this.memo.keys()].slice(0, -REMEMBERED_LOGS)) this.memo.delete(oldest)
    return log
  }
}
