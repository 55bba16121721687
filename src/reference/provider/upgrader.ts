// Publishes successors as a write open does, for a caller that wants no events and has many sessions. It keeps no log in
// memory, and the sessions that are staged together share one look at the store.

import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { EventWriter } from '../../formats/kernel/sinks.ts'
import type { LogOutput } from '../../logs/bytes/stream.ts'
import type { LogTap } from '../../logs/open/examine.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import type { Disk } from './disk.ts'
import { explainReadOnly, persistenceError, SourceChangedError } from './failures.ts'
import { type Families, type ListedSession, Listing, revisionOf } from './listing.ts'
import { Loader, type Reading } from './loader.ts'
import { type Follower, type StagedContent, Successor } from './publish.ts'
import type { StoreRoot } from './root.ts'

export interface UpgradeOptions {
  /** The projects that have a directory of this session. */
  projects: readonly string[]
  /** Opens the log in place of the provider, and may throw to publish nothing. */
  read?: (file: LogFile, children: ListedSession[], tap: LogTap) => Promise<void>
  follow?: Follower
  signal?: AbortSignal
}

interface Staged {
  successor: Successor
  content: StagedContent
  revision: string
}

export class Upgrader {
  private readonly disk: Disk
  private readonly policy: OpenPolicy
  private readonly listing: Listing
  private readonly loader: Loader
  /** Any look will do for staging, because it is checked against a later one. */
  private lastLook: Promise<Families> | undefined
  private isStagedSinceLook = false

  constructor(disk: Disk, root: StoreRoot, policy: OpenPolicy) {
    this.disk = disk
    this.policy = policy
    this.listing = new Listing(disk, root, policy)
    this.loader = new Loader(disk, root, policy, this.listing)
  }

  /**
   * Takes the lease, and stages and verifies the successor. What it gives publishes that and ends the lease, so it
   * must be called. Both reject as a write open does.
   */
  async stage(id: string, options: UpgradeOptions): Promise<() => Promise<void>> {
    const families = await (this.lastLook ?? this.look())
    const directory = dirname((await this.loader.locate(id, options.projects)).path)
    const lease = await this.disk.lease(directory, id).catch((error: unknown) => {
      throw explainReadOnly(error, id, directory)
    })
    try {
      const file = await this.loader.locate(id, options.projects)
      const explaining = (error: unknown): never => {
        throw persistenceError(error, id, file)
      }
      const staged = await this.write(id, file, families, options).catch(explaining)
      this.isStagedSinceLook = true
      return async () => {
        try {
          if (staged) await this.commit(id, file, staged, options.signal).catch(explaining)
        } finally {
          await lease.release()
        }
      }
    } catch (error) {
      await Promise.allSettled([lease.release()])
      throw error
    }
  }

  /** Nothing for a log that is current by now. */
  private async write(
    id: string,
    file: LogFile,
    families: Families,
    options: UpgradeOptions,
  ): Promise<Staged | undefined> {
    const { read, follow, signal } = options
    const { catalog } = this.policy
    const { header, state } = await this.listing.read(file, id)
    if (file.version === catalog.currentVersion) return undefined
    const children = await this.listing.childrenFor(id, file, signal, families)
    const open = (reading: Reading) => this.loader.open(id, file, state, children, { ...reading, signal })
    const cut = holdsCut(catalog, header) ? (await open({})).inheritedEventCount : 0

    async function addRows(output: LogOutput): Promise<void> {
      let hasOpened = false
      const writer = new EventWriter((event) => output.add(catalog.encodeCurrentEvent(event)))
      const paced: LogTap['paced'] = (source) => output.paced(source)
      if (read) await read(file, children, Object.assign(writer, { paced, opened: () => void (hasOpened = true) }))
      else await open({ sink: writer, paced })
      if (read && !hasOpened) {
        // This throws why the log does not open. If it does now, it has changed.
        await open({})
        throw new SourceChangedError(file.path)
      }
      writer.finish()
    }
    const successor = new Successor(this.disk, this.policy, file, header)
    try {
      return { successor, content: await successor.write(cut, addRows, follow), revision: revisionOf(state, children) }
    } catch (error) {
      await successor.discard()
      // What was read across a change may belong to neither version.
      if (refusalOf(error) && (await this.disk.stateOf(file.path)).revision !== state.revision)
        throw new SourceChangedError(file.path)
      throw error
    }
  }

  private async commit(id: string, file: LogFile, staged: Staged, signal: AbortSignal | undefined): Promise<void> {
    const { successor, content, revision } = staged
    try {
      const families = await (this.isStagedSinceLook ? this.look() : this.lastLook)
      await this.loader.assertUnchanged(id, { file, revision }, families)
      signal?.throwIfAborted()
      await successor.commit(content)
    } finally {
      await successor.discard()
    }
  }

  private look(): Promise<Families> {
    this.isStagedSinceLook = false
    this.lastLook = this.listing.families()
    // A look that failed is not used again.
    this.lastLook.catch(() => (this.lastLook = undefined))
    return this.lastLook
  }
}

/** Whether the header, which is written first, tells the inherited cut, which is known last. */
function holdsCut(catalog: Catalog, header: SessionHeader): boolean {
  const storedWith = (cut: number) => catalog.encodeCurrentHeader(header, cut)
  return header.isSeeded && !isDeepStrictEqual(storedWith(0), storedWith(1))
}
