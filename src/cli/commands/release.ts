import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'release',
  summary: 'Check version records, edge packages and schema changes',
  declare: (command) => command,
  async run() {
    throw new CannotRunError('release is not available yet.')
  },
})
