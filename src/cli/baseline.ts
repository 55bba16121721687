// Which baseline an invocation uses, and what it does with it.

import { resolve } from 'node:path'
import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'
import { Outputs } from '../logs/outputs.ts'
import type { Config } from '../project/config/schema.ts'
import { PROJECT_COMMANDS, type Report } from '../report/model.ts'
import type { CommonOptions } from './options.ts'

/** Reads the baseline now, so that a bad one stops the run before it starts, and returns what applies it. */
export async function prepareBaseline(
  command: string,
  options: CommonOptions,
  config: Config,
): Promise<(report: Report) => Promise<Report>> {
  const isProjectCommand = command === 'verify' || PROJECT_COMMANDS.includes(command)
  const configured = isProjectCommand && config.baseline ? resolve(config.dir, config.baseline) : undefined
  const file = options.baseline === undefined ? configured : resolve(options.baseline)
  if (file === undefined || command === 'list') {
    if (options.updateBaseline)
      throw new CannotRunError('There is no baseline to update. Name one with --baseline <file>.')
    return async (report) => report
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
  return async (report) => {
    if (!options.updateBaseline) return applyBaseline(report, entries)
    const updated = updateBaseline(report, entries, file === configured || report.parts !== undefined)
    await outputs.save({ path: file, content: baselineText(updated) })
    return applyBaseline(report, updated)
  }
}
