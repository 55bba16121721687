import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[adapter?: string], object>({
  name: 'run',
  summary: 'Run the conformance suites on a provider',
  declare: (command) => command.argument('[adapter]', 'module path, reference or dsh'),
  async run() {
    throw new CannotRunError('run is not available yet.')
  },
})
