// A job thread. It runs one call at a time, and keeps the modules that it has loaded.

import { pathToFileURL } from 'node:url'
import { parentPort } from 'node:worker_threads'
import { type FromJobThread, type JobCall, sendError, type ToJobThread } from './messages.ts'
import { becomeJobThread } from './supervised.ts'

const port = parentPort!
const send = (message: FromJobThread): void => port.postMessage(message)
let interruption = new AbortController()

becomeJobThread()
port.on('message', (message: ToJobThread) => {
  if (message !== 'abort') return void serve(message)
  send({ kind: 'aborting' })
  interruption.abort()
})

async function serve({ file, options, callbacks }: JobCall): Promise<void> {
  interruption = new AbortController()
  const { signal } = interruption
  const senders = callbacks.map((name) => [name, (...args: unknown[]) => send({ kind: 'callback', name, args })])
  // With nothing else to wait for, the thread ends, so a promise that can never settle is noticed at once.
  port.unref()
  try {
    const { default: job } = await import(pathToFileURL(file).href)
    const value: unknown = await job({ ...options, ...Object.fromEntries(senders), signal }).finally(flushOutput)
    send({ kind: 'returned', value })
  } catch (error) {
    send({ kind: 'threw', error: sendError(error) })
  }
  port.ref()
}

/** What a user's module printed would be lost if the process ended first. */
async function flushOutput(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve))
  }
}
