// The release check: reads a DSH checkout or fork, without building it, and reports every fault.

import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { CannotRunError, type JobOptions } from '../../base/job.ts'
import { WRITER_FILE } from '../../project/checkout.ts'
import type { ReleaseConfig } from '../../project/config/release.ts'
import { supervised, type SupervisedOptions } from '../../project/threads/supervised.ts'
import type { ReleaseDetails } from '../../report/details/release.ts'
import { createReport, type Report, type Result, type Subject } from '../../report/model.ts'
import { select } from '../../report/selection.ts'
import { catalogChecks } from './catalog-checks.ts'
import { type ReleaseCheck, runCheck } from './check.ts'
import { type Checkout, findCheckout } from './checkout.ts'
import { edgeChecks } from './edge-checks.ts'
import { eventTypesCheck } from './event-types-check.ts'
import { packagesOf } from './packages.ts'
import { diffChecks, type Side } from './schema/diff-checks.ts'
import { finalizedCheck } from './schema/finalized-check.ts'
import { historyChecks } from './schema/history-checks.ts'
import { INVENTORY, schemasOf } from './schema/schemas.ts'
import { versionChecks } from './version-checks.ts'
import { vocabularyCheck } from './vocabulary-check.ts'

export interface ReleaseOptions extends JobOptions, SupervisedOptions, ReleaseConfig {
  /** An earlier schema inventory, to compare with `after` or else with the checkout's. */
  before?: string
  /** With it, only the two inventories are compared. */
  after?: string
}

interface ReleasePlan {
  subject: Subject
  checks: ReleaseCheck[]
  /** Set when the checks are only one group of them all. */
  within?: string[]
}

const POLICIES = {
  bump: 'a breaking schema change needs a new format version',
  review: 'a breaking schema change may keep the format version once a record acknowledges it',
}

export function release(options: ReleaseOptions = {}): Promise<Report<ReleaseDetails>> {
  // A comparison of two inventories imports no sources.
  return options.after === undefined
    ? supervised('src/jobs/release/release.entry', releaseHere, options)
    : releaseHere(options)
}

async function releaseHere(options: ReleaseOptions): Promise<Report<ReleaseDetails>> {
  const { signal, onProgress } = options
  const { subject, checks, within } = await plan(options)
  const { selected, selection } = select(checks, ({ id }) => id, { ...options, within })
  const results: Result<ReleaseDetails>[] = []
  for (const check of selected) {
    await setImmediate(undefined, { signal })
    results.push(await runCheck(check))
    onProgress?.({ done: results.length, total: selected.length, id: check.id })
  }
  return createReport('release', subject, results, selection)
}

async function plan(options: ReleaseOptions): Promise<ReleasePlan> {
  const { cwd = '.', checkout: named, before, after } = options
  const checkout = findCheckout(resolve(cwd), named)
  const side = (name: string): Side => ({ path: resolve(cwd, name), name })
  if (after !== undefined && (checkout || named === undefined)) {
    if (before === undefined) throw new CannotRunError('--after needs --before, to compare with.')
    return planComparison(side(before), side(after), checkout)
  }
  if (checkout) return planCheckout(checkout, options, before === undefined ? undefined : side(before))
  const place = named === undefined ? `${resolve(cwd)} is not within` : `${resolve(cwd, named)} is not`
  throw new CannotRunError(`${place} a DSH checkout: there is no ${WRITER_FILE}.`)
}

async function planCheckout(
  checkout: Checkout,
  { sourceRef, scope }: ReleaseConfig,
  before?: Side,
): Promise<ReleasePlan> {
  const [packages, schemas] = [packagesOf(checkout), schemasOf(checkout)]
  const policy = await schemas.policy()
  const checks = [
    ...versionChecks(checkout, schemas),
    ...edgeChecks(checkout, packages, scope),
    ...catalogChecks(checkout, packages),
    vocabularyCheck(checkout, packages, sourceRef),
    eventTypesCheck(checkout, packages),
    ...historyChecks(checkout, schemas),
    finalizedCheck(checkout, schemas),
    ...(before ? await diffChecks(before, { path: checkout.resolve(INVENTORY), name: INVENTORY }, policy) : []),
  ]
  // A writer version that cannot be read has a check of its own.
  const formatVersion = await checkout.writer().catch(() => undefined)
  return { subject: { name: 'checkout', formatVersion, policy, description: POLICIES[policy] }, checks }
}

/** A checkout around the two files decides the policy, and nothing else. */
async function planComparison(before: Side, after: Side, checkout: Checkout | undefined): Promise<ReleasePlan> {
  const policy = checkout ? await schemasOf(checkout).policy() : 'bump'
  const subject = { name: `${before.name} to ${after.name}`, policy, description: POLICIES[policy] }
  return { subject, checks: await diffChecks(before, after, policy), within: ['diff'] }
}
