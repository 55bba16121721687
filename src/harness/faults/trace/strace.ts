// Running a process under strace, with a fault at one of its system calls.

import { spawnSync } from 'node:child_process'
import { LARGEST_FILE } from './shadow.ts'
import { READS, TRACED_CALLS } from './steps.ts'

export interface Injection {
  call: string
  /** Only calls on this path count, and the trace shows no others. */
  path?: string
  /** strace counts in each thread, from 1. */
  occurrence: number
  /** An errno, in place of the call. `hold` stops its thread after it, until the processes are killed. */
  fault: 'EIO' | 'ENOSPC' | 'hold'
}

export interface TraceOptions {
  /** The calls will be counted, so Node is to make those of `node:fs` in one thread. */
  counted?: boolean
  injection?: Injection
}

/** A `?` allows for a call that this architecture does not have. */
const optional = (calls: readonly string[]) => calls.map((call) => `?${call}`).join()

/** The words to put before a command. */
export function straceCommand(output: string, { counted, injection }: TraceOptions = {}): string[] {
  const expressions = [
    `trace=${optional([...TRACED_CALLS, 'io_uring_setup'])}`,
    `raw=${optional(READS)}`,
    'signal=none',
    // What goes through a ring cannot be seen. Most programs then use plain calls, as they must in a container.
    'inject=?io_uring_setup:error=ENOSYS',
    injection
      ? `inject=${injection.call}:${actionOf(injection)}:when=${injection.occurrence}`
      : // A sync that nobody waits for must end after the acknowledgement, however fast the disk.
        'inject=fsync,fdatasync:delay_enter=10000',
  ]
  return [
    // With -D the command stays our child, so that its end is noticed and it leaves no zombie.
    'strace',
    '-D',
    '-f',
    '--seccomp-bpf',
    '-qq',
    '-y',
    '-xx',
    '-s',
    `${LARGEST_FILE}`,
    '-o',
    output,
    ...expressions.flatMap((expression) => ['-e', expression]),
    ...(injection?.path ? ['-P', injection.path] : []),
    ...(counted ? ['-E', 'UV_THREADPOOL_SIZE=1'] : []),
    '--',
  ]
}

function actionOf({ fault }: Injection): string {
  return fault === 'hold' ? 'delay_exit=600000000' : `error=${fault}`
}

let trouble: { reason?: string } | undefined

/** Why nothing can be traced here, if that is so. */
export function tracerTrouble(): string | undefined {
  return (trouble ??= { reason: tryTracer() }).reason
}

function tryTracer(): string | undefined {
  if (process.platform !== 'linux') return 'Only strace, on Linux, can show them.'
  const [command, ...args] = straceCommand('/dev/null')
  const { error, stdout, stderr } = spawnSync(command!, [...args, 'cat', '/proc/self/status'], { encoding: 'utf8' })
  if (error) return 'Install strace, which can show them.'
  if (/^TracerPid:\t[1-9]/m.test(stdout) && !/ptrace|attach/i.test(stderr)) return undefined
  return `strace must be 5.3 or later, and allowed to use ptrace. Here it says: ${stderr.trim().split('\n').at(-1)}`
}
