// One invocation: config in, job, baseline, reporters out.

import type { Command } from 'commander'
import { CannotRunError } from '../base/job.ts'
import { loadConfig } from '../project/config/load.ts'
import type { Report } from '../report/model.ts'
import { isNarrowed, outcomeOf } from '../report/outcome.ts'
import { prepareBaseline } from './baseline.ts'
import type { CommandDefinition } from './command.ts'
import { live } from './lifetime.ts'
import { type CommonOptions, readsConfig, repeatableArgs } from './options.ts'
import { planOutputs, writeOutputs } from './output.ts'
import { createProgress } from './progress.ts'

export function execute(definition: CommandDefinition, command: Command): Promise<never> {
  return live(async ({ signal, print }) => {
    const options = command.opts<CommonOptions>()
    const outputs = planOutputs(options)
    const cwd = process.cwd()
    const config = readsConfig(definition) ? await loadConfig(cwd, options.config) : { dir: cwd }
    const judge = await prepareBaseline(definition.name, options, config)

    const { only, shard, jobs, seed, verbose = false } = options
    const progress = createProgress(process.stderr)
    signal.addEventListener('abort', progress.stop)
    const job = { cwd, only, shard, jobs, seed, signal, onProgress: progress.update }
    const found = await definition.run({ args: command.processedArgs, options, job, config }).finally(progress.stop)
    // What an interrupted job returns is partial: it must become neither a report nor a baseline.
    signal.throwIfAborted()

    const report = await judge(withArgs(found, repeatableArgs(process.argv.slice(2), command)))
    await writeOutputs(report, outputs, { print, verbose, baseDir: config.dir })
    return exitStatus(report)
  })
}

/** A merged report has the arguments of its shards already. */
function withArgs({ schema, command, ...rest }: Report, args: string[]): Report {
  return { schema, command, ...(args[0] === command && { args }), ...rest }
}

function exitStatus(report: Report): number {
  const outcome = outcomeOf(report)
  if (outcome === 'not-judged' && !isNarrowed(report)) {
    throw new CannotRunError('Nothing was judged: a job skipped all that it had. --verbose gives the reasons.')
  }
  return outcome === 'failed' ? 1 : 0
}
