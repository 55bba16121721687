// What a parent's new log must know of its children, which may be repaired in the same run.

import { groupBy } from '../../base/collections.ts'
import { ownTrouble } from '../../base/own-trouble.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { isSeedMarker } from '../../formats/seed-marker.ts'
import { ChildFactCollector, parentOf } from '../../formats/v4/child-facts.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { type ChildReading, readChild } from '../../logs/open/children.ts'
import type { LogFile } from '../../logs/open/policy.ts'
import { storeFinding } from '../audit/codes.ts'
import { stopsEverything } from '../audit/store-faults.ts'
import type { StoredSession } from '../audit/store.ts'
import { Copy, orElse, type RepairContext } from './copies.ts'
import { Unrepairable } from './outcomes.ts'
import type { Plan } from './plan.ts'

interface Child {
  session: StoredSession
  file: LogFile
  header: SessionHeader
}

const NO_LOG = new Set(['ENOENT', 'EISDIR', 'ELOOP'])

export class Families {
  private readonly context: RepairContext
  private readonly byParent: Map<string | undefined, Child[]>
  /** An entry whose header could not be read, and which may so be anyone's child. */
  private readonly unread: string | undefined
  private readonly repaired = new Map<string, ChildReading>()

  private constructor(context: RepairContext, children: Child[], unread: string | undefined) {
    this.context = context
    this.byParent = groupBy(children, ({ header }) => parentOf(header))
    this.unread = unread
  }

  /** Reads by content, since a child that DSH cannot list today may be about to come back. */
  static async of(context: RepairContext): Promise<Families> {
    const children: Child[] = []
    let unread = context.store.strays.find((stray) => stray.kind === 'unreadable' && stopsEverything(stray))?.id
    for (const session of context.store.sessions) {
      const copy = new Copy(session, session.selected, context)
      try {
        const header = await orElse(copy.header(), undefined)
        if (header && parentOf(header) !== undefined) children.push({ session, file: copy.content.file, header })
      } catch (error) {
        const errno = errnoOf(error)
        if (!errno || ownTrouble(error)) throw error
        if (!NO_LOG.has(errno)) unread ??= session.id
      }
    }
    return new Families(context, children, unread)
  }

  /** Each child is given to `settle` before it is read. */
  async childrenOf(parent: string, settle: (child: StoredSession) => Promise<void>): Promise<ChildReading[]> {
    const { policy, signal } = this.context
    if (this.unread) {
      const message = `the new log must list the session's children, and ${this.unread} may hold one but cannot be read`
      throw new Unrepairable([storeFinding('blocked-by-store', { message })])
    }
    const readings = new Map<string, ChildReading>()
    for (const child of this.byParent.get(parent) ?? []) {
      await settle(child.session)
      const { id } = child.header
      readings.set(id, this.repaired.get(id) ?? (await readChild(policy, child, fileBytes(child.file.path), signal)))
    }
    return [...readings.values()]
  }

  hasRepairedChild(parent: string): boolean {
    return this.byParent.get(parent)?.some(({ header }) => this.repaired.has(header.id)) ?? false
  }

  /** Once `store` has succeeded, a child counts as its plan leaves it. */
  async repairing({ source, header, mended }: Plan, store: () => Promise<unknown>): Promise<void> {
    if (parentOf(header) === undefined) {
      await store()
      return
    }
    const collector = new ChildFactCollector()
    let inheritedEventCount = 0
    await mended.write((row) => {
      const event = row as unknown as SessionEvent
      if (isSeedMarker(event)) inheritedEventCount = event.seq
      collector.emitEvent(event)
    })
    const fact = await source.reading(async () => collector.finish({ header, inheritedEventCount }))
    await store()
    this.repaired.set(header.id, { fact, isWhole: true })
  }
}
