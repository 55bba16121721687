// What an interrupted process still waits for before it ends. Every thread shares the count.

import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'

const KEY = 'dsh-session-conformance/grace'
const CLEANING = 0
const UNSTOPPABLE = 1

const buffer = (getEnvironmentData(KEY) as SharedArrayBuffer | undefined) ?? new SharedArrayBuffer(8)
setEnvironmentData(KEY, buffer)
const counts = new Int32Array(buffer)

async function counted<Value>(index: number, work: () => Promise<Value>): Promise<Value> {
  Atomics.add(counts, index, 1)
  try {
    return await work()
  } finally {
    Atomics.sub(counts, index, 1)
  }
}

/** After a signal, the process waits for this beyond its usual short grace. So `work` must have a timeout of its own. */
export function withGrace<Value>(work: () => Promise<Value>): Promise<Value> {
  return counted(CLEANING, work)
}

export function isGraceHeld(): boolean {
  return Atomics.load(counts, CLEANING) > 0
}

/** Gives up after a while on a thread that is blocked in a system call, which nothing can stop. */
export function stopThread(thread: { terminate(): Promise<unknown> }): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 2000)
    void counted(UNSTOPPABLE, () => thread.terminate()).then(() => resolve(clearTimeout(timer)))
  })
}

/** `process.exit` would wait for such a thread. */
export function hasUnstoppedThread(): boolean {
  return Atomics.load(counts, UNSTOPPABLE) > 0
}
