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

const COMMANDS: CommandDefinition[] = [
  run,
  list,
  gate,
  edge,
  release,
  record,
  refresh,
  audit,
  repair,
  migrate,
  verify,
  init,
  merge,
]

/** Bad usage, `--help` and `--version` make the program's `parseAsync` reject with a CommanderError. */
export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('dsh-session-conformance/package.json')
  const program = new Command('dsh-conformance').description(description).version(version).exitOverride()
  for (const definition of COMMANDS) {
    const command = program.command(definition.name).description(definition.summary)
    definition.declare(command)
    addCommonOptions(command, definition)
    command.action(async () => {
      const { execute } = await import('./execute.ts')
      await execute(definition, command)
    })
  }
  return program
}
