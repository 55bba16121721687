// Faults that lie between entries, and what one bad entry does to all the others.

import { basename } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { type GenerationFile, isStage } from '../../logs/bytes/layout.ts'
import { dependsOnChildren } from '../../logs/open/children.ts'
import type { OpenPolicy } from '../../logs/open/policy.ts'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from './codes.ts'
import type { HeadedSession } from './headers.ts'
import type { Store, StoredSession } from './survey.ts'
import { type AuditedEntry, auditResult, type EntryFinding, type Verdict } from './verdict.ts'

const STOPS_LISTING = 'This stops DSH from listing any session'
export const STOPS_EVERYTHING = 'This stops DSH from listing or opening any session'
const ENCODINGS = { none: 'plain (.jsonl)', zstd: 'Zstandard (.jsonl.zstd)' }

/** Unlike DSH's provider, ours lists past a bad entry. */
export type JudgedProvider = 'dsh' | 'reference'

export class StoreFaults {
  private readonly store: Store
  private readonly policy: OpenPolicy
  private readonly provider: JudgedProvider
  private readonly namesakes: Map<string, HeadedSession[]>
  /** The first entry that makes every call of DSH's provider fail. */
  private readonly stopsEverything: string | undefined
  /** The first entry that makes its `list` fail. */
  private readonly stopsListing: string | undefined

  constructor(store: Store, sessions: readonly HeadedSession[], policy: OpenPolicy, provider: JudgedProvider) {
    this.provider = provider
    this.store = store
    this.policy = policy
    this.namesakes = groupBy(sessions, ({ directory }) => basename(directory))
    const scanned = sessions.filter(({ isLink }) => !isLink)
    const mixed = scanned.find((session) => this.otherEncoding(session).length > 0)
    this.stopsEverything = (mixed ?? store.strays.find(({ kind }) => kind === 'flat-log'))?.id
    this.stopsListing =
      this.stopsEverything ?? scanned.find((session) => session.stopsListing || this.isListedTwice(session))?.id
  }

  /** A session's own verdict, as it stands in this store. */
  resultFor(session: HeadedSession, own: Verdict): AuditedEntry {
    const faults = [...this.encodingFaults(session), ...this.duplicateFaults(session)]
    const blocked = faults.length === 0 && own.opens ? this.blockedByOthers(session) : []
    const stopsListing = !session.isLink && session.stopsListing
    const [first, ...rest] = own.findings
    const logFindings =
      first && stopsListing ? [{ ...first, message: `${first.message}. ${STOPS_LISTING}` }, ...rest] : own.findings
    const file = `${session.id}/${session.selected.name}`
    const findings = [
      ...faults,
      ...blocked,
      ...logFindings.map((finding) => ({ file, ...finding })),
      // Beside a log that does not open, a copy is no further cause for alarm.
      ...otherFileFindings(session).map((finding): Finding => (own.opens ? finding : { ...finding, severity: 'note' })),
      ...notesOn(session),
    ]
    const refused = faults.length + blocked.length > 0 ? { opens: false, resumes: false } : {}
    return auditResult(
      session.id,
      { ...own, ...refused, state: faults.length > 0 ? 'damaged' : own.state, findings },
      {
        sourceVersion: session.selected.version,
        listed: own.opens === null ? null : session.header !== undefined && !session.isLink && !this.stopsListing,
        breaksListing:
          stopsListing || this.isListedTwice(session) || (!session.isLink && this.otherEncoding(session).length > 0),
      },
    )
  }

  private otherEncoding({ selected, otherGenerations }: HeadedSession): GenerationFile[] {
    return [selected, ...otherGenerations].filter(({ compression }) => compression !== this.store.compression)
  }

  private duplicatesOf(session: HeadedSession): HeadedSession[] {
    return (this.namesakes.get(basename(session.directory)) ?? []).filter(({ id }) => id !== session.id)
  }

  private isListedTwice(session: HeadedSession): boolean {
    const isListed = ({ header, isLink }: HeadedSession) => header !== undefined && !isLink
    return isListed(session) && this.duplicatesOf(session).some(isListed)
  }

  private encodingFaults(session: HeadedSession): Finding[] {
    return this.otherEncoding(session).map(({ name, compression }) => {
      const message = `this log is ${ENCODINGS[compression]} in a store of ${ENCODINGS[this.store.compression]} logs. ${STOPS_EVERYTHING}`
      return storeFinding('mixed-encodings', { message, file: `${session.id}/${name}` })
    })
  }

  private duplicateFaults(session: HeadedSession): Finding[] {
    const places = this.duplicatesOf(session).map(({ id }) => id)
    if (places.length === 0) return []
    const message = `the session has a duplicate in ${places.join(' and ')}`
    return [
      storeFinding('duplicate-session-id', {
        message: this.isListedTwice(session) ? `${message}. ${STOPS_LISTING}` : message,
        file: session.id,
      }),
    ]
  }

  private blockedByOthers({ file }: HeadedSession): Finding[] {
    if (this.stopsEverything) {
      return [
        storeFinding('blocked-by-store', {
          message: `the log is sound, but DSH opens nothing because of ${this.stopsEverything}`,
        }),
      ]
    }
    if (!this.stopsListing || this.provider === 'reference' || !dependsOnChildren(this.policy, file)) return []
    const message = `the log is sound, but DSH lists the store to migrate it, and that fails because of ${this.stopsListing}`
    return [storeFinding('blocked-by-store', { message })]
  }
}

export function passedOverFinding(file: string): Finding {
  return storeFinding('log-passed-over', { message: 'this file is a session log, but DSH does not read it here', file })
}

/** What lies beside a session's generations. */
export function otherFileFindings({ id, otherNames, passedOver }: StoredSession): Finding[] {
  const stages = otherNames
    .filter(isStage)
    .map((name) =>
      storeFinding('leftover-stage', { message: 'a temporary file was left behind', file: `${id}/${name}` }),
    )
  return [...stages, ...passedOver.map(passedOverFinding)]
}

function notesOn({ id, isLink, isFromWindows }: HeadedSession): EntryFinding[] {
  const notes: EntryFinding[] = []
  if (isLink)
    notes.push(
      storeFinding('linked-directory', {
        message: 'the session directory is a link: DSH opens it by id, but does not list it',
        file: id,
      }),
    )
  if (isFromWindows) {
    const note = storeFinding('windows-session', {
      message: 'the session was written on Windows, and opens only there',
    })
    notes.push(process.platform === 'win32' ? note : { ...note, successor: 'refused' })
  }
  return notes
}
