// Holds what a user's catalog made of a fixture against the fixture and the reference catalog. Only what no format
// could mean is an error, since a fork may have events and versions of its own.

import { isDeclared } from '../../conversation/damage.ts'
import { catalogFor, scanWith } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, ScanSink } from '../../formats/kernel/catalog-api.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../formats/kernel/model.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { nearestTarget, NEWEST_VERSION } from '../../formats/targets.ts'
import type { Finding } from '../../report/model.ts'
import { plural } from '../../report/reporters/text.ts'
import { gateFinding } from './codes.ts'
import { type FixtureReadOptions, type FixtureSource, readFixture } from './fixtures/read.ts'
import type { FixtureJobOptions } from './options.ts'
import { type Restored, type RestoreFailure, restoreFixture } from './restore.ts'

/** Every format has these, and no edge adds or drops one without a reason in the log. */
const CONVERSATION = ['user/message', 'assistant/message', 'tool/result', 'turn/start', 'turn/end']
/** Within one format, these also keep their order. */
const ORDERED = [...CONVERSATION, 'tool/call']
/** What the reference says of a log that is only not its own. */
const FOREIGN_CODES = new Set(['unknown-event-type', 'unknown-source-kind', 'unknown-content-kind'])
const ONLY_YOURS =
  'The reference catalog restores this log, so look at your code first. Was an event type removed or renamed, or a rule made stricter? Take that back, or add a format version that migrates such logs.'
/** No reader takes these: a gap in the seqs, and an event with no type. */
const NONSENSE: unknown[] = [
  { type: 'turn/start', seq: 7, time: 0, data: { turn: 1 } },
  { seq: 0, time: 0 },
]

/** The events of a log, and how many of each type it has. */
export class Census implements ScanSink {
  total = 0
  readonly events: SessionEvent[] = []
  isDense = true
  /** A hash of the types that keep their order. */
  order = 0
  private readonly types = new Map<unknown, number>()

  emitEvent(event: SessionEvent | JsonObject): void {
    const { type, seq } = membersOf(event)
    if (seq !== this.total++) this.isDense = false
    const place = ORDERED.indexOf(type as string)
    if (place >= 0) this.order = (Math.imul(this.order, 31) + place + 1) | 0
    this.types.set(type, this.count(type) + 1)
    this.events.push(event as SessionEvent)
  }

  emitRun(run: { expand(): Iterable<SessionEvent> }): void {
    for (const event of run.expand()) this.emitEvent(event)
  }

  count(type: unknown): number {
    return this.types.get(type) ?? 0
  }

  /** The types of which this has more than `other`. */
  beyond(other: Census): unknown[] {
    return [...this.types.keys()].filter((type) => this.count(type) > other.count(type))
  }
}

export interface FirstOpinion {
  catalog: Catalog
  restored: Restored
  /** Of the events that the catalog gave. */
  census: Census
  sourceVersion: number | undefined
  losses?: Losses
}

type Losses = Record<string, string>

/** What the config's edges drop on purpose, so that their catalog may too. */
export function declaredLosses({ config }: FixtureJobOptions): Losses {
  return Object.fromEntries(
    (config?.edges ?? []).flatMap((edge) => Object.entries(membersOf(membersOf(edge).losses))),
  ) as Losses
}

/** Reads the fixture again, since a catalog may change the rows that it is given. */
export async function secondOpinion(
  source: FixtureSource,
  { catalog, restored, census, sourceVersion = Infinity, losses }: FirstOpinion,
  { limits, signal }: FixtureReadOptions,
): Promise<Finding[]> {
  const { currentVersion: version } = catalog
  const reference = referenceFor(version)
  const findings = altered(unsound(restored, census, version))
  const expected = new Census()
  const isKnown = sourceVersion <= NEWEST_VERSION
  const ours = isKnown
    ? (await restoreFixture(source, reference, { limits, signal, sink: expected })).outcome
    : undefined
  if (ours?.verdict === 'restored') {
    const isSameFormat = reference.currentVersion === version
    const change = isSameFormat
      ? (atSameFormat(expected, census, reference) ?? misplaced(ours, restored))
      : later(expected, census)
    // The reference has no v0, and the edge from it changes what early logs say.
    const canCompare = reference.currentVersion <= version
    return [
      ...findings,
      ...altered(change ?? (canCompare ? await damaged(expected, census, isSameFormat, losses) : undefined)),
    ]
  }

  const stored = new Census()
  let header!: JsonObject
  await readFixture(
    source,
    { limits, signal },
    { onHeader: (read) => (header = read), onRow: (row) => stored.emitEvent(row) },
  )
  findings.push(...altered(againstRows(stored, census, sourceVersion === version)))
  if (ours?.refusal) findings.push(disagreement(ours.refusal, acceptsNonsense(catalog, header), version))
  return findings
}

function referenceFor(version: number): Catalog {
  return catalogFor(referenceCatalog(version >= NEWEST_VERSION ? 'latest' : nearestTarget(version)), [])
}

