// A provider's process under strace, with all that it starts.

import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Connection, type RemoteOptions } from '../../remote/connection.ts'
import { bytesOf, fileOf, readCalls, type SystemCall } from './calls.ts'
import { stepsOf, type SystemStep } from './steps.ts'
import { straceCommand, type TraceOptions } from './strace.ts'

const POLL_INTERVAL_MS = 5

export interface Trace {
  steps: SystemStep[]
  calls: SystemCall[]
}

export class Tracee {
  readonly connection: Connection
  private readonly cwd: string
  /** The trace's descriptor, until all of it has been read. */
  private output?: number
  private readonly watcher?: NodeJS.Timeout
  private text = ''
  private death?: Promise<void>

  /** `output` is a new file. Call `kill` in the end. */
  constructor(command: RemoteOptions, output: string, options?: TraceOptions) {
    this.cwd = command.cwd ?? process.cwd()
    this.output = openSync(output, 'w+')
    this.connection = new Connection({ ...command, under: straceCommand(output, options) })
    if (options?.injection?.fault !== 'hold') return
    this.watcher = setInterval(() => this.read().includes('(DELAYED') && void this.kill(), POLL_INTERVAL_MS)
  }

  /** How far the trace has come. strace writes a call down before it lets the thread go on. */
  get position(): number {
    return this.read().length
  }

  /** What has happened so far, with the steps on `root`. */
  trace(root: string): Trace {
    const calls = readCalls(this.read())
    return { calls, steps: stepsOf(calls, root, this.cwd) }
  }

  /** Resolves once every process is dead, even one that has left the process group. */
  kill(): Promise<void> {
    return (this.death ??= this.killAll())
  }

  private async killAll(): Promise<void> {
    clearInterval(this.watcher)
    const tracer = this.connection.usable ? Number(statusOf(this.connection.pid, 'TracerPid')) : 0
    const ids = tracer > 0 ? readdirSync('/proc').filter((id) => Number(statusOf(id, 'TracerPid')) === tracer) : []
    for (const id of ids) unlessEnded(() => process.kill(Number(id), 'SIGKILL'))
    await this.connection.kill()
    while (ids.some((id) => /^[^ZX]/.test(statusOf(id, 'State') ?? ''))) await sleep(POLL_INTERVAL_MS)
    this.read()
    closeSync(this.output!)
    this.output = undefined
  }

  private read(): string {
    if (this.output === undefined) return this.text
    const more = Buffer.alloc(Math.max(0, fstatSync(this.output).size - this.text.length))
    return (this.text += more.toString('latin1', 0, readSync(this.output, more, { position: this.text.length })))
  }
}

/** Where the process sent the answer that had arrived by `position`. What it did after that was not waited for. */
export function answeredAt({ calls }: Trace, since: number, position: number): number {
  return calls.findLast((call) => call.began >= since && call.began < position && isAnswer(call))?.began ?? position
}

export function isAnswer({ name, args }: SystemCall): boolean {
  return name.startsWith('write') && !fileOf(args[0])?.startsWith('/') && bytesOf(args[1]).includes('"result"')
}

function statusOf(id: string | number | undefined, field: string): string | undefined {
  const status = /^\d+$/.test(`${id}`) ? unlessEnded(() => readFileSync(`/proc/${id}/status`, 'latin1')) : undefined
  return status && new RegExp(`^${field}:\\t(.*)`, 'm').exec(status)?.[1]
}

function unlessEnded<T>(act: () => T): T | undefined {
  try {
    return act()
  } catch {
    // ENOENT or ESRCH: the process has gone meanwhile.
    return undefined
  }
}
