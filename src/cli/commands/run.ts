import { adapterFrom, type AdapterOptions, addAdapterOptions } from '../adapter-options.ts'
import { defineCommand, integer } from '../command.ts'

export default defineCommand<[adapter?: string], AdapterOptions & { exhaustive?: true; timeout?: number }>({
  name: 'run',
  summary: 'Test a session provider',
  example: './conformance/adapter.ts --only handles',
  declare: (command) =>
    addAdapterOptions(command)
      .option('--exhaustive', 'try many more cases; much slower')
      .option('--timeout <ms>', 'fail a check when no call settles for this long (default: 30000)', integer(1)),
  async run({ args: [name], options, job, config }) {
    const { runSuites } = await import('../../harness/run.ts')
    const { exhaustive, timeout: timeoutMs } = options
    return runSuites({ ...job, config, adapter: adapterFrom(name, options, config), exhaustive, timeoutMs })
  },
})
