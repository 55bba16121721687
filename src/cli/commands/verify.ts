import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'verify',
  summary: 'Run everything that the config names',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('verify is not available yet.')
  },
})
