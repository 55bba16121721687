// The options that commands share.

import { type Command, InvalidArgumentError } from 'commander'
import type { JobOptions } from '../base/job.ts'
import { type CommandDefinition, integer, repeated } from './command.ts'

export interface CommonOptions extends Pick<JobOptions, 'only' | 'shard' | 'jobs' | 'seed'> {
  config?: string
  baseline?: string
  updateBaseline?: true
  json?: true
  reporter?: string[]
  out?: string
  verbose?: true
}

export function addCommonOptions(command: Command, definition: CommandDefinition): void {
  command.optionsGroup('Common options:')
  if (readsConfig(definition))
    command.option('--config <file>', 'config file (default: the nearest conformance.config.*)')
  if (definition.selects !== false) {
    command
      .option('--only <glob>', 'run only the ids that match (repeatable)', repeated)
      .option('--shard <i/n>', 'run part i of n, such as 2/4; join the reports with merge', shard)
      .option('--jobs <n>', 'how many to run at once (default: one per core)', integer(1))
      .option('--seed <n>', 'seed for generated input', integer())
    addBaselineOptions(command)
  }
  command
    .optionsGroup('Output:')
    .option('--json', 'print the JSON report and nothing else')
    .option('--reporter <name[=file]>', 'terminal, json, junit, github, markdown or html (repeatable)', repeated)
    .option('--out <file>', 'write the report there; the extension picks the default reporter')
    .option('--verbose', 'list every result, with notes and repeats')
}

export function readsConfig({ selects, configured }: CommandDefinition): boolean {
  return configured ?? selects !== false
}

export function addBaselineOptions(command: Command): Command {
  return command
    .option('--baseline <file>', 'the file of failures that you know of and accept')
    .option('--update-baseline', 'accept all that fails now, and write it to the baseline')
}

/** These change how much of a run is done or how it is shown, and not what it finds. */
const INCIDENTAL = new Set([
  'only',
  'shard',
  'jobs',
  'update-baseline',
  'json',
  'reporter',
  'out',
  'verbose',
  'bail',
  'debug',
])

/** The arguments as typed, without the incidental options. */
export function repeatableArgs(typed: readonly string[], command: Command): string[] {
  const kept: string[] = []
  const words = typed.values()
  for (const word of words) {
    if (word === '--') return [...kept, word, ...words]
    const option = command.options.find(({ long }) => long === word.split('=')[0])
    const value = option?.required && !word.includes('=') ? [words.next().value ?? ''] : []
    if (!option || !INCIDENTAL.has(option.name())) kept.push(word, ...value)
  }
  return kept
}

function shard(text: string): JobOptions['shard'] {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number)
  if (!index || !count || index > count) throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.')
  return { index, count }
}
