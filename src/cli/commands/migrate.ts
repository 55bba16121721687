import { defineCommand, integer } from '../command.ts'
import { addLimitOptions, addTimeoutOption, type LogFlags, logOptions } from '../log-options.ts'

export default defineCommand<[root?: string], LogFlags & { through?: string; target?: number; dryRun?: boolean }>({
  name: 'migrate',
  summary: 'Upgrade stored sessions, keeping the originals',
  declare: (command) =>
    addLimitOptions(
      addTimeoutOption(command)
        .argument('[root]', 'the store (default: $DSH_HOME/sessions, or ~/.dsh/sessions)')
        .option('--through <adapter>', '"dsh" (default: the one installed here), "reference", or an adapter module')
        .option('--target <version>', 'with --through reference: the format that your DSH writes', integer(1))
        .option('--dry-run', 'say what would happen, and write nothing'),
    ),
  async run({ args: [root], options, job }) {
    const { migrate } = await import('../../jobs/migrate/migrate.ts')
    const { through, target, dryRun } = options
    const { limits, timeoutMs } = logOptions(options)
    return migrate({ ...job, root, through, target, dryRun, limits, timeoutMs })
  },
})
