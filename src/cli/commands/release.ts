import { resolve } from 'node:path'
import type { ReleaseOptions } from '../../jobs/release/release.ts'
import { defineCommand } from '../command.ts'
import { addTimeoutOption, type TimeoutFlag } from '../log-options.ts'

export default defineCommand<
  [checkout?: string],
  TimeoutFlag & Pick<ReleaseOptions, 'sourceRef' | 'scope' | 'before' | 'after'>
>({
  name: 'release',
  summary: "Check a checkout's version records, migration packages and schema changes",
  example: 'path/to/checkout',
  declare: (command) =>
    addTimeoutOption(command)
      .argument('[checkout]', "a DSH checkout or fork (default: the config's, or the one around here)")
      .option('--source-ref <commit>', 'compare the frozen vocabulary with this last writer of an older format')
      .option('--scope <@scope>', 'a further npm scope that edge packages may have')
      .option('--before <inventory>', "classify each change from this schema inventory to the checkout's")
      .option('--after <inventory>', 'compare --before with this inventory, and check nothing else'),
  async run({ args: [named], options, job, config }) {
    const { release } = await import('../../jobs/release/release.ts')
    const { checkout: configured, ...settings } = config.release ?? {}
    const { sourceRef = settings.sourceRef, scope = settings.scope, before, after } = options
    const checkout = named ?? (configured && resolve(config.dir, configured))
    return release({ ...job, checkout, sourceRef, scope, before, after, timeoutMs: options.timeout })
  },
})
