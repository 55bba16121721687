// Restores one fixture through a catalog, and turns whatever stops that into a verdict and a finding.

import { scanWith } from '../format/any-catalog.ts'
import type { Catalog, Scan, ScanResult, ScanSink } from '../format/catalog-api.ts'
import { refusalOf } from '../format/errors.ts'
import { isCount } from '../format/json.ts'
import type { JsonObject, SessionEvent } from '../format/model.ts'
import type { Refusal } from '../format/refusal.ts'
import type { Finding } from '../report/model.ts'
import { DamagedLogError, errnoOf, LimitError, LogError } from '../storage/errors.ts'
import { columnOf } from './fixtures/column.ts'
import type { Omissions } from './fixtures/materialize.ts'
import { type FixtureReadOptions, type FixtureSource, readFixture, readFixtureLine } from './fixtures/read.ts'

export interface Failure {
  verdict: 'unsupported' | 'malformed' | 'not-judged'
  finding: Finding
}

export interface Restored extends ScanResult {
  verdict: 'restored'
  /** Empty unless `keepEvents` was set. */
  events: SessionEvent[]
  omissions: Omissions
}

export interface Restoration {
  outcome: Restored | Failure
  /** The header's version, when it has a valid one. */
  sourceVersion?: number
  hasByteOrderMark?: true
}

/** The gate's policy: nothing is recovered, and the result must pass the current format's own validation. */
export const STRICT = { recovery: 'strict', validation: 'current' } as const

/** Rejects only when `signal` aborts. */
export async function restoreFixture(
  source: FixtureSource,
  catalog: Catalog,
  options: FixtureReadOptions & { keepEvents?: boolean },
): Promise<Restoration> {
  const seen: Omit<Restoration, 'outcome'> = {}
  const events: SessionEvent[] = []
  const sink = options.keepEvents ? collector(events) : undefined
  let scan!: Scan
  try {
    const omissions = await readFixture(source, options, {
      onByteOrderMark: () => (seen.hasByteOrderMark = true),
      onHeader(header, headerLine) {
        requireVersion(header, headerLine)
        if (isCount(header.version)) seen.sourceVersion = header.version
        scan = scanWith(catalog, header, { ...STRICT, headerLine, sink })
      },
      onRow: (row, line) => scan.decodeRow(row, line),
    })
    return { ...seen, outcome: { verdict: 'restored', ...scan.finish(), events, omissions } }
  } catch (error) {
    options.signal?.throwIfAborted()
    return { ...seen, outcome: await failureOf(error, source, options) }
  }
}

/** What an error from reading or restoring a fixture means for it. */
export async function failureOf(error: unknown, source: FixtureSource, options: FixtureReadOptions): Promise<Failure> {
  const refusal = refusalOf(error)
  if (refusal) return { verdict: refusal.verdict, finding: await located(refusal, source, options) }
  if (error instanceof LogError) {
    const { code, message, details } = error
    const verdict = error instanceof LimitError ? 'not-judged' : 'malformed'
    return { verdict, finding: { severity: 'error', code, message, ...details } }
  }
  const errno = errnoOf(error)
  if (errno) return unreadable('file', errno)
  const message = `the restore stopped without a verdict: ${String(error)}`
  return { verdict: 'not-judged', finding: { severity: 'error', code: 'restore-crashed', message } }
}

export function unreadable(what: 'file' | 'folder', errno: string): Failure {
  const message = `the ${what} cannot be read (${errno})`
  const hint = "Make it readable, or list it in the config's gate.exclude."
  return { verdict: 'not-judged', finding: { severity: 'error', code: 'unreadable', message, hint } }
}

/** Lines are not kept while restoring, so the one at fault is read again to find the key in it. */
async function located(refusal: Refusal, source: FixtureSource, options: FixtureReadOptions): Promise<Finding> {
  const { code, message, hint, line, seq, eventType, keyPath } = refusal
  const column = keyPath && line ? columnOf(await readFixtureLine(source, line, options), keyPath) : undefined
  return { severity: 'error', code, message, hint, line, column, seq, eventType, keyPath }
}

function requireVersion(header: JsonObject, line: number): void {
  if ('version' in header) return
  const hint = "Add it. If the file is not a session of any format, list it in the config's gate.unversioned."
  throw new DamagedLogError('header-without-version', 'the header does not declare a format version', { line, hint })
}

function collector(events: SessionEvent[]): ScanSink {
  return {
    emitEvent: (event) => events.push(event),
    emitRun(run) {
      for (const event of run.expand()) events.push(event)
    },
  }
}
