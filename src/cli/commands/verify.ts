import { defineCommand } from '../command.ts'
import { addTimeoutOption } from '../log-options.ts'

export default defineCommand<[], { timeout?: number; against?: string }>({
  name: 'verify',
  summary: 'Run everything that the config names. Use this in CI',
  example: '--against origin/main',
  declare: (command) =>
    addTimeoutOption(command.option('--against <git ref>', "as for gate (default: the config's gate.against)")),
  async run({ options, job, config, isExpected }) {
    const { verify } = await import('../../jobs/verify/verify.ts')
    return verify({ ...job, config, against: options.against, timeoutMs: options.timeout, isExpected })
  },
})
