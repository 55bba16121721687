import { defineCommand } from '../command.ts'
import { addTimeoutOption } from '../log-options.ts'

export default defineCommand<[], { timeout?: number }>({
  name: 'verify',
  summary: 'Run everything that the config names, as one release gate',
  declare: addTimeoutOption,
  async run({ options, job, config }) {
    const { verify } = await import('../../jobs/verify/verify.ts')
    return verify({ ...job, config, timeoutMs: options.timeout })
  },
})
