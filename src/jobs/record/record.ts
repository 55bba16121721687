// Turns a stored session and its children into the projected fixtures of one scenario.

import { join, resolve } from 'node:path'
import { workingOn } from '../../base/threads/watch.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { defaultRoot } from '../../logs/bytes/layout.ts'
import { plainBytesAt } from '../../logs/bytes/size.ts'
import { type LoadedCatalog, openCatalog } from '../../project/catalogs.ts'
import { atCheckoutFormat } from '../../project/checkout.ts'
import { supervised, supervisedIfForeign, wantsSmallHeap } from '../../project/threads/supervised.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Report } from '../../report/model.ts'
import { gateFinding } from '../gate/codes.ts'
import { type Fixture, idOf } from '../gate/fixtures/discovery.ts'
import { CWD_TOKEN } from '../gate/fixtures/materialize.ts'
import { fixtureName } from '../gate/fixtures/names.ts'
import { failed } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { failureOf, type Restoration, type RestoreFailure, restoreFixture } from '../gate/restore.ts'
import { guardExisting, outputsIn } from './destination.ts'
import { explained, type FixtureDraft, restoredDraft, writeDrafts } from './drafts.ts'
import { exactLine } from './exact-line.ts'
import { familyOf, findLog } from './family.ts'
import { restoreAsGate } from './gated.ts'
import { isAbsoluteAnywhere, Redaction } from './redact.ts'
import { readSourceLog, type SourceLog } from './source-log.ts'
import { type Spool, withSpool } from './spool.ts'

export interface RecordOptions extends FixtureJobOptions {
  /** A log file, a session's folder, an unzipped export, or the id of a session in `root`. */
  session: string
  /** The folder to write to. */
  scenario: string
  /** The store in which an id is looked up. Defaults to DSH's. */
  root?: string
  /** Allows replacing fixtures of the current generation. Older ones are never replaced. */
  force?: boolean
  /** Keeps the conversation, which is otherwise replaced. Credentials are still replaced. */
  keepText?: boolean
}

interface JudgedLog extends SourceLog {
  source: Fixture
  /** Absent for a log that restores. */
  refusal?: RestoreFailure
}

const ENTRY = 'src/jobs/record/record.entry'

/** Each fixture keeps the format of its log. Nothing is written unless each gets its log's verdict. */
export async function record(options: RecordOptions): Promise<Report<GateDetails>> {
  return supervisedIfForeign(ENTRY, recordHere, await atCheckoutFormat(options))
}

function recordHere(options: RecordOptions): Promise<Report<GateDetails>> {
  return withSpool((spool) => recordWith(spool, options))
}

async function recordWith(spool: Spool, options: RecordOptions): Promise<Report<GateDetails>> {
  const cwd = resolve(options.cwd ?? '.')
  const at = (path: string): Fixture => ({ id: idOf(path, options.config?.dir ?? cwd), path })
  const root = options.root && resolve(cwd, options.root)
  const folder = resolve(cwd, options.scenario)
  const family = await familyOf(findLog(options.session, root ?? defaultRoot(), cwd), options)
  if (wantsSmallHeap(family.logs.map(plainBytesAt), options)) return supervised(ENTRY, recordHere, options)
  const outputs = outputsIn(folder, family.logs, root)
  const loaded = await openCatalog(options)
  const { catalog, subject } = loaded
  const report = async (drafts: FixtureDraft[]): Promise<Report<GateDetails>> =>
    createReport('record', subject, await writeDrafts(folder, drafts, outputs))

  const redaction = await Redaction.of(family.headers, options.keepText)
  const learnerFor = (header: JsonObject) => redaction.learnerFor(header)
  const logs: JudgedLog[] = []
  const damaged: FixtureDraft[] = []
  for (const source of family.logs.map(at)) {
    const log = await workingOn(source.id, () =>
      judgedLog(source, () => readSourceLog(source.path, spool, learnerFor, options), loaded, options),
    )
    if ('verdict' in log) damaged.push({ ...source, ...failed(log) })
    else logs.push(log)
  }
  if (damaged.length > 0) return report(damaged)

  const drafts: FixtureDraft[] = []
  for (const [role, log] of logs.entries()) {
    const content = await redaction.rewrite(log, role, spool, options.signal)
    const version = log.header.version as number
    const target = at(join(folder, fixtureName({ role, version })))
    const restoration = await workingOn(target.id, () => restoreFixture(content, catalog, options))
    const draft = draftOf(log, target, content, restoration)
    if (role === 0 && options.keepText) draft.findings.push(gateFinding('message-text-kept'))
    for (const path of role === 0 ? family.unknown : []) {
      draft.findings.push(gateFinding('possible-child-unreadable', { file: at(path).id }))
    }
    if (log.torn) draft.findings.push(gateFinding('torn-tail-left-out'))
    drafts.push(
      await guardExisting(draft, options.force === true && version === catalog.currentVersion && !log.refusal),
    )
  }
  return report(drafts)
}

/** A failure for a log that no fixture could stand for: it is damaged, or got no verdict. */
async function judgedLog(
  source: Fixture,
  read: () => Promise<SourceLog>,
  loaded: LoadedCatalog,
  options: RecordOptions,
): Promise<JudgedLog | RestoreFailure> {
  try {
    const log = await read()
    const header = isAbsoluteAnywhere(log.header.cwd) ? { ...log.header, cwd: CWD_TOKEN } : log.header
    const { outcome, sourceVersion } = await restoreAsGate(log.body.below(exactLine(header)), loaded, options)
    if (outcome.verdict === 'restored') return { ...log, source }
    if (!log.isWhole) return explained(outcome, 'not recorded, because its seqs or references are damaged')
    const canRecord = sourceVersion !== undefined && outcome.verdict !== 'not-judged'
    return canRecord ? { ...log, source, refusal: outcome } : outcome
  } catch (error) {
    options.signal?.throwIfAborted()
    return failureOf(error, source.path, options)
  }
}

/** The fixture of a refused log is written, and fails as it would in the gate. */
function draftOf(
  { source, refusal }: JudgedLog,
  target: Fixture,
  content: Iterable<Buffer>,
  fixture: Restoration,
): FixtureDraft {
  if (!refusal) return restoredDraft(target, content, fixture)
  const { outcome } = fixture
  return outcome.verdict !== 'restored' && gistOf(outcome) === gistOf(refusal)
    ? { ...target, content, ...failed(outcome) }
    : {
        ...source,
        ...failed(explained(refusal, 'not recorded, because a fixture would not be refused in the same way')),
      }
}

function gistOf({ verdict, finding }: RestoreFailure): string {
  return [verdict, finding.code, finding.line].join()
}
