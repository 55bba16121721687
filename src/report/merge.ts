// Joins the reports of shards into the report that an unsharded run would have given.

import { isDeepStrictEqual } from 'node:util'
import { groupBy } from '../base/collections.ts'
import { CannotRunError } from '../base/job.ts'
import { isOrphan, partsOf, type Report, type Result, type Selection, STATUSES, withResults } from './model.ts'
import { describeSelection } from './selection.ts'

export interface NamedReport {
  /** For messages. */
  name: string
  report: Report
}

type Shard = NamedReport & NonNullable<Selection['shard']>

/**
 * One unsharded report is returned as it is, which lets any reporter show a saved one.
 * @throws CannotRunError unless the reports are all the shards of one run, each once.
 */
export function mergeReports(reports: readonly NamedReport[]): Report {
  for (const each of reports) requireWhole(each)
  if (reports.length === 1 && reports[0] && !reports[0].report.selection?.shard) {
    return withResults(reports[0].report, reports[0].report.results)
  }
  const shards = reports.map(asShard).toSorted((a, b) => a.index - b.index)
  const [first] = shards
  if (!first) throw new CannotRunError('There are no reports to merge.')
  for (const shard of shards) requireSameRun(first, shard)
  requireEachOnce(shards, first.count)

  const selection = describeSelection({ ...first.report.selection, shard: undefined }, [])
  return withResults({ ...first.report, selection }, joinResults(shards, first))
}

function requireWhole({ name, report: { summary, results } }: NamedReport): void {
  if (STATUSES.reduce((sum, status) => sum + summary[status], 0) > results.length) {
    throw new CannotRunError(`${name} is incomplete: it lacks results that its summary counts.`)
  }
}

function asShard({ name, report }: NamedReport): Shard {
  if (!report.selection?.shard) throw new CannotRunError(`${name} is not a shard: it was written without --shard.`)
  return { name, report, ...report.selection.shard }
}

/** All that the shards of one run have in common. */
function identity({ report, count, ids, seed }: Shard): Record<string, unknown> {
  const { command, subject, parts, args, selection } = report
  return {
    command,
    subject: [subject, parts],
    'number of shards': count,
    seed,
    selection: [selection?.only, selection?.within],
    'set of ids': ids,
    arguments: args?.toSorted(),
  }
}

function requireSameRun(first: Shard, other: Shard): void {
  const theirs = identity(other)
  const difference = Object.entries(identity(first)).find(
    ([aspect, value]) => !isDeepStrictEqual(value, theirs[aspect]),
  )
  if (difference) {
    throw new CannotRunError(
      `${first.name} and ${other.name} are shards of different runs: they differ in their ${difference[0]}.`,
    )
  }
}

function requireEachOnce(shards: readonly Shard[], count: number): void {
  const byIndex = groupBy(shards, ({ index }) => index)
  for (const [index, same] of byIndex) {
    const names = same.map(({ name }) => name).join(' and ')
    if (!(index >= 1 && index <= count)) throw new CannotRunError(`There is no shard ${index}/${count}: ${names}.`)
    if (same.length > 1) throw new CannotRunError(`Shard ${index}/${count} is repeated: ${names}.`)
  }
  for (let index = 1; index <= count; index++) {
    if (!byIndex.has(index))
      throw new CannotRunError(`Shard ${index}/${count} is missing; ${shards.length} of ${count} were given.`)
  }
}

function joinResults(shards: readonly Shard[], { ids, report }: Shard): Result[] {
  const byId = groupBy(
    shards.flatMap((shard) => shard.report.results),
    ({ id }) => id,
  )
  const lost = ids.find((id) => !byId.has(id))
  if (lost !== undefined) throw new CannotRunError(`The shards are incomplete: none has a result for ${lost}.`)

  // What is not shared out, such as a fault of a whole store, is in every shard. It failed if it failed in any.
  const results = [...byId.values()].map((same) => same.find(({ status }) => status === 'failed') ?? same[0])
  const rank = new Map(ids.map((id, index) => [id, index]))
  const parts = partsOf(report)
  const position = (result: Result): [number, number] => {
    const { id } = result
    return [
      isOrphan(result) ? parts.length : parts.findIndex(({ prefix }) => id.startsWith(prefix)),
      rank.get(id) ?? ids.length,
    ]
  }
  return results
    .map((result) => ({ result, at: position(result) }))
    .toSorted((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1])
    .map(({ result }) => result)
}
