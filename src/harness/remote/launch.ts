// Starting a child process that does not outlive this one.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { started } from '../machine.ts'
import { killTree } from './kill-tree.ts'

export interface PortCommand {
  command: string
  /** Without them, `command` is a line for the shell. */
  args?: readonly string[]
  cwd?: string
  /** On POSIX, a program and its arguments that runs the command, such as a tracer. */
  under?: readonly string[]
}

/**
 * Kills the shell's process group when descriptor 3 closes, which it does however this process ends. So a port that
 * hangs goes with a worker that is killed, and a check that kills a writer kills the port itself.
 */
const WATCHDOG = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec 3<&-; '

/** The process groups of the children that are running. */
export const launchedGroups = new Set<number>()

export function launch({ command, args, cwd, under }: PortCommand): ChildProcessWithoutNullStreams {
  const posix = process.platform !== 'win32'
  const options = { cwd, detached: posix, shell: !args }
  const watched = (script: string, ...words: string[]) =>
    spawn('/bin/sh', ['-c', WATCHDOG + script, ...words], {
      cwd,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    })
  const child = under
    ? watched('exec "$@"', 'sh', ...under, ...(args ? [command, ...args] : ['/bin/sh', '-c', command]))
    : posix && !args
      ? watched(command)
      : spawn(command, args ?? [], options)
  launchedGroups.add(started(child).pid!)
  child.once('close', () => launchedGroups.delete(child.pid!))
  const kill = () => killTree(child)
  process.once('exit', kill)
  child.once('close', () => process.off('exit', kill))
  return child
}
