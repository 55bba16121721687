// The options of the commands that read logs: whose catalog judges them, and how large they may be.

import { type Command, InvalidArgumentError, Option } from 'commander'
import { type TargetOption, parseTarget, TARGET_FORMS } from '../base/target.ts'
import type { Limits } from '../logs/bytes/limits.ts'
import { integer } from './command.ts'

export interface LogFlags extends Partial<Limits>, TimeoutFlag {
  catalog?: string
  target?: TargetOption
}

export function addCatalogOptions(command: Command): Command {
  return addTimeoutOption(command)
    .option(
      '--catalog <module>',
      'the module or package with your formats and migrations, or "reference" (default: yours, if one is found)',
    )
    .option('--target <version>', 'judge as this DSH release or format does, such as 0.2.2, 4 or latest', targetFlag)
}

export function addLimitOptions(command: Command): Command {
  return command
    .optionsGroup('Limits:')
    .option('--max-line-bytes <n>', 'longest line (default: 128 MiB)', integer(1))
    .option('--max-nesting <n>', 'deepest row (default: 1000 levels)', integer(1))
    .option('--max-frame-bytes <n>', 'largest decompressed frame (default: 1 GiB)', integer(1))
}

export function modelAdapterOption(): Option {
  const description = 'with "other", what only the DeepSeek adapter refuses is a warning'
  return new Option('--model-adapter <adapter>', description).choices(['deepseek', 'other'])
}

export interface TimeoutFlag {
  timeout?: number
}

export function addTimeoutOption(command: Command): Command {
  return command.option(
    '--timeout <ms>',
    'stop when your code makes no progress for this long (default: 30000)',
    integer(1),
  )
}

/** The flags as a job takes them. */
export function logOptions({
  catalog,
  target,
  timeout,
  maxLineBytes,
  maxNesting,
  maxFrameBytes,
}: LogFlags): Pick<LogFlags, 'catalog' | 'target'> & { timeoutMs?: number; limits: Partial<Limits> } {
  return { catalog, target, timeoutMs: timeout, limits: { maxLineBytes, maxNesting, maxFrameBytes } }
}

export function targetFlag(text: string): TargetOption {
  const target = parseTarget(text)
  if (target === undefined) throw new InvalidArgumentError(`Give ${TARGET_FORMS}.`)
  return target
}
