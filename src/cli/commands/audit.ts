import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'audit',
  summary: 'Say which stored sessions will not open, and why',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('audit is not available yet.')
  },
})
