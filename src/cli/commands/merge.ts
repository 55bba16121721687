import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[], object>({
  name: 'merge',
  summary: 'Join the reports of shards',
  selects: false,
  declare: (command) => command,
  async run() {
    throw new CannotRunError('merge is not available yet.')
  },
})
