// What the audit says of each entry that is to be migrated, kept in step with its source.

import { parentOf } from '../../formats/v4/child-facts.ts'
import type { UpgradeOptions } from '../../reference/provider/upgrader.ts'
import type { Auditor } from '../audit/audit.ts'
import type { HeadedSession } from '../audit/headers.ts'
import type { StoredSession } from '../audit/store.ts'
import type { AuditedEntry } from '../audit/verdict.ts'
import { isHeld, type StoreMigration, withheldOutcome } from './outcomes.ts'
import { ownerFault } from './owner.ts'
import { sourceRevision } from './source.ts'

export class Audits {
  readonly entries = new Map<string, AuditedEntry>()
  private readonly auditor: Auditor
  private readonly auditAgain: (id: string) => Promise<AuditedEntry[]>
  private readonly sessions: Map<string, HeadedSession>
  private readonly parentIds: Set<string | undefined>
  private readonly auditedAt: Map<string, string | undefined>

  /** `auditedAt` has the revision of each source from before `auditor` read its header. */
  constructor(auditor: Auditor, auditedAt: Audits['auditedAt'], auditAgain: Audits['auditAgain']) {
    this.auditor = auditor
    this.auditedAt = auditedAt
    this.auditAgain = auditAgain
    this.sessions = new Map(auditor.sessions.map((session) => [session.id, session]))
    this.parentIds = new Set(auditor.sessions.map(({ header }) => header && parentOf(header)))
  }

  /** Audits those that have not been. */
  async add(ids: readonly string[]): Promise<void> {
    const left = ids.filter((id) => !this.entries.has(id))
    if (left.length > 0) this.keep(await this.auditor.entries(left))
  }

  isParent({ id }: StoredSession): boolean {
    const { header } = this.sessions.get(id)!
    return header !== undefined && this.parentIds.has(header.id)
  }

  withheld(session: StoredSession): StoreMigration | undefined {
    const audited = this.entries.get(session.id)
    return audited && withheldOutcome(audited, ownerFault(session))
  }

  /** To be asked just before each attempt. */
  async mayPublish(session: StoredSession): Promise<boolean> {
    // What was added since the audit may be what the provider would drop.
    if (sourceRevision(session) !== this.auditedAt.get(session.id)) this.keep(await this.auditAgain(session.id))
    return !this.withheld(session)
  }

  /** For a session that has not been audited, a reading that does so and gives the provider its events. */
  readerOf(session: StoredSession): UpgradeOptions['read'] {
    if (this.entries.has(session.id)) return undefined
    return async (file, children, tap) => {
      const audited = await this.auditor.tapped({ ...this.sessions.get(session.id)!, file }, children, tap)
      // The lease is ours. And a stage that cannot be written stops the reading, which says nothing of the log.
      const findings = audited.findings.filter((finding) => !isHeld(finding))
      if (audited.details.state !== 'not-judged') this.keep([{ ...audited, findings }])
      if (withheldOutcome(audited, undefined)) throw new Error('the log could not be read in full')
    }
  }

  private keep(entries: readonly AuditedEntry[]): void {
    for (const entry of entries) this.entries.set(entry.id, entry)
  }
}
