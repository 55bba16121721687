// Turns a stored session and its children into the projected fixtures of one scenario.

import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { interruptible } from '../../base/interruptible.ts'
import { CannotRunError } from '../../base/job.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import { toLines } from '../../logs/bytes/encode.ts'
import { defaultRoot } from '../../logs/bytes/layout.ts'
import { openCatalog } from '../../project/catalogs.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Report } from '../../report/model.ts'
import { gateFinding } from '../gate/codes.ts'
import { idOf } from '../gate/fixtures/discovery.ts'
import { CWD_TOKEN } from '../gate/fixtures/materialize.ts'
import { fixtureName } from '../gate/fixtures/names.ts'
import { fixtureText } from '../gate/fixtures/write.ts'
import { failed } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { type RestoreFailure, failureOf, restoreFixture } from '../gate/restore.ts'
import { checkedDraft, type FixtureDraft, writeDrafts } from './drafts.ts'
import { familyOf, findLog } from './family.ts'
import { redact } from './redact.ts'
import { readSourceLog, type SourceLog } from './source-log.ts'

export interface RecordOptions extends FixtureJobOptions {
  /** A log file, a session's folder, an unzipped export, or the id of a session in `root`. */
  session: string
  /** The folder to write to. */
  scenario: string
  /** The store in which an id is looked up. Defaults to DSH's. */
  root?: string
  /** Allows replacing fixtures of the current generation. Older ones are never replaced. */
  force?: boolean
}

/** Each fixture keeps the format that its log is stored in. Nothing is written unless all of them restore. */
export async function record(options: RecordOptions): Promise<Report<GateDetails>> {
  const cwd = resolve(options.cwd ?? '.')
  const dir = options.config?.dir ?? cwd
  const log = findLog(options.session, resolve(cwd, options.root ?? defaultRoot()), cwd)
  const { catalog, subject } = await openCatalog(options)

  const { logs, unknown } = await familyOf(log, options)
  const sessions: SourceLog[] = []
  const refused: FixtureDraft[] = []
  for (const path of logs) {
    const session = await restorableSession(path, catalog, options)
    if ('verdict' in session) refused.push({ id: idOf(path, dir), path, ...failed(session) })
    else sessions.push(session)
  }
  if (refused.length > 0) return createReport('record', subject, writeDrafts(refused))

  await interruptible(() => redact(sessions), options.signal)
  const leftOut = unknown.map((path) => gateFinding('possible-child-unreadable', { file: idOf(path, dir) }))
  const drafts: FixtureDraft[] = []
  for (const [role, { header, rows, torn }] of sessions.entries()) {
    const version = header.version as number
    const path = join(resolve(cwd, options.scenario), fixtureName({ role, version }))
    const text = await interruptible(() => fixtureText(header, rows), options.signal)
    const draft = await checkedDraft({ id: idOf(path, dir), path }, text, catalog, options)
    if (role === 0) draft.findings.push(gateFinding('message-text-kept'), ...leftOut)
    if (torn) draft.findings.push(gateFinding('torn-tail-left-out'))
    drafts.push(guardExisting(draft, options.force === true && version === catalog.currentVersion))
  }
  return createReport('record', subject, writeDrafts(drafts))
}

/** Judged with its envelopes, since leaving them out would hide a gap in the log. */
async function restorableSession(
  path: string,
  catalog: Catalog,
  options: RecordOptions,
): Promise<SourceLog | RestoreFailure> {
  try {
    const session = await readSourceLog(path, options)
    // The log may come from a system whose paths are not absolute here.
    const text = toLines([{ ...session.header, cwd: CWD_TOKEN }, ...session.rows])
    const { outcome } = await restoreFixture(Buffer.from(text), catalog, options)
    return outcome.verdict === 'restored' ? session : outcome
  } catch (error) {
    options.signal?.throwIfAborted()
    return failureOf(error, path, options)
  }
}

function guardExisting(draft: FixtureDraft, mayReplace: boolean): FixtureDraft {
  const { text, ...unwritten } = draft
  if (text === undefined || !existsSync(draft.path) || mayReplace) return draft
  if (existingText(draft.path) === text) return { ...unwritten, title: 'unchanged' }
  return { ...unwritten, findings: [gateFinding('fixture-exists')] }
}

function existingText(path: string): string {
  try {
    return readFileSync(path, 'utf8').replaceAll('\r\n', '\n')
  } catch (cause) {
    throw new CannotRunError(`Cannot read ${path}: ${(cause as Error).message}`, { cause })
  }
}
