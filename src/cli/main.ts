#!/usr/bin/env node
// The binary: runs one command and ends the process with its status.

import { CommanderError } from 'commander'
import { createProgram } from './program.ts'

// A closed pipe is no fault of ours. Writing a report hears of any other error by its callback.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

try {
  await createProgram().parseAsync()
} catch (error) {
  if (!(error instanceof CommanderError)) throw error
  process.exitCode = error.exitCode === 0 ? 0 : 2
}
