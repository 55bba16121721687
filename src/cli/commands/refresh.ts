import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'refresh',
  summary: 'Add the current generation to recorded scenarios',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('refresh is not available yet.')
  },
})
