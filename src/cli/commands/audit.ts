import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions } from '../log-options.ts'

export default defineCommand<[root?: string], LogFlags>({
  name: 'audit',
  summary: 'Say which stored sessions will not open, and why',
  declare: (command) =>
    addLimitOptions(
      addCatalogOptions(command.argument('[root]', 'the store (default: $DSH_HOME/sessions, or ~/.dsh/sessions)')),
    ),
  async run({ args: [root], options, job, config }) {
    const { audit } = await import('../../jobs/audit/audit.ts')
    return audit({ ...job, ...logOptions(options), root, config })
  },
})
