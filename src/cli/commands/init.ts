import { Argument } from 'commander'
import { kinds, type StarterKind } from '../../jobs/init/kinds.ts'
import { defineCommand } from '../command.ts'

const table = Object.entries(kinds).map(([kind, { summary }]) => `  ${kind.padEnd(10)}${summary}`)

export default defineCommand<[StarterKind?], { dir?: string }>({
  name: 'init',
  summary: 'Write starter files for a provider, plugin, migration or checkout',
  example: 'plugin',
  selects: false,
  declare: (command) =>
    command
      .addArgument(
        new Argument('[kind]', 'what to start from (default: checkout within one, or else basic)').choices(
          Object.keys(kinds),
        ),
      )
      .option('--dir <folder>', 'where its files go (default for a provider or plugin: conformance)')
      .addHelpText('after', `\nKinds:\n${table.join('\n')}`),
  async run({ args: [kind], options: { dir }, job: { cwd, signal } }) {
    const { init } = await import('../../jobs/init/init.ts')
    return init({ kind, cwd, dir, signal })
  },
})
