import { adapterFrom, type AdapterOptions, addAdapterOptions } from '../adapter-options.ts'
import { defineCommand } from '../command.ts'

export default defineCommand<[adapter?: string], AdapterOptions>({
  name: 'list',
  summary: 'List the checks that run makes',
  example: '--only crashes',
  declare: addAdapterOptions,
  async run({ args: [name], options, job, config }) {
    const { listChecks } = await import('../../harness/run.ts')
    return listChecks({ ...job, config, adapter: adapterFrom(name, options, config) })
  },
})
