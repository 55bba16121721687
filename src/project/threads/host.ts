// Starts job threads, gives them calls, and stops one that hangs.

import { pathToFileURL } from 'node:url'
import { SHARE_ENV, Worker } from 'node:worker_threads'
import { CannotRunError } from '../../base/job.ts'
import { builtEntry } from '../../base/own-package.ts'
import { isGraceHeld, stopThread } from '../../base/threads/grace.ts'
import { SMALL_HEAP } from '../../base/threads/heap.ts'
import { DEFAULT_TIMEOUT_MS, WatchCell } from '../../base/threads/watch.ts'
import { type FromJobThread, receiveError, type ToJobThread } from './messages.ts'
import type { SupervisedOptions } from './supervised.ts'

/** How long an interrupted thread may stay in a user's code, unless it is cleaning up. */
const ABORT_PATIENCE_MS = 500
/** How many such waits it gets to hear of the interruption at all. A timer of the user's may be looping. */
const DEAF_LOOKS = 4

interface JobThread {
  worker: Worker
  cell: WatchCell
}

/** Kept for the next call, so that a config and a catalog share one loader, and each module runs once. */
let idle: JobThread | undefined

function startThread(): JobThread {
  const cell = new WatchCell()
  // Node refuses to start a thread from a file in a program that was given `--input-type`.
  const source = `import(${JSON.stringify(pathToFileURL(builtEntry('src/project/threads/job.entry')).href)})`
  // A thread that inherits this option waits at its first line, where not every debugger sees it.
  const execArgv = process.execArgv.some((option) => option.startsWith('--inspect-brk')) ? [] : undefined
  const options = { argv: process.argv.slice(2), execArgv, resourceLimits: SMALL_HEAP }
  const worker = cell.lendTo(() => new Worker(source, { eval: true, env: SHARE_ENV, ...options }))
  function forget(): void {
    if (idle?.worker === worker) idle = undefined
  }
  worker.on('error', forget).on('exit', forget)
  return { worker, cell }
}

export async function callInThread(file: string, { signal, ...options }: SupervisedOptions): Promise<unknown> {
  signal?.throwIfAborted()
  const thread = idle ?? startThread()
  idle = undefined
  thread.worker.ref()
  const answer = await answerOf(thread, file, options, signal).catch(async (error: unknown) => {
    await stopThread(thread.worker)
    throw error
  })
  thread.worker.unref()
  if (idle || thread.cell.isInCall) await stopThread(thread.worker)
  else idle = thread
  signal?.throwIfAborted()
  if (answer.kind === 'threw') throw receiveError(answer.error)
  return answer.value
}

type JobAnswer = Extract<FromJobThread, { kind: 'returned' | 'threw' }>

/** Rejects when the thread cannot be used again. */
function answerOf(
  { worker, cell }: JobThread,
  file: string,
  options: Omit<SupervisedOptions, 'signal'> & Record<string, unknown>,
  signal: AbortSignal | undefined,
): Promise<JobAnswer> {
  const ended = new AbortController()
  const atEnd = (undo: () => unknown): void => ended.signal.addEventListener('abort', undo)
  const send = (message: ToJobThread): void => worker.postMessage(message)
  function listen<Value>(event: string, listener: (value: Value) => void): void {
    worker.on(event, listener)
    atEnd(() => worker.off(event, listener))
  }

  return new Promise<JobAnswer>((resolve, reject) => {
    let isAborting = false
    listen('message', (message: FromJobThread) => {
      if (message.kind === 'returned' || message.kind === 'threw') resolve(message)
      else if (message.kind === 'aborting') isAborting = true
      else if (message.kind === 'callback') {
        const callback = options[message.name] as (...args: unknown[]) => unknown
        void (async () => callback(...message.args))().catch(reject)
      }
    })
    listen('error', reject)
    listen('exit', () => {
      const who = cell.isInCall ? cell.read('who').replace(/^The /, 'the ') : 'a loaded module'
      reject(
        new CannotRunError(`The run ended before it had a verdict: ${who} called process.exit, or waits for nothing.`),
      )
    })
    atEnd(cell.watch(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, (message) => reject(new CannotRunError(message))))

    function abort(): void {
      send('abort')
      let looks = 0
      const isStuck = (): boolean =>
        isAborting ? cell.isInCall && !isGraceHeld() : cell.isInCall || ++looks >= DEAF_LOOKS
      const timer = setInterval(() => isStuck() && reject(signal!.reason), ABORT_PATIENCE_MS)
      atEnd(() => clearInterval(timer))
    }
    signal?.addEventListener('abort', abort, { signal: ended.signal })

    const callbacks = Object.keys(options).filter((name) => typeof options[name] === 'function')
    const data = Object.entries(options).filter(([name]) => !callbacks.includes(name))
    send({ file, options: Object.fromEntries(data), callbacks })
  }).finally(() => ended.abort())
}
