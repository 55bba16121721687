// Where one id has several logs, finds the one that holds all of the others.

import { realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { digestOf } from '../../base/digest.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { isCount, membersOf } from '../../formats/kernel/json.ts'
import type { ChildFact, SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import type { Target } from '../../formats/targets.ts'
import { LimitError } from '../../logs/bytes/errors.ts'
import { compressionOf } from '../../logs/bytes/layout.ts'
import { checkPlace, decodeHeader } from '../../logs/open/header.ts'
import type { OpenPolicy } from '../../logs/open/policy.ts'
import { refusalFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'
import { hasWindowsCwd } from '../audit/catalogs.ts'
import { storeFinding } from '../audit/codes.ts'
import type { GoingOnOptions } from '../audit/going-on.ts'
import { findLostEvents, Landmarks, predecessorsOf } from '../audit/predecessors.ts'
import { fileId, type Store, type StoredSession } from '../audit/store.ts'
import { failedRead } from '../audit/verdict.ts'
import { repairFinding } from './codes.ts'
import { LogContent } from './content.ts'
import { mendLog } from './corrections/mend.ts'
import type { Mending } from './corrections/model.ts'
import { Unrepairable } from './outcomes.ts'

export interface RepairContext extends GoingOnOptions {
  store: Store
  target: Target
  policy: OpenPolicy
  /** Whether the owner has named the store's encoding. */
  isEncodingKnown?: boolean
  signal?: AbortSignal
}

/** A migration or a resume adds these to the end of a log. They say nothing that a longer log would lack. */
const AFTERWORDS = new Set<unknown>(['subagent/catalog', 'session/end-seed'])

/** One file that holds a session. What keeps it from being read is thrown as `Unrepairable`. */
export class Copy {
  readonly session: StoredSession
  readonly name: string
  readonly content: LogContent
  private readonly context: RepairContext
  private first: Promise<unknown> | undefined
  private rows: Promise<string[]> | undefined
  private events: Promise<string[] | undefined> | undefined

  constructor(
    session: StoredSession,
    { name, version = 0 }: { name: string; version?: number },
    context: RepairContext,
  ) {
    const file = { path: join(session.directory, name), version, compression: compressionOf(name) }
    this.session = session
    this.name = name
    this.context = context
    this.content = new LogContent(file, fileId(session, name), {
      limits: context.policy.limits,
      signal: context.signal,
    })
  }

  /** Puts what `work` meets in this file as findings. */
  async reading<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work()
    } catch (error) {
      const refusal = refusalOf(error)
      if (!refusal && !(error instanceof LimitError)) throw error
      throw new Unrepairable([{ ...(refusal ? refusalFinding(refusal) : failedRead(error)), file: this.content.id }])
    }
  }

  storedHeader(): Promise<unknown> {
    return (this.first ??= this.reading(() => this.content.header()))
  }

  /** In the current format. The version is the header's own. */
  async header(): Promise<SessionHeader> {
    const stored = await this.storedHeader()
    const { version, seq0, seq = seq0 } = membersOf(stored)
    if (seq === 0) throw new Unrepairable([repairFinding('header-lost', { file: this.content.id, line: 1 })], true)
    const file = { ...this.content.file, ...(isCount(version) && { version }) }
    return this.reading(async () => decodeHeader(this.context.policy, file, JSON.stringify(stored)).header)
  }

  /** Throws unless DSH on this host would take the header, where the file lies. */
  async requireUsableHeader(): Promise<SessionHeader> {
    const header = await this.header()
    if (process.platform !== 'win32' && hasWindowsCwd(await this.storedHeader())) {
      throw new Unrepairable([storeFinding('other-platform', { file: this.content.id, line: 1 })], true)
    }
    await this.reading(() => checkPlace(this.content.file, header, realpath))
    return header
  }

  /** Whether the other's rows are the first of its own. Failing that, the two are compared as migrated and corrected. */
  async holds(other: Copy): Promise<boolean> {
    if (other === this) return true
    const versions = [membersOf(await this.storedHeader()).version, membersOf(await other.storedHeader()).version]
    const holdsBy = async (digestsOf: (copy: Copy) => Promise<string[] | undefined>) => {
      const [own, others] = [await digestsOf(this), await digestsOf(other)]
      return own !== undefined && others !== undefined && others.every((digest, index) => digest === own[index])
    }
    if (versions[0] === versions[1] && (await holdsBy((copy) => copy.rowDigests()))) return true
    return holdsBy((copy) => copy.eventDigests())
  }

  /** The warnings for the older generations beside it that have events which it lacks. */
  async stalePredecessors(): Promise<Map<Copy, Finding>> {
    const { session, context } = this
    const stale = new Map<Copy, Finding>()
    const older = predecessorsOf(session)
    const landmarks = new Landmarks()
    if (older.length > 0) await this.reading(() => this.content.read((row) => landmarks.add(row as SessionEvent)))
    for (const file of older) {
      const [lost] = await findLostEvents(session, file, landmarks, { ...context, limits: context.policy.limits })
      if (lost?.code === 'stale-successor') stale.set(new Copy(session, file, context), lost)
      else if (lost) throw new Unrepairable([lost])
    }
    return stale
  }

  mend(header: unknown, children: readonly ChildFact[]): Promise<Mending> {
    const { target, modelAdapter } = this.context
    return this.reading(() =>
      mendLog({ header, read: (onRow) => this.content.read(onRow), children, target, modelAdapter }),
    )
  }

  rowDigests(): Promise<string[]> {
    return (this.rows ??= this.reading(async () => {
      const digests: string[] = []
      await this.content.read((row) => digests.push(digestOf(row)))
      return digests
    }))
  }

  /** Nothing for a log that cannot be corrected. */
  eventDigests(): Promise<string[] | undefined> {
    return (this.events ??= this.reading(async () => {
      const mending = await this.mend(this.context.policy.presentHeader!(await this.storedHeader()), [])
      if (mending.outcome !== 'mended') return undefined
      const digests: string[] = []
      let said = 0
      await mending.write((row) => {
        digests.push(digestOf(row))
        if (!AFTERWORDS.has(row.type)) said = digests.length
      })
      return digests.slice(0, said)
    }))
  }
}

/** Nothing when the owner must choose: none holds all of the others, or two in different projects are as good. */
export async function longestOf(copies: readonly Copy[], { store }: RepairContext): Promise<Copy | undefined> {
  const longest: Copy[] = []
  for (const copy of copies) if (await holdsAll(copy, copies)) longest.push(copy)
  const usable: Copy[] = []
  for (const copy of longest) {
    const hasUsableHeader = await orElse(copy.requireUsableHeader(), undefined)
    if (hasUsableHeader && copy.content.file.compression === store.compression) usable.push(copy)
  }
  const best = usable.length > 0 ? usable : longest
  return best.every(({ session }) => session === best[0]!.session) ? best[0] : undefined
}

/** Gives `otherwise` for a file that cannot be used. A failure to read it is still thrown. */
export function orElse<Value, Other>(work: Promise<Value>, otherwise: Other): Promise<Value | Other> {
  return work.catch((error: unknown) => (error instanceof Unrepairable ? otherwise : Promise.reject(error)))
}

async function holdsAll(copy: Copy, others: readonly Copy[]): Promise<boolean> {
  for (const other of others) if (!(await copy.holds(other))) return false
  return true
}
