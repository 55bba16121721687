// Faults that lie between entries, and what one bad entry does to all the others.

import { basename } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { type GenerationFile, isProjectKey, isStage } from '../../logs/bytes/layout.ts'
import { dependsOnChildren } from '../../logs/open/children.ts'
import type { OpenPolicy } from '../../logs/open/policy.ts'
import type { Finding } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { storeFinding } from './codes.ts'
import { type HeadedSession, isListable } from './headers.ts'
import { fileId, type Store, type StoredSession, type Stray } from './store.ts'
import { type AuditedEntry, auditResult, type EntryFinding, type Verdict } from './verdict.ts'
import { writingFaults } from './writing.ts'

const STOPS_LISTING = 'This stops DSH from listing any session'
export const STOPS_EVERYTHING = 'This stops DSH from listing or opening any session'
/** The names that Syncthing, Dropbox, Nextcloud, OneDrive, Google Drive and iCloud give. */
const CONFLICT_COPY = /conflict|-(DESKTOP|LAPTOP)-\w+|MacBook| \(\d+\)| \d+(\.|$)/i
const HOST = { darwin: 'macos', win32: 'windows' }[process.platform as string] ?? 'linux'
const ENCODINGS = { none: 'plain (.jsonl)', zstd: 'Zstandard (.jsonl.zstd)' }

/** Unlike DSH's provider, ours lists past a bad entry. */
export type JudgedProvider = 'dsh' | 'reference'

/** DSH scans every real directory before it does anything else. */
export function stopsEverything(stray: Stray): boolean {
  return stray.kind === 'flat-log' || (stray.kind === 'unreadable' && !stray.isLink && stray.errno !== 'ENOENT')
}

export class StoreFaults {
  private readonly store: Store
  private readonly policy: OpenPolicy
  private readonly provider: JudgedProvider
  /** Only for the store that DSH would write to. The permissions of a copy say nothing. */
  private readonly writingFaults: ReturnType<typeof writingFaults> | undefined
  private readonly namesakes: Map<string, HeadedSession[]>
  /** The first entry that makes every call of DSH's provider fail. */
  private readonly stopsEverything: string | undefined
  /** The first entry that makes its `list` fail. */
  private readonly stopsListing: string | undefined

  constructor(
    store: Store,
    sessions: readonly HeadedSession[],
    policy: OpenPolicy,
    { provider = 'dsh', platform = HOST }: { provider?: JudgedProvider; platform?: string },
  ) {
    this.writingFaults = store.kind === 'on-disk' && platform === HOST ? writingFaults(store) : undefined
    this.provider = provider
    this.store = store
    this.policy = policy
    const stored = store.kind === 'loose' ? [] : sessions
    this.namesakes = groupBy(stored, ({ id }) => basename(id))
    const scanned = stored.filter(({ isLink }) => !isLink)
    const mixed = scanned.find((session) => this.otherEncoding(session).length > 0)
    const strays = store.strays.filter(({ kind }) => provider === 'dsh' || kind === 'flat-log')
    this.stopsEverything = (mixed ?? strays.find(stopsEverything))?.id
    this.stopsListing =
      this.stopsEverything ?? scanned.find((session) => session.stopsListing || this.isListedTwice(session))?.id
  }

  /** A session's own verdict, as it stands in this store. */
  resultFor(session: HeadedSession, own: Verdict): AuditedEntry {
    const faults = [...this.encodingFaults(session), ...this.duplicateFaults(session), ...platformFaults(session)]
    const blocked = faults.length === 0 && own.opens ? this.blockedByOthers(session) : []
    const stopsListing = !session.isLink && session.stopsListing
    const isWrittenHere = own.opens && (HOST === 'windows' || !session.isFromWindows)
    const writing = (isWrittenHere && this.writingFaults?.(session, own.state === 'migration-required')) || []
    const [first, ...rest] = own.findings
    const logFindings =
      first && stopsListing ? [{ ...first, message: `${first.message}. ${STOPS_LISTING}` }, ...rest] : own.findings
    const file = fileId(session, session.selected.name)
    const findings = [
      ...faults,
      ...blocked,
      ...logFindings.map((finding) => ({ file, ...finding })),
      ...writing,
      // Beside a log that does not open, a copy is no further cause for alarm.
      ...otherFileFindings(session).map((finding): Finding => (own.opens ? finding : { ...finding, severity: 'note' })),
      ...notesOn(session),
    ]
    const refused =
      faults.length + blocked.length > 0 ? { opens: false, resumes: false } : hasError(writing) && { resumes: false }
    const folder = this.store.kind === 'loose' || session.isOnWrongPlatform ? undefined : session.header?.cwd
    const conversation = { started: session.started, folder, ...own.conversation }
    return auditResult(
      session.id,
      { ...own, ...refused, conversation, state: faults.length > 0 ? 'damaged' : own.state, findings },
      {
        sourceVersion: session.selected.version,
        listed: own.opens === null ? null : isListable(session) && !this.stopsListing,
        breaksListing:
          stopsListing || this.isListedTwice(session) || (!session.isLink && this.otherEncoding(session).length > 0),
      },
    )
  }

  private otherEncoding({ selected, otherGenerations }: HeadedSession): GenerationFile[] {
    if (this.store.kind === 'loose') return []
    return [selected, ...otherGenerations].filter(({ compression }) => compression !== this.store.compression)
  }

  private duplicatesOf(session: HeadedSession): HeadedSession[] {
    return (this.namesakes.get(basename(session.id)) ?? []).filter(({ id }) => id !== session.id)
  }

  private isListedTwice(session: HeadedSession): boolean {
    return isListable(session) && this.duplicatesOf(session).some(isListable)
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

  private blockedByOthers({ id, file }: HeadedSession): Finding[] {
    const lookup = this.provider === 'dsh' && this.store.lookupFaults?.get(basename(id))
    if (lookup) return [storeFinding('lookup-fails', { message: `the log is sound, but ${lookup}`, file: id })]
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

function isConflictCopy(path: string): boolean {
  return path.split('/').some((name) => !isProjectKey(name) && CONFLICT_COPY.test(name))
}

export function passedOverFinding(file: string): Finding {
  const message = isConflictCopy(file)
    ? 'this log is named as a sync tool names a conflict copy. DSH does not read it, and it may hold turns that the original lacks'
    : 'this file is a session log, but DSH does not read it here'
  return storeFinding('log-passed-over', { message, file })
}

function platformFaults(session: HeadedSession): Finding[] {
  if (!session.isOnWrongPlatform) return []
  const message =
    'the session was written on Windows. On Linux or macOS its cwd is not absolute, so DSH neither lists nor opens it'
  const file = fileId(session, session.selected.name)
  return [storeFinding('other-platform', { message, file, line: 1, keyPath: ['cwd'] })]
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

function notesOn({ id, isLink, isFromWindows, isOnWrongPlatform, refusal }: HeadedSession): EntryFinding[] {
  const notes: EntryFinding[] = []
  if (refusal?.code === 'misplaced-log' && isConflictCopy(id)) {
    const message = 'the directory is named as a sync tool names a conflict copy'
    notes.push(storeFinding('conflict-copy', { message, file: id }))
  }
  if (isLink)
    notes.push(
      storeFinding('linked-directory', {
        message: 'the session directory is a link: DSH opens it by id, but does not list it',
        file: id,
      }),
    )
  if (isFromWindows && !isOnWrongPlatform) {
    const note = storeFinding('windows-session', {
      message: 'the session was written on Windows, and opens only there',
    })
    notes.push(process.platform === 'win32' ? note : { ...note, successor: 'refused' })
  }
  return notes
}
