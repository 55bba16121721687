// A job as the package exports it.

import { checkOptions, type OptionRules } from '../base/options.ts'
import type { Report } from './model.ts'
import { requireJudged } from './outcome.ts'

/** It refuses bad options, loads on its first call, and rejects rather than give a report that judged nothing. */
export function libraryJob<Job extends (options: never) => Promise<Report>>(
  name: string,
  rules: OptionRules<NonNullable<Parameters<Job>[0]>>,
  load: () => Promise<Job>,
): Job {
  const job = async (options: never): Promise<Report> => {
    checkOptions<NonNullable<Parameters<Job>[0]>>(name, rules, options)
    const report = await (await load())(options)
    requireJudged(report)
    return report
  }
  return job as Job
}
