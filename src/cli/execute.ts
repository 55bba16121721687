// One invocation: config in, job, baseline, reporters out.

import type { Command } from 'commander'
import { loadConfig } from '../project/config/load.ts'
import type { Config } from '../project/config/schema.ts'
import type { Report } from '../report/model.ts'
import { outcomeOf, requireJudged } from '../report/outcome.ts'
import { baselineFile, prepareBaseline } from './baseline.ts'
import type { CommandDefinition } from './command.ts'
import { live } from './lifetime.ts'
import { type CommonOptions, readsConfig, repeatableArgs } from './options.ts'
import { planOutputs, writeOutputs } from './output.ts'
import { createProgress } from './progress.ts'

export function execute(definition: CommandDefinition, command: Command): Promise<never> {
  return live(async ({ signal, print }) => {
    const options = command.opts<CommonOptions & { timeout?: number; debug?: true }>()
    const cwd = process.cwd()
    const config: Config = readsConfig(definition)
      ? await loadConfig(cwd, options.config, { signal, timeoutMs: options.timeout })
      : { dir: cwd }
    const baseline = baselineFile(definition.name, options, config)
    const outputs = planOutputs(
      options,
      [config.file, baseline].filter((file) => file !== undefined),
    )
    const { apply, isExpected } = await prepareBaseline(baseline, options, config)

    const { only, shard, jobs, seed, verbose = false } = options
    const progress = createProgress(process.stderr, {
      isPlain: options.debug,
      isRead: outputs.some(({ reporter, file }) => reporter === 'terminal' && !file),
    })
    signal.addEventListener('abort', progress.stop)
    const job = { cwd, only, shard, jobs, seed, signal, onProgress: progress.update }
    const found = await definition
      .run({ args: command.processedArgs, options, job, config, isExpected })
      .finally(progress.stop)
    // What an interrupted job returns is partial: it must become neither a report nor a baseline.
    signal.throwIfAborted()

    const report = await apply(withArgs(found, repeatableArgs(process.argv.slice(2), command)))
    await writeOutputs(report, outputs, { print, verbose, baseDir: config.dir })
    requireJudged(report)
    return outcomeOf(report) === 'failed' ? 1 : 0
  })
}

/** A merged report has the arguments of its shards already. */
function withArgs({ schema, command, ...rest }: Report, args: string[]): Report {
  return { schema, command, ...(args[0] === command && { args }), ...rest }
}
