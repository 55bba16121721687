// A storage that refuses every write for a while.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { readOnly } from '../../src/harness/faults/traps.ts'
import { skip } from '../../src/report/skip.ts'
import { type Rejection, rejectionOf } from './expect.ts'
import { ID } from './released-logs.ts'
import { loadFresh } from './sessions.ts'

/**
 * Runs `write` while the storage is failing, by the adapter's hook or else through `node:fs`, and gives what it
 * rejected with. `write` must end in a call that promises to have stored all of `events` in the sample session.
 */
export async function failedWrite(
  context: CheckContext,
  provider: Provider,
  events: readonly SessionEvent[],
  write: () => Promise<unknown>,
): Promise<Rejection> {
  const rejection = await duringOutage(context, provider, () => rejectionOf(write()))
  if (rejection) return rejection
  const [found] = await Promise.allSettled([loadFresh(context, ID)])
  if (found.status === 'fulfilled' && found.value.events.length === events.length) {
    skip('not-observable', 'the write went through although the storage had been told to fail')
  }
  return fail({
    code: 'not-refused',
    after: 'a flush or close while every write to the storage failed',
    expected: 'a rejection',
    observed: 'success, though a fresh instance does not find what was written',
    hint: 'Wait for the write, and pass its error on to the caller instead of only logging it.',
  })
}

export async function duringOutage<T>(context: CheckContext, provider: Provider, action: () => Promise<T>): Promise<T> {
  const { adapter, storage } = context
  if (!adapter.failWrites) return (await context.watch(action, readOnly())).outcome
  return context.outage(async () => {
    const restore = await adapter.failWrites!(storage, provider.instance)
    try {
      return await action()
    } finally {
      await restore()
    }
  })
}
