import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'init',
  summary: 'Write a starter adapter and config',
  selects: false,
  declare: (command) => command,
  async run() {
    throw new CannotRunError('init is not available yet.')
  },
})
