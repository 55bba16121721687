// What a file under commands/ provides. All of them load for `--help`, so each imports its job inside `run`.

import { type Command, InvalidArgumentError } from 'commander'
import type { JobOptions } from '../base/job.ts'
import type { Config } from '../project/config/schema.ts'
import type { Report } from '../report/model.ts'

export interface Invocation<Args, Options> {
  /** The arguments, in the order declared. */
  args: Args
  /** The command's own options. */
  options: Options
  /** The common options, ready to spread into the job's. */
  job: JobOptions & { cwd: string; signal: AbortSignal }
  config: Config
  /** Whether the baseline expects the one failure of a report. */
  isExpected?: (report: Report) => boolean
}

export interface CommandDefinition<Args = unknown[], Options = object> {
  name: string
  summary: string
  /** The arguments of a typical use, for `--help`. */
  example: string
  /** False for a command that takes only the options about output: no selection, baseline or config. */
  selects?: false
  /** For such a command that reads the config all the same. */
  configured?: true
  /** Adds the command's own arguments and options. */
  declare(command: Command): unknown
  run(invocation: Invocation<Args, Options>): Promise<Report>
}

export function defineCommand<Args, Options = object>(
  definition: CommandDefinition<Args, Options>,
): CommandDefinition<Args, Options> {
  return definition
}

/** A parser for an option that takes a whole number. */
export function integer(minimum = Number.MIN_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text)
    if (!/^-?\d+$/.test(text) || !Number.isSafeInteger(value)) throw new InvalidArgumentError('Give a whole number.')
    if (value < minimum) throw new InvalidArgumentError(`Give ${minimum} or more.`)
    return value
  }
}

/** A parser for an option that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text]
}
