// One invocation: config in, job, baseline, reporters out.

import type { Command } from 'commander'
import { loadConfig } from '../config/load.ts'
import type { CommandDefinition } from './command.ts'
import type { CommonOptions } from './options.ts'

export async function execute(definition: CommandDefinition, command: Command): Promise<void> {
  const options = command.opts<CommonOptions>()
  const { only, shard, jobs, seed } = options
  const interruption = new AbortController()
  process.once('SIGINT', () => interruption.abort())
  try {
    const cwd = process.cwd()
    const config = await loadConfig(cwd, options.config)
    const job = { cwd, only, shard, jobs, seed, signal: interruption.signal }
    const report = await definition.run({ args: command.processedArgs, options, job, config })
    console.log(JSON.stringify(report, null, 2))
    process.exitCode = report.summary.failed > 0 ? 1 : 0
  } catch (error) {
    console.error(`error: ${(error as Error).message}`)
    process.exitCode = 2
  }
}
