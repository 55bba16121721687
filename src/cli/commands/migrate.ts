import { defineCommand } from '../command.ts'
import { addLimitOptions, addTimeoutOption, type LogFlags, logOptions, targetFlag } from '../log-options.ts'

export default defineCommand<[root?: string], LogFlags & { through?: string; dryRun?: boolean }>({
  name: 'migrate',
  summary: 'Upgrade stored sessions, keeping the originals',
  example: '--dry-run',
  declare: (command) =>
    addLimitOptions(
      addTimeoutOption(command)
        .argument('[root]', 'the store (default: $DSH_HOME/sessions, or ~/.dsh/sessions)')
        .option('--through <adapter>', '"dsh" (default: the one installed here), "reference", or an adapter module')
        .option(
          '--target <version>',
          'with --through reference: your DSH release, or the format that it writes',
          targetFlag,
        )
        .option('--dry-run', 'say what would happen, and write nothing'),
    ),
  async run({ args: [root], options, job, config }) {
    const { migrate } = await import('../../jobs/migrate/migrate.ts')
    const { through, dryRun } = options
    const target = options.target ?? (through === 'reference' ? config.target : undefined)
    const { limits, timeoutMs } = logOptions(options)
    return migrate({ ...job, root, through, target, dryRun, limits, timeoutMs })
  },
})