/** DSH's catalog judges most rules once it has the whole log, and names no row. The reference knows the place. */
export async function placed(
  source: FixtureSource,
  { finding, refusal }: RestoreFailure,
  { headerLine, version }: { headerLine: number | undefined; version: number },
  { limits, signal }: FixtureReadOptions,
): Promise<Finding> {
  if (!refusal || headerLine === undefined || finding.keyPath) return finding
  const { outcome } = await restoreFixture(source, referenceFor(version), { limits, signal })
  if (outcome.verdict === 'restored') return { ...finding, hint: ONLY_YOURS }
  if (!outcome.refusal) return finding
  const { code, message, line, column, seq, eventType, keyPath } = outcome.finding
  // The reference may have stopped at what is only the fork's own.
  const isAnother = FOREIGN_CODES.has(code) && refusal.verdict !== 'unsupported'
  const fits = finding.line === line || (finding.line === headerLine && !isAnother)
  const hint = `The place is from the reference catalog, which refuses the log too, perhaps for another fault (${code}): ${message}`
  return fits ? { ...finding, hint, line, column, seq, eventType, keyPath } : finding
}

function altered(message: string | undefined): Finding[] {
  return message === undefined ? [] : [gateFinding('catalog-alters-log', { message })]
}

/** What holds in every format. */
function unsound({ header }: Restored, { isDense }: Census, version: number): string | undefined {
  if (header.version !== version) return `the restored header is not one of v${version}`
  return isDense ? undefined : 'the restored events are not numbered from 0 without a gap'
}

function counts(expected: Census, observed: Census, type?: string): string {
  const [due, given] = type ? [expected.count(type), observed.count(type)] : [expected.total, observed.total]
  return `the catalog restores ${plural(given, type ? `${type} event` : 'event')}, and the reference ${due}`
}

/** A fork may rename a plugin's events, and add events of its own types. */
function atSameFormat(expected: Census, observed: Census, { parts }: Catalog): string | undefined {
  const known = new Set<unknown>(parts!.eventTypes)
  const type = ORDERED.find((each) => expected.count(each) !== observed.count(each))
  const invents = observed.total > expected.total && observed.beyond(expected).some((each) => known.has(each))
  if (type || invents || observed.total < expected.total) return counts(expected, observed, type)
  return observed.order === expected.order ? undefined : 'the catalog restores the conversation in another order'
}

/** In a later format, two logs without times show only that a value is gone or changed. The edge's laws tell the rest. */
async function damaged(
  expected: Census,
  observed: Census,
  isSameFormat: boolean,
  losses?: Losses,
): Promise<string | undefined> {
  const { conversationDamage, describeDamage } = await import('../../conversation/compare.ts')
  const damage = conversationDamage(expected.events, observed.events).find(
    ({ kind, doubt, column }) =>
      (isSameFormat ? !doubt || doubt.isExact : !doubt && (kind === 'lost' || kind === 'altered')) &&
      !isDeclared(losses, column),
  )
  return damage && `compared with the reference, ${describeDamage(damage)}`
}

/** Each event that a fork adds may move the inherited cut by one. */
function misplaced(expected: Restored, observed: Restored): string | undefined {
  if (observed.header.id !== expected.header.id) return 'the restored header has another id'
  const [due, given] = [expected.inheritedEventCount, observed.inheritedEventCount]
  if (given >= due && given - due <= observed.eventCount - expected.eventCount) return undefined
  return `the catalog counts ${plural(given, 'inherited event')}, and the reference ${due}`
}

/** A format of the fork's own may rename any type, and drop any that is not part of the conversation. */
function later(expected: Census, observed: Census): string | undefined {
  const [gained, lost] = [observed.beyond(expected), expected.beyond(observed)]
  const type = CONVERSATION.find((each) =>
    lost.includes(each) ? gained.length === 0 : gained.includes(each) && lost.length === 0,
  )
  return type && counts(expected, observed, type)
}

/** Without the reference, the rows still say how much there was. */
function againstRows(stored: Census, observed: Census, isCurrent: boolean): string | undefined {
  const spoken = CONVERSATION.reduce((sum, type) => sum + stored.count(type), 0)
  if (observed.total >= (isCurrent ? stored.total : spoken)) return undefined
  return `the catalog restores ${plural(observed.total, 'event')} from ${plural(stored.total, 'row')}`
}

function acceptsNonsense(catalog: Catalog, header: JsonObject): boolean {
  return NONSENSE.some((row) => {
    try {
      const scan = scanWith(catalog, structuredClone(header), { recovery: 'strict', validation: 'current' })
      scan.decodeRow(structuredClone(row), 2)
      return Boolean(scan.finish())
    } catch {
      // The refusal that any catalog should give.
      return false
    }
  })
}

function disagreement(refusal: Refusal, checksNothing: boolean, version: number): Finding {
  const { code, stage, verdict, line, seq, eventType, keyPath } = refusal
  const members = {
    message: `the reference refuses this log (${code}): ${refusal.message}`,
    line,
    seq,
    eventType,
    keyPath,
  }
  if (checksNothing) return gateFinding('catalog-checks-nothing', members)
  // DSH's Session is a package apart from the catalog, and a later format may map what an earlier one could not.
  const isExpected =
    FOREIGN_CODES.has(code) || stage === 'session' || (version > NEWEST_VERSION && verdict === 'unsupported')
  return gateFinding('reference-disagrees', { ...members, ...(isExpected && { severity: 'note' }) })
}
