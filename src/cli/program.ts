// The command line's grammar: every command, with the options that they share.

import { createRequire } from 'node:module'
import { Command } from 'commander'
import type { CommandDefinition } from './command.ts'
import audit from './commands/audit.ts'
import edge from './commands/edge.ts'
import gate from './commands/gate.ts'
import init from './commands/init.ts'
import list from './commands/list.ts'
import merge from './commands/merge.ts'
import migrate from './commands/migrate.ts'
import record from './commands/record.ts'
import refresh from './commands/refresh.ts'
import release from './commands/release.ts'
import repair from './commands/repair.ts'
import run from './commands/run.ts'
import verify from './commands/verify.ts'
import { addCommonOptions } from './options.ts'

const GROUPS: Record<string, CommandDefinition[]> = {
  'Your stored sessions:': [audit, repair, migrate],
  'Writing a provider, plugin or migration:': [init, run, list, edge],
  'Maintaining DSH or a fork:': [verify, gate, release, record, refresh, merge],
}

const CLOSING = `
Examples:
  dsh-conformance audit         Find out why a session will not open
  dsh-conformance init          Set up a project, and print the next step
  dsh-conformance run --help    Show the options of one command, with an example

The manual starts at README.md in the package.`

/** Bad usage, `--help` and `--version` make the program's `parseAsync` reject with a CommanderError. */
export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('dsh-session-conformance/package.json')
  const program = new Command('dsh-conformance').description(description).version(version).exitOverride()
  program.addHelpText('after', CLOSING).configureHelp({ subcommandTerm: (command) => command.name() })
  for (const [heading, definitions] of Object.entries(GROUPS)) {
    program.commandsGroup(heading)
    for (const definition of definitions) addCommand(program, definition)
  }
  return program.commandsGroup('Help:').helpCommand(true)
}

function addCommand(program: Command, definition: CommandDefinition): void {
  const command = program.command(definition.name).description(definition.summary)
  definition.declare(command)
  addCommonOptions(command, definition)
  command.addHelpText('after', `\nExample:\n  ${program.name()} ${definition.name} ${definition.example}`)
  command.action(async () => {
    const { execute } = await import('./execute.ts')
    await execute(definition, command)
  })
}
