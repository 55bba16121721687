import { defineCommand } from '../command.ts'

export default defineCommand({
  name: 'verify',
  summary: 'Run everything that the config names, as one release gate',
  declare() {},
  async run({ job, config }) {
    const { verify } = await import('../../jobs/verify/verify.ts')
    return verify({ ...job, config })
  },
})
