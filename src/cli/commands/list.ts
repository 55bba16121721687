import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'list',
  summary: 'List every check with its rules and needs',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('list is not available yet.')
  },
})
