// Restores one fixture through a catalog, and turns whatever stops that into a verdict and a finding.

import { ownTrouble } from '../../base/own-trouble.ts'
import { safeErrorText } from '../../base/privacy/error-text.ts'
import { scanWith } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, Scan, ScanResult, ScanSink } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { isCount } from '../../formats/kernel/json.ts'
import type { SessionEvent } from '../../formats/kernel/model.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { collectInto } from '../../formats/kernel/sinks.ts'
import { BYTES_CODES } from '../../logs/bytes/codes.ts'
import { errnoOf, LimitError, LogError } from '../../logs/bytes/errors.ts'
import { findingsOf, refusalFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'
import { fixtureFault, gateFinding, ONE_OBJECT_A_LINE } from './codes.ts'
import { columnOf } from './fixtures/column.ts'
import type { Omissions } from './fixtures/materialize.ts'
import { type FixtureReadOptions, type FixtureSource, readFixture, readFixtureLine } from './fixtures/read.ts'

export interface RestoreFailure {
  verdict: 'unsupported' | 'malformed' | 'not-judged'
  finding: Finding
  /** Set when it was the catalog that refused. */
  refusal?: Refusal
}

export interface Restored extends ScanResult {
  verdict: 'restored'
  /** Empty unless `keepEvents` was set. */
  events: SessionEvent[]
  omissions: Omissions
}

export interface Restoration {
  outcome: Restored | RestoreFailure
  /** The header's version, when it has a valid one. */
  sourceVersion: number | undefined
  hasByteOrderMark: boolean
  /** Set once the catalog has taken the header. */
  headerLine?: number
}

/** Nothing is recovered, and the current format's own validation applies. Rejects only when `signal` aborts. */
export async function restoreFixture(
  source: FixtureSource,
  catalog: Catalog,
  options: FixtureReadOptions & { keepEvents?: boolean; sink?: ScanSink; onStart?: (omissions: Omissions) => void },
): Promise<Restoration> {
  let sourceVersion: number | undefined
  let hasByteOrderMark = false
  const events: SessionEvent[] = []
  const sink = options.keepEvents ? collectInto(events) : options.sink
  let scan!: Scan
  let acceptedAt: number | undefined
  try {
    const omissions = await readFixture(source, options, {
      onByteOrderMark: () => (hasByteOrderMark = true),
      onHeader(header, headerLine, omitted) {
        options.onStart?.(omitted)
        if (!('version' in header)) throw fixtureFault('header-without-version', headerLine)
        if (isCount(header.version)) sourceVersion = header.version
        scan = scanWith(catalog, header, { recovery: 'strict', validation: 'current', headerLine, sink })
        acceptedAt = headerLine
      },
      onRow: (row, line) => scan.decodeRow(row, line),
    })
    const { header, inheritedEventCount, eventCount } = scan.finish()
    for (const event of events) options.sink?.emitEvent(event, {})
    const outcome: Restored = { verdict: 'restored', header, inheritedEventCount, eventCount, events, omissions }
    return { outcome, sourceVersion, hasByteOrderMark }
  } catch (error) {
    options.signal?.throwIfAborted()
    return { outcome: await failureOf(error, source, options), sourceVersion, hasByteOrderMark, headerLine: acceptedAt }
  }
}

/** What an error from reading or restoring a fixture means for it. */
export async function failureOf(
  error: unknown,
  source: FixtureSource,
  options: FixtureReadOptions,
): Promise<RestoreFailure> {
  const trouble = ownTrouble(error)
  if (trouble) throw trouble
  if (error instanceof LogError) {
    const { code, message, details } = error
    const verdict = error instanceof LimitError ? 'not-judged' : 'malformed'
    // In a fixture, invalid JSON is more often a slip of the hand than damage.
    const hint = code === 'invalid-json' ? ONE_OBJECT_A_LINE : details.hint
    return { verdict, finding: refusalFinding({ code, message, ...details, hint }) }
  }
  const refusal = refusalOf(error)
  if (refusal) return { verdict: refusal.verdict, finding: await located(refusal, source, options), refusal }
  const errno = errnoOf(error)
  if (errno) return unreadable('file', errno)
  const message = `the restore stopped without a verdict: ${safeErrorText(error)}`
  return { verdict: 'not-judged', finding: gateFinding('restore-crashed', { message }) }
}

export function unreadable(what: 'file' | 'folder', errno: string): RestoreFailure {
  const message = `the ${what} cannot be read (${errno})`
  const hint = "Make it readable, or list it in the config's gate.exclude."
  return { verdict: 'not-judged', finding: findingsOf(BYTES_CODES)('unreadable', { message, hint }) }
}

/** Lines are not kept while restoring, so the one at fault is read again to find the key in it. */
async function located(refusal: Refusal, source: FixtureSource, options: FixtureReadOptions): Promise<Finding> {
  const { line, keyPath } = refusal
  const column = keyPath && line ? columnOf(await readFixtureLine(source, line, options), keyPath) : undefined
  return { ...refusalFinding(refusal), column }
}
