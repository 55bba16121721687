// Which baseline an invocation uses, and what it does with it.

import { resolve } from 'node:path'
import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'
import { Outputs } from '../logs/outputs.ts'
import type { Config } from '../project/config/schema.ts'
import { PROJECT_COMMANDS, type Report } from '../report/model.ts'
import { outcomeOf } from '../report/outcome.ts'
import type { CommonOptions } from './options.ts'

export function baselineFile(command: string, { baseline }: CommonOptions, config: Config): string | undefined {
  if (command === 'list') return undefined
  return baseline === undefined ? configuredBaseline(command, config) : resolve(baseline)
}

function configuredBaseline(command: string, { dir, baseline }: Config): string | undefined {
  const isProjectCommand = command === 'verify' || PROJECT_COMMANDS.includes(command)
  return isProjectCommand && baseline ? resolve(dir, baseline) : undefined
}

interface PreparedBaseline {
  apply(this: void, report: Report): Promise<Report>
  /** For a report of one failed result. */
  isExpected?(this: void, report: Report): boolean
}

/** Reads the baseline now, so that a bad one stops the run before it starts. */
export async function prepareBaseline(
  file: string | undefined,
  options: CommonOptions,
  config: Config,
): Promise<PreparedBaseline> {
  if (file === undefined) {
    if (options.updateBaseline)
      throw new CannotRunError('There is no baseline to update. Name one with --baseline <file>.')
    return { apply: async (report) => report }
  }
  const outputs = new Outputs('baseline')
  if (options.updateBaseline) outputs.check(file)
  const exists = fs.existsSync(file)
  if (!exists && !options.updateBaseline) {
    throw new CannotRunError(`The baseline ${file} does not exist. --update-baseline creates it.`)
  }

  const [{ readBaseline, baselineText }, { applyBaseline }, { updateBaseline }] = await Promise.all([
    import('../report/baseline/file.ts'),
    import('../report/baseline/apply.ts'),
    import('../report/baseline/update.ts'),
  ])
  const entries = exists ? await readBaseline(file) : []
  const isExpected = (report: Report) =>
    options.updateBaseline ?? applyBaseline(report, entries).results[0]?.status !== 'failed'
  const apply = async (report: Report) => {
    if (!options.updateBaseline) return applyBaseline(report, entries)
    // Entries that nothing was judged against are not known to be untrue.
    if (outcomeOf(report) === 'not-judged') return report
    const updated = updateBaseline(
      report,
      entries,
      file === configuredBaseline(report.command, config) || report.parts !== undefined,
    )
    await outputs.save({ path: file, content: baselineText(updated) })
    return applyBaseline(report, updated)
  }
  return { apply, isExpected }
}
