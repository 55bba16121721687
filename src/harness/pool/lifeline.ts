// Ends a worker whose runner is gone, with all that it started. A thread of its own waits for that, because a provider
// that loops keeps the worker's main thread from hearing anything.

import { Worker } from 'node:worker_threads'

/** A pipe from the runner that carries nothing, and closes when the runner ends. */
const LIFELINE_DESCRIPTOR = 4
/** Enough for a worker that is not blocked to leave by itself. */
const GRACE_MS = 2000

const WATCHER = `
  const { workerData: furtherMs } = require('node:worker_threads')
  new (require('node:net').Socket)({ fd: ${LIFELINE_DESCRIPTOR} }).resume().on('error', () => {}).on('close', () => {
    const kill = () => process.kill(-process.pid, 'SIGKILL')
    setTimeout(() => setTimeout(kill, Atomics.load(furtherMs, 0)), ${GRACE_MS})
  })`

/** Gives a function that grants the worker further time to clean up. */
export function holdLifeline(): (ms: number) => void {
  const furtherMs = new Int32Array(new SharedArrayBuffer(4))
  // Windows ends a child with its parent.
  if (process.platform !== 'win32') {
    // The empty environment keeps out the modules that NODE_OPTIONS preloads.
    new Worker(WATCHER, { eval: true, env: {}, workerData: furtherMs }).on('error', () => {}).unref()
  }
  return (ms) => void Atomics.store(furtherMs, 0, Math.min(ms, 2 ** 31 - 1))
}
