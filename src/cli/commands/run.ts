import { Option } from 'commander'
import { adapterFrom, type AdapterOptions, addAdapterOptions } from '../adapter-options.ts'
import { defineCommand, integer } from '../command.ts'

export default defineCommand<
  [adapter?: string],
  AdapterOptions & { exhaustive?: true; timeout?: number; debug?: true; bail?: true }
>({
  name: 'run',
  summary: 'Test a session provider',
  example: './conformance/adapter.ts --only handles',
  declare: (command) =>
    addAdapterOptions(command)
      .option('--exhaustive', 'try many more cases; much slower')
      .option('--timeout <ms>', 'fail a check when no call settles for this long (default: 30000)', integer(1))
      .addOption(
        new Option('--bail', 'stop at the first failure that the baseline does not expect').conflicts('updateBaseline'),
      )
      .addOption(
        new Option(
          '--debug',
          'run the --only checks in this process: no timeout, calls traced, storage kept',
        ).conflicts('timeout'),
      ),
  async run({ args: [name], options, job, config, isExpected }) {
    const { runSuites } = await import('../../harness/run.ts')
    const { exhaustive, timeout: timeoutMs, debug, bail } = options
    return runSuites({
      ...job,
      config,
      adapter: adapterFrom(name, options, config),
      exhaustive,
      timeoutMs,
      debug,
      bail,
      isExpected,
    })
  },
})
