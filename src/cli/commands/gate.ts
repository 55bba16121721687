import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[paths: string[]], object>({
  name: 'gate',
  summary: 'Restore every session fixture below the paths',
  declare: (command) => command.argument('[paths...]', 'files or folders'),
  async run() {
    throw new CannotRunError('gate is not available yet.')
  },
})
