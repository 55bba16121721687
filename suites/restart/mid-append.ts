// A real SIGKILL between the steps of an append, for a provider with files of its own. Unlike a copy of the storage, it
// leaves a claim whose holder is dead, so the next writer can always be tried.

import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { addresser, describeAddress, type StepAddress } from '../../src/harness/faults/address.ts'
import { Watch } from '../../src/harness/faults/watch.ts'
import { skip } from '../../src/report/skip.ts'
import { failureOf, prefixOf, rejectionOf, same, succeeds } from '../support/expect.ts'
import { commit } from '../support/faults/workloads.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { loadFresh, readAll } from '../support/sessions.ts'
import { foreignEvent, numbered } from '../support/stories.ts'
import { NOTICE_OF_DEATH_MS, takeOver } from '../support/waiting.ts'

const HINT = 'At a write open, remove or write over whatever a dead writer left behind the last committed event.'

export const killedMidAppend: Check[] = check('restart/killed-mid-append', {
  title: 'after a writer is killed between two steps of an append, the next one goes on from what can be read',
  rules: ['REP-1', 'REP-2'],
  needs: ['own-layout', 'cross-process'],
  async run(context) {
    const addresses = await context.withFreshStorage(rehearse)
    if (addresses.length === 0) skip('not-applicable', 'the provider writes nothing through node:fs')

    for (const address of addresses.slice(0, context.exhaustive ? undefined : 6)) {
      const breach = await failureOf(context.withFreshStorage((fresh) => goesOnAfterKill(fresh, address)))
      context.tried('faults')
      if (breach) fail({ ...breach, after: `SIGKILL to the writer after ${describeAddress(address)}` })
    }
  },
})

async function withOneTurn(context: CheckContext, provider: SessionPersistence): Promise<SessionHandle> {
  const { header, turn } = await samplesFor(context)
  const handle = await provider.create(header())
  await commit(handle, turn(1))
  return handle
}

async function rehearse(context: CheckContext): Promise<StepAddress[]> {
  const { turn } = await samplesFor(context)
  const handle = await withOneTurn(context, await context.mount())
  const { outcome, steps } = await new Watch(context.storageDir, []).during(() => commit(handle, turn(2)))
  await succeeds(outcome, HINT)
  const addressOf = addresser(context.storageDir, [])
  return steps
    .map((step) => [step, addressOf(step)] as const)
    .flatMap(([step, address]) => (step.mutates && step.operation !== 'open' ? [address] : []))
}

async function goesOnAfterKill(context: CheckContext, address: StepAddress): Promise<void> {
  const { turn, turns } = await samplesFor(context)
  const process = await context.spawn()
  const handle = await withOneTurn(context, process)
  await process.dieAt(address, 'after')
  await rejectionOf(commit(handle, turn(2)))
  await process.kill()

  const writer = await succeeds(takeOver(context, await context.mount(), NOTICE_OF_DEATH_MS), HINT)
  const events = await succeeds(readAll(writer), HINT)
  prefixOf(events, turns(2), turn(1).length, HINT)
  const next = numbered([foreignEvent('resumed')], events.length)
  await succeeds(
    commit(writer, next).then(() => writer.close()),
    HINT,
  )
  same('events', (await succeeds(loadFresh(context, ID), HINT)).events, [...events, ...next], HINT)
}
