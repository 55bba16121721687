// A process that handles Ctrl-C hears of it only between tasks. This lets it through long or endless synchronous work.

import { setImmediate } from 'node:timers/promises'
import { createContext, runInContext } from 'node:vm'

const context = createContext()

/** On Ctrl-C, `work` is abandoned with no `finally` run, the process's handlers are called, and this rejects. */
export async function interruptible<Value>(work: () => Value, signal: AbortSignal | undefined): Promise<Value> {
  // Node takes the handlers off meanwhile, and would lose a signal that is waiting. Two turns are sure to deliver it.
  await setImmediate()
  await setImmediate()
  signal?.throwIfAborted()
  if (process.listenerCount('SIGINT') === 0) return work()
  try {
    context.work = work
    return runInContext('work()', context, { breakOnSigint: true, displayErrors: false }) as Value
  } catch (error) {
    if (Object(error).code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED') process.emit('SIGINT', 'SIGINT')
    throw error
  } finally {
    context.work = undefined
  }
}
