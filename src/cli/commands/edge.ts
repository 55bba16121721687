import { defineCommand } from '../command.ts'
import { addCatalogOptions, type LogFlags } from '../log-options.ts'

export default defineCommand<[edge: string, paths: string[]], LogFlags & { save?: string }>({
  name: 'edge',
  summary: 'Test a format migration',
  example: './session-format-v4-to-v5',
  declare: (command) =>
    addCatalogOptions(command)
      .argument('<edge>', 'the package or module of the migration')
      .argument('[paths...]', "your own fixtures (default: the config's gate.paths)")
      .option('--save <folder>', 'write the smallest log that breaks each law there, as a fixture'),
  async run({ args: [edge, paths], options: { catalog, target, save, timeout }, job, config }) {
    const { checkEdge } = await import('../../jobs/edge/check.ts')
    return checkEdge({ ...job, edge, paths, catalog, target, save, config, timeoutMs: timeout })
  },
})
