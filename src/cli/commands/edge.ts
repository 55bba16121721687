import { defineCommand } from '../command.ts'
import { addCatalogOptions, type LogFlags } from '../log-options.ts'

export default defineCommand<[edge: string, paths: string[]], LogFlags & { save?: string }>({
  name: 'edge',
  summary: 'Hold a format edge to the laws of an edge',
  declare: (command) =>
    addCatalogOptions(command)
      .argument('<edge>', 'package or module')
      .argument('[paths...]', "your own fixtures (default: the config's gate.paths)")
      .option('--save <folder>', 'write the smallest log that breaks each law there, as a fixture'),
  async run({ args: [edge, paths], options: { catalog, target, save, timeout }, job, config }) {
    const { checkEdge } = await import('../../jobs/edge/check.ts')
    return checkEdge({ ...job, edge, paths, catalog, target, save, config, timeoutMs: timeout })
  },
})
