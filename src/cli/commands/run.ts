import { adapterFrom, type AdapterOptions, addAdapterOptions } from '../adapter-options.ts'
import { defineCommand, integer } from '../command.ts'

export default defineCommand<[adapter?: string], AdapterOptions & { exhaustive?: true; timeout?: number }>({
  name: 'run',
  summary: 'Run the conformance suites on a provider',
  declare: (command) =>
    addAdapterOptions(command)
      .option('--exhaustive', 'widen every bound')
      .option('--timeout <ms>', 'fail a check when no call settles for this long (default: 30000)', integer(1)),
  async run({ args: [name], options, job, config }) {
    const { runSuites } = await import('../../harness/run.ts')
    const { exhaustive, timeout: timeoutMs } = options
    return runSuites({ ...job, config, adapter: adapterFrom(name, options, config), exhaustive, timeoutMs })
  },
})
