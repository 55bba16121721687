import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'record',
  summary: 'Write a stored session as fixtures',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('record is not available yet.')
  },
})
