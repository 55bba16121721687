// Several jobs as one report, in which the ids of each job have a prefix.

import { posix } from 'node:path'
import type { JobOptions } from '../base/job.ts'
import { createReport, type Details, PROJECT_COMMANDS, type Report } from '../report/model.ts'
import {
  describeSelection,
  idMatcher,
  isRulePattern,
  ruleMatcher,
  noMatch,
  NothingSelectedError,
  patternsBelow,
  type SharedSelection,
} from '../report/selection.ts'

export interface PartJob<Own extends Details = Details> {
  prefix: string
  run: (options: JobOptions) => Promise<Report<Own>>
}

/** One after the other. The subject names what ran: the jobs of `verify`, or else their subjects. */
export async function runParts<Own extends Details>(
  command: string,
  jobs: readonly PartJob<Own>[],
  options: JobOptions,
): Promise<Report<Own>> {
  const ran: { prefix: string; report: Report<Own> }[] = []
  for (const job of jobs) {
    const report = await runPart(job, options)
    if (report) ran.push({ prefix: job.prefix, report })
  }
  const results = ran.flatMap(({ prefix, report }) => report.results.map((each) => ({ ...each, id: prefix + each.id })))
  if (results.length === 0) {
    const prefixes = jobs.map(({ prefix }) => prefix).join(', ')
    throw new NothingSelectedError(`Nothing is selected. Ids in ${command} start with ${prefixes}.`)
  }
  const idle = options.only?.filter((pattern) => !ran.some((job) => selects(pattern, job))) ?? []
  if (idle.length > 0)
    throw noMatch(
      idle,
      jobs.map(({ prefix }) => `${prefix}...`),
    )

  const parts = ran.map(({ prefix, report: { command, subject } }) => ({ prefix, command, subject }))
  const name = [...new Set(parts.map((part) => (part.command === command ? part.subject.name : part.command)))].join(
    ', ',
  )
  const ids = ran.flatMap(({ prefix, report }) => report.selection?.shard?.ids.map((id) => prefix + id) ?? [])
  return { ...createReport(command, { name }, results, describeSelection(options, ids)), parts }
}

/** Nothing, if `only` selects nothing of this job. */
async function runPart<Own extends Details>(
  { prefix, run }: PartJob<Own>,
  options: JobOptions,
): Promise<Report<Own> | undefined> {
  const { shard, onProgress } = options
  const only = options.only?.length ? patternsFor(prefix, options.only) : undefined
  if (only?.length === 0) return undefined
  try {
    return await run({
      ...options,
      ...({ sharesOnly: true } satisfies SharedSelection),
      only,
      shard: shard && { ...shard, mayBeEmpty: true },
      onProgress: onProgress && ((progress) => onProgress({ ...progress, id: prefix + progress.id })),
    })
  } catch (error) {
    if (only && error instanceof NothingSelectedError) return undefined
    throw error
  }
}

function selects(pattern: string, { prefix, report }: { prefix: string; report: Report }): boolean {
  const ids = report.selection?.shard?.ids ?? report.results.map(({ id }) => id)
  const own = patternsFor(prefix, [pattern])
  if (own.length > 0 && ids.some(idMatcher(own, ids))) return true
  // A shard does not know the rules of the checks that the others have.
  if (report.selection?.shard) return isRulePattern(pattern) && report.results.every(({ details }) => details.rules)
  return report.results.some(({ details }) => details.rules?.some(ruleMatcher([pattern])))
}

/** A pattern that does not start with a command may also be written for the job's own ids. */
function patternsFor(prefix: string, patterns: readonly string[]): string[] {
  const namesJob = (pattern: string) => PROJECT_COMMANDS.some((command) => pattern.split('/')[0] === command)
  return patterns.flatMap((pattern) => [...patternsBelow(prefix, pattern), ...(namesJob(pattern) ? [] : [pattern])])
}

export function adapterJobs<Own extends Details>(
  adapters: readonly string[],
  job: (options: JobOptions & { adapter: string }) => Promise<Report<Own>>,
): PartJob<Own>[] {
  return labelled(adapters, (adapter) => adapter).map(([label, adapter]) => ({
    prefix: `run/${label}/`,
    run: (options) => job({ ...options, adapter }),
  }))
}

/** A label is one segment of an id: the module's name, numbered when another module has it too. */
export function labelled<Item>(items: readonly Item[], moduleOf: (item: Item) => string): [string, Item][] {
  const taken = new Set<string>()
  return items.map((item) => {
    const path = moduleOf(item)
      .replaceAll('\\', '/')
      .replace(/\.[cm]?[jt]s$/, '')
    const name = posix.basename(path.replace(/(\/(src|lib|dist))?\/index$/, ''))
    let label = name
    for (let number = 2; taken.has(label); number++) label = `${name}-${number}`
    taken.add(label)
    return [label, item]
  })
}
