import { CannotRunError } from '../../report/job.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[edge: string], object>({
  name: 'edge',
  summary: 'Hold a format edge to the laws of an edge',
  declare: (command) => command.argument('<edge>', 'package or module'),
  async run() {
    throw new CannotRunError('edge is not available yet.')
  },
})
