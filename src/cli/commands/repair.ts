import { Option } from 'commander'
import type { RepairOptions } from '../../jobs/repair/repair.ts'
import { defineCommand } from '../command.ts'
import { addLimitOptions, type LogFlags, logOptions, modelAdapterOption, targetFlag } from '../log-options.ts'

export default defineCommand<
  [root?: string],
  LogFlags & Pick<RepairOptions, 'compression' | 'write' | 'undo' | 'titles' | 'modelAdapter'>
>({
  name: 'repair',
  summary: 'Bring back sessions that will not open or go on, keeping the originals',
  example: '--target 4 --write',
  declare: (command) =>
    addLimitOptions(
      command
        .argument('[root]', 'the store (default: $DSH_HOME/sessions, or ~/.dsh/sessions)')
        .option(
          '--target <version>',
          'your DSH release, or the format that it writes (default: as installed)',
          targetFlag,
        )
        .addOption(
          new Option('--compression <setting>', "your DSH's setting (default: as most logs are stored)").choices([
            'zstd',
            'none',
          ]),
        )
        .option('--write', 'apply the plan, with DSH stopped (default: only show it)')
        .option('--undo', 'take repairs back, unless the session has gone on')
        .option('--titles', 'show the title of each conversation (private text)')
        .addOption(modelAdapterOption()),
    ),
  async run({ args: [root], options, job, config }) {
    // Little lives long here, but over many readings of a large log V8 would grow its young generation by 100 MB.
    const v8 = await import('node:v8')
    v8.setFlagsFromString('--semi-space-growth-factor=1')
    const { repair } = await import('../../jobs/repair/repair.ts')
    const { target = config.target, compression, write, undo, titles, modelAdapter } = options
    return repair({
      ...job,
      root,
      target,
      compression,
      write,
      undo,
      titles,
      modelAdapter,
      limits: logOptions(options).limits,
    })
  },
})
