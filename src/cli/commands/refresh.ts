import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions } from '../log-options.ts'

export default defineCommand<[scenarios: string[]], LogFlags & { rewrite?: true; against?: string }>({
  name: 'refresh',
  summary: 'Add the newest format beside older fixtures',
  example: 'snapshots/greeting',
  selects: false,
  configured: true,
  declare(command) {
    addCatalogOptions(command)
      .argument('[scenarios...]', "folders of fixtures (default: the config's gate.scenarios)")
      .option('--rewrite', 'also replace a generation that refresh wrote, unless it was released')
      .option('--against <git ref>', "the last release, for --rewrite (default: the config's gate.against)")
    addLimitOptions(command)
  },
  async run({ args: [scenarios], options, job, config }) {
    const { refresh } = await import('../../jobs/record/refresh.ts')
    return refresh({
      ...job,
      ...logOptions(options),
      config,
      scenarios,
      rewrite: options.rewrite,
      against: options.against,
    })
  },
})
