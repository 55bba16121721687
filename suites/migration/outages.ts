// A storage that stops taking writes before a migration, or in the middle of it.

import { setImmediate as nextTurn } from 'node:timers/promises'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { rejectionOf, succeeds } from '../support/expect.ts'
import { historicalLog } from '../support/history.ts'
import { losesNothing } from '../support/losses.ts'
import { areKept, MIGRATE_WHOLE, migrationCase, resume } from '../support/migrations.ts'
import { duringOutage } from '../support/outage.ts'
import { plant } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import type { SampleLog } from '../support/samples.ts'
import { load, loadFresh } from '../support/sessions.ts'
import { conversation, emptyTurns, type Sample } from '../support/stories.ts'
import { onceFree } from '../support/waiting.ts'

const ALL_OR_NOTHING =
  'Store a migrated log all at once, or beside the older one and mark it complete last. Do not remember a failure.'

/** More rows than a provider is likely to store in one statement. */
const story: Sample = (version) => [...conversation(version), ...emptyTurns(600)(version).slice(2)]

export const outages: Check[] = [
  ...check('migration/failed-write', {
    title: 'a migration whose write fails, at once or halfway, leaves the older log whole and can be tried again',
    rules: ['STO-4', 'STO-1'],
    needs: ['plant', 'failWrites', 'history', 'one-encoding'],
    async run(context) {
      const log = await historicalLog(context, { story })
      let failures = 0
      for (const [index, delay] of (await delaysFor(context, log)).entries()) {
        const what = delay === 0 ? 'writes fail from the start' : 'writes begin to fail during the write open'
        await migrationCase(context, log.version, what, async (fresh) => {
          if (await survivesOutage(fresh, log, delay, index % 2 === 0)) failures++
        })
      }
      if (failures === 0) skip('not-observable', 'no write open failed while the storage had been told to fail')
    },
  }),
]

/**
 * After how many turns of the event loop the outage begins, spread over the turns that a write open takes. With files,
 * the I/O error checks fail each step in turn instead.
 */
async function delaysFor(context: CheckContext, log: SampleLog): Promise<number[]> {
  if (!context.adapter.failWrites) return [0]
  const turns = await context.withFreshStorage(async (fresh) => {
    await plant(fresh, log)
    return turnsUntil(rejectionOf((await fresh.mount()).open(ID, 'write')), Infinity)
  })
  const count = context.exhaustive ? 64 : 12
  const spread = Array.from({ length: count + 1 }, (_, index) => Math.floor((index * turns) / count))
  // A store that answers within a turn has done its first statements by then, however long the rest takes.
  return [...new Set([...spread, ...[1, 2, 3, 4].filter((delay) => delay < turns)])]
}

async function turnsUntil(call: Promise<unknown>, limit: number): Promise<number> {
  const settled = Promise.allSettled([call])
  let turns = 0
  let isSettled = false
  void settled.then(() => (isSettled = true))
  for (; turns < limit; turns++) {
    await nextTurn()
    if (isSettled) break
  }
  return turns
}

/** Gives whether the write open failed. */
async function survivesOutage(
  context: CheckContext,
  log: SampleLog,
  delay: number,
  sameInstance: boolean,
): Promise<boolean> {
  await plant(context, log)
  const provider = await context.mount()
  const open = () => rejectionOf(load(provider, ID, 'write'))

  const opening = delay > 0 ? open() : undefined
  if (opening) await turnsUntil(opening, delay)
  // A hook may be unable to act while a transaction is open, which is no fault of the provider's.
  const outage = duringOutage(context, provider, () => opening ?? open())
  const refusal = await (opening ? rejectionOf(outage).then(() => opening) : outage)

  losesNothing(await succeeds(loadFresh(context, ID), ALL_OR_NOTHING), log.restored, ALL_OR_NOTHING)
  if (!sameInstance) await provider.retire()
  const next = sameInstance ? provider : await context.mount()
  const resumed = await onceFree(context, () => succeeds(resume(next, ID), ALL_OR_NOTHING))
  losesNothing(resumed.served, log.restored, MIGRATE_WHOLE)
  await areKept(context, [resumed])
  return refusal !== undefined
}
