import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'migrate',
  summary: 'Publish the current generation of each stored session',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('migrate is not available yet.')
  },
})
