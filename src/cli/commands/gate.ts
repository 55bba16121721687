import type { GateOptions } from '../../gate/options.ts'
import type { Adapter } from '../../persistence/adapter.ts'
import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions } from '../log-options.ts'

type Options = LogFlags & Pick<GateOptions, 'against' | 'snapshots' | 'updateSnapshots'> & { through?: string }

export default defineCommand<[paths: string[]], Options>({
  name: 'gate',
  summary: 'Restore every session fixture below the paths',
  declare(command) {
    addCatalogOptions(command)
      .argument('[paths...]', "files, folders or globs (default: the config's, or the working directory)")
      .option('--through <adapter>', 'also plant each fixture in this provider and open it there')
      .option('--against <git ref>', 'fail if a generation committed there was changed or removed')
      .option('--snapshots <folder>', 'compare the restored events with those kept there')
      .option('--update-snapshots', 'accept the restored events as the new snapshots')
    addLimitOptions(command)
  },
  async run({ args: [paths], options, job, config }) {
    const { gate } = await import('../../gate/gate.ts')
    const { against, snapshots, updateSnapshots } = options
    const through = options.through === undefined ? undefined : await adapterFor(options.through, options, job.cwd)
    return gate({ ...job, ...logOptions(options), config, paths, through, against, snapshots, updateSnapshots })
  },
})

/** The reference provider writes whichever format is the target. */
async function adapterFor(name: string, { target }: Options, cwd: string): Promise<Adapter> {
  const { resolveSource } = await import('../../harness/source.ts')
  const { loadAdapter } = await import('../../harness/load.ts')
  const source = await resolveSource(name, cwd)
  const followsTarget = source.kind === 'reference' && typeof target === 'number'
  return loadAdapter(followsTarget ? { ...source, formatVersion: target } : source, cwd)
}
