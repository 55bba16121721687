import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions } from '../log-options.ts'

export default defineCommand<
  [session: string, scenario: string],
  LogFlags & { root?: string; force?: true; keepText?: true }
>({
  name: 'record',
  summary: 'Turn a stored session into test fixtures, with its text replaced',
  example: 'session-1 snapshots/greeting',
  selects: false,
  configured: true,
  declare(command) {
    addCatalogOptions(command)
      .argument('<session>', "a session's id, folder or log, or an unzipped export")
      .argument('<scenario>', 'the folder to write to')
      .option('--root <folder>', "the store in which to look for an id (default: DSH's)")
      .option('--keep-text', 'keep the conversation; credentials, ids and paths are still replaced')
      .option('--force', 'replace fixtures of the current generation; older ones are never replaced')
    addLimitOptions(command)
  },
  async run({ args: [session, scenario], options, job, config }) {
    const { record } = await import('../../jobs/record/record.ts')
    return record({
      ...job,
      ...logOptions(options),
      config,
      session,
      scenario,
      root: options.root,
      force: options.force,
      keepText: options.keepText,
    })
  },
})
