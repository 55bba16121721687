// How `run` and `list` are told which adapter to use.

import { type Command, Option } from 'commander'
import { CannotRunError } from '../base/job.ts'
import type { PublicationPolicy } from '../contract/api.ts'
import type { AdapterName } from '../harness/source.ts'
import type { Config } from '../project/config/schema.ts'
import { integer } from './command.ts'

export interface AdapterOptions {
  exec?: string
  formatVersion?: number
  publishes?: PublicationPolicy
}

export function addAdapterOptions(command: Command): Command {
  const policy = new Option('--publishes <policy>', "the reference provider's publication policy")
  return command
    .argument('[adapter]', "module path, reference or dsh (default: the config's adapters, or reference)")
    .option('--exec <command>', 'judge a program that speaks the JSON-RPC protocol instead')
    .option('--format-version <n>', 'the format that the reference provider writes', integer(0))
    .addOption(policy.choices(['on-write-open', 'on-any-open']))
}

/** Nothing leaves the choice to the config. */
export function adapterFrom(
  name: string | undefined,
  options: AdapterOptions,
  { adapters = [] }: Config,
): AdapterName | undefined {
  const { exec, formatVersion, publishes } = options
  if (exec !== undefined && name !== undefined) throw new CannotRunError(`Give either ${name} or --exec, not both.`)
  if (formatVersion === undefined && publishes === undefined)
    return exec === undefined ? name : { kind: 'exec', command: exec }
  if (exec === undefined && (name === undefined ? adapters : [name]).every((each) => each === 'reference'))
    return { kind: 'reference', formatVersion, publishes }
  throw new CannotRunError('--format-version and --publishes are for the reference. An adapter declares its own.')
}
