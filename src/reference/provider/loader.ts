// Whole logs: read, migrated in memory, remembered by revision, and published when a writer needs them current.

import { dirname } from 'node:path'
import { SessionPersistenceNotFoundError } from '../../contract/errors.ts'
import type { ScanSink } from '../../formats/kernel/catalog-api.ts'
import type { ChildFact, SessionEvent } from '../../formats/kernel/model.ts'
import { collectInto } from '../../formats/kernel/sinks.ts'
import type { ByteSource } from '../../logs/bytes/source.ts'
import { readChild } from '../../logs/open/children.ts'
import { checkPlace } from '../../logs/open/header.ts'
import { type OpenedLog, openLog } from '../../logs/open/open.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import type { Disk, FileState } from './disk.ts'
import { checkId, persistenceError, SourceChangedError } from './failures.ts'
import { freezeDeep } from './freeze.ts'
import { type Families, type ListedSession, type Listing, revisionOf } from './listing.ts'
import { type StagedContent, Successor } from './publish.ts'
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

export interface Reading {
  sink?: ScanSink
  paced?: (source: ByteSource) => ByteSource
  signal?: AbortSignal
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

  async locate(id: string, projects?: readonly string[]): Promise<LogFile> {
    const file = await this.root.find(id, projects)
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

  /** Reads the log through the catalog, and keeps nothing of it. */
  async open(
    id: string,
    file: LogFile,
    state: FileState,
    entries: readonly ListedSession[],
    { sink, paced = (source) => source, signal }: Reading,
  ): Promise<OpenedLog> {
    const children: ChildFact[] = []
    for (const child of entries)
      children.push((await readChild(this.policy, child, this.disk.bytes(child.state), signal)).fact)
    const log = await openLog(this.policy, file, paced(this.disk.bytes(state)), { children, sink, signal })
    await checkPlace(file, log.header, (path) => this.disk.fs.realpath(path))
    checkId(log.header, id)
    return log
  }

  async assertUnchanged(
    id: string,
    { file, revision }: Pick<LoadedLog, 'file' | 'revision'>,
    families?: Families,
  ): Promise<void> {
    const generations = await this.root.generationsIn(dirname(file.path))
    // A rival's successor is compared when ours is committed. Any other new generation is now the source.
    const source = generations.find(({ version }) => version !== this.policy.catalog.currentVersion)
    const children = await this.listing.childrenFor(id, file, undefined, families)
    const isUnchanged =
      source?.path === file.path && revisionOf(await this.disk.stateOf(file.path), children) === revision
    if (!isUnchanged) throw new SourceChangedError(file.path)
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
    children: ListedSession[],
    signal: AbortSignal | undefined,
  ): Promise<LoadedLog> {
    const events: SessionEvent[] = []
    const sink = collectInto(events)
    const { header, inheritedEventCount, tail } = await this.open(id, file, state, children, { sink, signal })
    return {
      file,
      revision: revisionOf(state, children),
      header: freezeDeep(header),
      inheritedEventCount,
      tail,
      events: freezeDeep(events),
    }
  }

  private async publish(id: string, log: LoadedLog, signal: AbortSignal | undefined): Promise<void> {
    const { catalog } = this.policy
    const successor = new Successor(this.disk, this.policy, log.file, log.header)
    let content: StagedContent
    try {
      content = await successor.write(log.inheritedEventCount, async (output) => {
        for await (const event of output.paced(log.events)) output.add(catalog.encodeCurrentEvent(event))
      })
      await this.assertUnchanged(id, log)
      signal?.throwIfAborted()
      await successor.commit(content)
    } finally {
      await successor.discard()
    }
    const { size, revision } = await this.disk.stateOf(successor.file.path)
    // Unless another writer has appended already, the events in memory are the successor's.
    if (size === content.size) this.remember(id, { ...log, file: successor.file, revision, tail: undefined })
  }

  private remember(id: string, log: LoadedLog): LoadedLog {
    this.memo.delete(id)
    this.memo.set(id, log)
    for (const oldest of [...this.memo.keys()].slice(0, -REMEMBERED_LOGS)) this.memo.delete(oldest)
    return log
  }
}
