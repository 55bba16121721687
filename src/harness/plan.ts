// Which checks a given adapter gets: one per encoding, each either runnable or skipped with its reason.

import type { Adapter, Compression } from '../contract/adapter.ts'
import type { PublicationPolicy } from '../contract/api.ts'
import { missingInstrument } from '../report/coverage.ts'
import type { ListDetails, RunDetails } from '../report/details/run.ts'
import type { Result } from '../report/model.ts'
import { skipFinding, skippedResult } from '../report/results.ts'
import { idMatcher } from '../report/selection.ts'
import type { Check, Need } from './check.ts'
import { checkFinding } from './codes.ts'
import type { Skip } from './skip.ts'
import { topicOf } from './topics.ts'

/** A check that has not run, as other processes know it. */
export interface CheckOutline extends Pick<Check, 'id'>, Partial<Pick<Check, 'title' | 'rules' | 'needs'>> {
  topic?: string
  /** Why it cannot run. */
  skip?: Skip
}

export interface PlannedCheck extends Check, Pick<CheckOutline, 'topic' | 'skip'> {
  /** Absent for an adapter without `files`. */
  compression?: Compression
}

const ENCODING_NAMES = { none: 'raw', zstd: 'zstd' } as const

export function planChecks(checks: readonly Check[], adapter: Adapter): PlannedCheck[] {
  return checks.flatMap((check) =>
    encodingsOf(check, adapter).map((compression) => {
      const id = compression ? `${check.id}/${ENCODING_NAMES[compression]}` : check.id
      const unmet = check.needs.flatMap((need) => unmetNeed(need, adapter) ?? [])
      return {
        ...check,
        id,
        compression,
        topic: topicOf(check),
        skip: decidingSkip(unmet, declaredSkip(id, check, adapter)),
      }
    }),
  )
}

export function policyOf(adapter: Adapter): PublicationPolicy {
  return adapter.publishes ?? 'on-write-open'
}

export function detailsOf({ rules = [], topic }: CheckOutline): RunDetails {
  return { rules, ...(topic && { topic }) }
}

export function skippedCheck(check: CheckOutline, { why, reason, hooks, declared }: Skip): Result<RunDetails> {
  const result = skippedResult(check, why, reason, {
    ...detailsOf(check),
    ...(hooks && { hooks }),
    ...(declared && { declared }),
  })
  if (declared) return { ...result, findings: [checkFinding('skipped-by-adapter', { message: reason })] }
  const hint = missingInstrument(result)?.remedy
  return hint ? { ...result, findings: [skipFinding(why, { message: reason, hint })] } : result
}

/** How `list` shows a check. None is run there, and a report has no other status for that. */
export function listedCheck({ id, title, rules = [], needs = [], skip }: CheckOutline): Result<ListDetails> {
  const skipped = skip && skippedCheck({ id, rules }, skip)
  return {
    id,
    title,
    status: 'skipped',
    findings: skipped?.findings ?? [],
    details: { rules, ...skipped?.details, needs },
  }
}

function encodingsOf({ needs }: Check, { files }: Adapter): (Compression | undefined)[] {
  if (!files || needs.includes('projectionCache') || needs.includes('one-encoding')) return [undefined]
  if (needs.includes('raw')) return ['none']
  if (needs.includes('zstd')) return ['zstd']
  return (['none', 'zstd'] as const).filter((compression) => files.compressions.includes(compression))
}

/** A hook is only worth naming when adding it would let the check run. */
function decidingSkip(unmet: readonly Skip[], declared: Skip | undefined): Skip | undefined {
  const fixed = unmet.find(({ why }) => why !== 'needs-hook') ?? declared
  if (fixed || unmet.length === 0) return fixed
  return needsHooks(...new Set(unmet.flatMap(({ hooks }) => hooks!)))
}

function declaredSkip(id: string, check: Check, { outOfReach = [] }: Adapter): Skip | undefined {
  const entry = outOfReach.find(
    ({ rules = [], checks = [] }) =>
      rules.some((rule) => check.rules.includes(rule)) || (checks.length > 0 && idMatcher(checks)(id)),
  )
  return entry && { why: entry.why, reason: entry.reason, declared: true }
}

function unmetNeed(need: Need, adapter: Adapter): Skip | undefined {
  const { files, writers } = adapter
  switch (need) {
    case 'files':
      return unless(files, "It is about DSH's JSONL layout, and the adapter declares no `files`.")
    case 'raw':
    case 'zstd': {
      const offered = files?.compressions.some((compression) => ENCODING_NAMES[compression] === need)
      return unmetNeed('files', adapter) ?? unless(offered, `The provider does not offer the ${need} encoding.`)
    }
    case 'plant':
      return files || adapter.plant !== undefined ? undefined : needsHooks(need)
    case 'failWrites':
      return adapter.server ? undefined : unmetNeed('reads-in-outage', adapter)
    case 'reads-in-outage':
      return files || adapter.failWrites !== undefined ? undefined : needsHooks('failWrites')
    case 'server':
      return unless(adapter.server ?? !files, 'It is about stores behind a socket, and the adapter declares `files`.')
    case 'live':
    case 'writers':
      return adapter[need] === undefined ? needsHooks(need) : undefined
    case 'parentSource':
      return unless(adapter[need], 'It is about DSH 0.2.3 and later, and the adapter does not declare `parentSource`.')
    case 'cross-process':
      return (
        unmetNeed('writers', adapter) ?? unless(writers?.exclusion === need, 'Writers are excluded per instance only.')
      )
    case 'on-write-open':
    case 'on-any-open':
      return unless(policyOf(adapter) === need, `It is about providers that publish ${need.replaceAll('-', ' ')}.`)
    case 'history':
      return unless(adapter.formatVersion > 0, 'Format v0 has no older format to migrate from.')
    case 'projectionCache':
      return unless(adapter[need] !== undefined, 'It is about a projection cache, and the adapter mounts none.')
    case 'alone':
    case 'one-encoding':
      return undefined
    case 'own-layout':
      return unless(!files, "It is for providers without DSH's layout, for which other checks do its work.")
    case 'posix':
      return unless(process.platform !== 'win32', 'It is about POSIX file systems.')
  }
}

function unless(met: unknown, reason: string): Skip | undefined {
  return met ? undefined : { why: 'not-applicable', reason }
}

function needsHooks(...hooks: string[]): Skip {
  return { why: 'needs-hook', reason: `The adapter has no ${hooks.map((hook) => `\`${hook}\``).join(' or ')}.`, hooks }
}
