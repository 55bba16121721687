import { Option } from 'commander'
import type { LabelOptions } from '../../jobs/audit/conversation.ts'
import type { GoingOnOptions } from '../../jobs/audit/going-on.ts'
import type { PlatformOptions } from '../../jobs/audit/headers.ts'
import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions, modelAdapterOption } from '../log-options.ts'

export default defineCommand<[root?: string], LogFlags & GoingOnOptions & LabelOptions & PlatformOptions>({
  name: 'audit',
  summary: 'Say which sessions will not open or go on, and why. Changes nothing',
  example: '~/.dsh/sessions --out report.html',
  declare: (command) =>
    addLimitOptions(
      addCatalogOptions(
        command.argument('[root]', 'a store, log, folder or zip (default: $DSH_HOME/sessions, or ~/.dsh/sessions)'),
      )
        .option('--titles', 'show the title of each conversation (private text)')
        .addOption(modelAdapterOption())
        .addOption(
          new Option(
            '--platform <system>',
            "where DSH runs (default: here for a store's root, else where the log was written)",
          ).choices(['linux', 'macos', 'windows']),
        ),
    ),
  async run({ args: [root], options, job, config }) {
    const { markedAudit } = await import('../../jobs/repair/marks.ts')
    const { modelAdapter, platform, titles } = options
    return markedAudit({ ...job, ...logOptions(options), root, config, modelAdapter, platform, titles })
  },
})
