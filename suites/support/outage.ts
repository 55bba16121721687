// A storage that refuses every write for a while.

import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { readOnly } from '../../src/harness/faults/traps.ts'
import { skip } from '../../src/report/skip.ts'
import { type Rejection, rejectionOf, succeeds } from './expect.ts'
import { ID } from './released-logs.ts'
import { loadFresh } from './sessions.ts'
import { eventually, waitAtMost } from './waiting.ts'

/** A client may try again for as long as its server is away, so an outage by the proxy ends by itself. */
const PATIENCE_MS = 5000
const RECONNECT_MS = 2000

/**
 * Runs `write` while the storage is failing, by the adapter's hook, through `node:fs` or by the proxy, and gives what
 * it rejected with. `write` must end in a call that promises to have stored all of `events` in the sample session.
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
  if (isCutOff(context)) return context.outage(() => whileCutOff(context, provider, action))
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

/** As `succeeds`, for a write on a handle that was open during the outage. It may have lost its session by a cut. */
export async function succeedsAfterOutage(context: CheckContext, write: Promise<unknown>, hint: string): Promise<void> {
  if (isCutOff(context) && (await rejectionOf(write))) needsGentlerOutage('gives up a handle whose connection was cut')
  await succeeds(write, hint)
}

/** Whether an outage comes from the proxy. */
function isCutOff({ adapter }: CheckContext): boolean {
  return !adapter.failWrites && !adapter.files
}

async function whileCutOff<T>({ adapter }: CheckContext, provider: Provider, action: () => Promise<T>): Promise<T> {
  const patienceMs = PATIENCE_MS + (adapter.writers?.takeoverMs ?? 0)
  let outcome!: Promise<T>
  const hasSettled = await provider.link!.outage(() => waitAtMost(patienceMs, (outcome = action())))
  const value = await outcome
  if (!hasSettled) needsGentlerOutage('waits for its server to come back')
  if (await rejectionOf(eventually(RECONNECT_MS, () => provider.stat('another'))))
    needsGentlerOutage('does not connect again once it was cut off')
  return value
}

/** No rule forbids what it does, but the check cannot go on. */
function needsGentlerOutage(what: string): never {
  const reason = `The provider ${what}. With \`failWrites\`, its writes can fail while its connections stay open.`
  return skip('needs-hook', reason, ['failWrites'])
}
