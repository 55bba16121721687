import type { GateOptions } from '../../jobs/gate/options.ts'
import { defineCommand } from '../command.ts'
import { addCatalogOptions, addLimitOptions, type LogFlags, logOptions } from '../log-options.ts'

type GateFlags = LogFlags & Pick<GateOptions, 'through' | 'against' | 'snapshots' | 'updateSnapshots'>

export default defineCommand<[paths: string[]], GateFlags>({
  name: 'gate',
  summary: 'Check that the recorded sessions of a repository still restore',
  example: 'snapshots --target 4',
  declare(command) {
    addCatalogOptions(command)
      .argument('[paths...]', "files, folders or globs (default: the config's, or the working directory)")
      .option('--through <adapter>', 'also store each fixture in this provider, and open it there')
      .option('--against <git ref>', 'fail if an older fixture of that commit was changed or removed')
      .option('--snapshots <folder>', 'compare the restored events with those kept there')
      .option('--update-snapshots', 'accept the restored events as the new snapshots')
    addLimitOptions(command)
  },
  async run({ args: [paths], options, job, config }) {
    const { gate } = await import('../../jobs/gate/gate.ts')
    const { through, against, snapshots, updateSnapshots } = options
    return gate({ ...job, ...logOptions(options), config, paths, through, against, snapshots, updateSnapshots })
  },
})
