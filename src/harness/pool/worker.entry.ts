// A worker process: wraps `node:fs`, loads the adapter and runs checks, one at a time, as the runner asks.

import { AsyncLocalStorage } from 'node:async_hooks'
import { rmSync } from 'node:fs'
import { interpose } from '../../faults/interpose.ts'
import type { Finding } from '../../report/model.ts'
import { describeError } from '../execution/result.ts'
import type { Notice, Order } from './messages.ts'
import { WorkerMethods } from './methods.ts'

const PROGRESS_INTERVAL_MS = 50
const LINGER_MS = 100

interpose()

const sendToRunner = process.send!.bind(process)
// A provider that finds `process.send` may take it for a channel to its own supervisor.
delete process.send
/** Follows a check into the timers and promises that its provider starts, which may outlive it. */
const owner = new AsyncLocalStorage<string>()
const methods = new WorkerMethods(owner, onProgress, (storages) => send({ type: 'storages', storages }))
let lastProgress = 0
let leaving = false

function send(notice: Notice): void {
  if (process.connected) sendToRunner(notice)
}

function onProgress(): void {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return
  lastProgress = performance.now()
  send({ type: 'progress' })
}

function reportStray(code: string, message: string, observed?: string): void {
  const finding: Finding = { severity: 'error', code, message, observed }
  send({ type: 'stray', id: owner.getStore(), finding })
}

function leave(): void {
  leaving = true
  process.exit()
}

async function obey(order: Order): Promise<void> {
  if (order.type === 'inquire') return send({ type: 'pending', calls: methods.pendingCalls })
  if (order.type === 'retire') {
    const lingers = process.getActiveResourcesInfo().includes('Timeout')
    return void setTimeout(leave, lingers ? LINGER_MS : 0)
  }
  try {
    const method = methods[order.method] as (...args: unknown[]) => unknown
    send({ type: 'answer', value: await method.apply(methods, order.args) })
  } catch (error) {
    send({ type: 'refusal', message: error instanceof Error ? error.message : String(error) })
  }
}

process.on('message', (order: Order) => void obey(order))
process.on('disconnect', () => {
  // The runner was killed before it could clean up.
  try {
    if (methods.scratchRoot) rmSync(methods.scratchRoot, { recursive: true, force: true, maxRetries: 5 })
  } finally {
    leave()
  }
})
// Leaving by `exit` lets the hooks run that end the processes which this one started.
process.on('SIGTERM', leave)
process.on('uncaughtException', (error, origin) => {
  const what =
    origin === 'unhandledRejection' ? 'left a rejected promise unhandled' : 'threw where no caller can catch it'
  reportStray('uncaught-error', `The provider ${what}, which would bring DSH down.`, describeError(error))
})
process.on('exit', (status) => {
  if (!leaving) reportStray('process-ended', `The provider ended its process, with status ${status}.`)
})
