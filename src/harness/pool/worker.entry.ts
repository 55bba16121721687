// A worker process: wraps `node:fs`, loads the adapter and runs checks, one at a time, as the runner asks.

import { AsyncLocalStorage } from 'node:async_hooks'
import { rmSync } from 'node:fs'
import { getHeapStatistics } from 'node:v8'
import { type CheckCode, checkFinding } from '../codes.ts'
import { describeError } from '../execution/result.ts'
import { interpose } from '../faults/interpose.ts'
import { notedTrouble, onDescriptorLeak } from '../machine.ts'
import { holdLifeline } from './lifeline.ts'
import type { FromWorker, ToWorker } from './messages.ts'
import { CheckWorker } from './methods.ts'

const PROGRESS_INTERVAL_MS = 50
const LINGER_MS = 100

interpose()
const grantTime = holdLifeline()

const sendToRunner = process.send!.bind(process)
// A provider that finds `process.send` may take it for a channel to its own supervisor.
delete process.send
/** Follows a check into the timers and promises that its provider starts, which may outlive it. */
const currentCheck = new AsyncLocalStorage<string>()
const methods = new CheckWorker(currentCheck, onProgress, (storages) => send({ type: 'storages', storages }))
let lastProgress = 0
let leaving = false

function send(message: FromWorker): void {
  if (process.connected) sendToRunner(message)
}

function onProgress(): void {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return
  lastProgress = performance.now()
  send({ type: 'progress' })
}

function reportUncaught(code: CheckCode, message: string, observed?: string): void {
  const trouble = notedTrouble()
  if (trouble) return send({ type: 'error', message: trouble.message })
  const finding = checkFinding(code, { message, observed })
  send({ type: 'uncaught', id: currentCheck.getStore(), finding })
}

function leave(): void {
  leaving = true
  process.exit()
}

/** The runner was killed before it could clean up. */
async function leaveAlone(): Promise<void> {
  grantTime(methods.abandonMs)
  if (process.platform !== 'win32') process.on('exit', () => process.kill(-process.pid, 'SIGKILL'))
  try {
    await methods.abandon()
    if (methods.scratchRoot) rmSync(methods.scratchRoot, { recursive: true, force: true, maxRetries: 5 })
  } finally {
    leave()
  }
}

async function handle(message: ToWorker): Promise<void> {
  if (message.type === 'ask-pending') return send({ type: 'pending', calls: methods.pendingCalls })
  if (message.type === 'exit') {
    const lingers = process.getActiveResourcesInfo().includes('Timeout')
    return void setTimeout(leave, lingers ? LINGER_MS : 0)
  }
  try {
    const method = methods[message.method] as (...args: unknown[]) => unknown
    send({ type: 'answer', value: await method.apply(methods, message.args) })
  } catch (error) {
    send({ type: 'error', message: error instanceof Error ? error.message : String(error) })
  }
}

send({ type: 'heap-limit', bytes: getHeapStatistics().heap_size_limit })
onDescriptorLeak(() => reportUncaught('resource-leak', 'The provider leaves files open, until no descriptor is left.'))
process.on('message', (message: ToWorker) => void handle(message))
process.on('disconnect', () => void leaveAlone())
// Leaving by `exit` lets the hooks run that end the processes which this one started.
process.on('SIGTERM', leave)
process.on('uncaughtException', (error, origin) => {
  const what =
    origin === 'unhandledRejection' ? 'left a rejected promise unhandled' : 'threw where no caller can catch it'
  reportUncaught('uncaught-error', `The provider ${what}, which would bring DSH down.`, describeError(error))
})
process.on('exit', (status) => {
  if (!leaving) reportUncaught('process-ended', `The provider ended its process, with status ${status}.`)
})
