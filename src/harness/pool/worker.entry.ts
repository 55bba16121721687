// A worker process: wraps `node:fs`, loads the adapter and runs checks, one at a time, as the runner asks.

import { AsyncLocalStorage } from 'node:async_hooks'
import { rmSync } from 'node:fs'
import { getHeapStatistics } from 'node:v8'
import type { Finding } from '../../report/model.ts'
import { checkFinding } from '../codes.ts'
import { uncaughtFinding } from '../execution/result.ts'
import { interpose } from '../faults/interpose.ts'
import { Holdings, LEAK_CHECK } from '../leaks/holdings.ts'
import { notedTrouble, onDescriptorLeak } from '../machine.ts'
import { unreachableServer } from '../preflight/server.ts'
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

function reportUncaught(finding: Finding): void {
  const trouble = notedTrouble() ?? unreachableServer()
  if (trouble) return send({ type: 'answer', answer: { kind: 'threw', message: trouble.message } })
  const isFromLeak = finding.code === 'uncaught-error' && Holdings.current?.leaks
  send({ type: 'uncaught', id: isFromLeak ? LEAK_CHECK : currentCheck.getStore(), finding })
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
  const answer = await methods.answer(message.method, message.args)
  send({ type: 'answer', answer })
}

send({ type: 'heap-limit', bytes: getHeapStatistics().heap_size_limit })
onDescriptorLeak(() =>
  reportUncaught(
    checkFinding('resource-leak', { message: 'The provider leaves files open, until no descriptor is left.' }),
  ),
)
process.on('message', (message: ToWorker) => void handle(message))
process.on('disconnect', () => void leaveAlone())
// Leaving by `exit` lets the hooks run that end the processes which this one started.
process.on('SIGTERM', leave)
process.on('uncaughtException', (error, origin) => reportUncaught(uncaughtFinding(error, origin)))
process.on('exit', (status) => {
  if (!leaving)
    reportUncaught(checkFinding('process-ended', { message: `The provider ended its process, with status ${status}.` }))
})
