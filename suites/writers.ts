// The exclusion between writers that an adapter declares as `cross-process`.

import type { SessionHandle, SessionPersistence } from '../src/contract/api.ts'
import { check, type Check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { ALREADY_OWNED, refuses, same, succeeds } from './support/expect.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { extend, load, loadFresh, readAll } from './support/sessions.ts'
import { NOTICE_OF_DEATH_MS, takeOver } from './support/waiting.ts'

const EXCLUDE =
  'Hold a lock in the storage itself from the first write or the write open until close, or declare ' +
  "writers: { exclusion: 'instance' }."

/** Leaves `holder` owning a stored session of one turn. */
async function own(context: CheckContext, holder: SessionPersistence): Promise<SessionHandle> {
  const { header, turn } = await samplesFor(context)
  const handle = await holder.create(header())
  await handle.append(turn(1))
  await handle.flush()
  return handle
}

export const writers: Check[] = [
  ...check('writers/rival-waits-for-close', {
    title: 'a writer in another instance or process keeps the session until it closes, while readers go on',
    rules: ['STO-5'],
    needs: ['cross-process'],
    variants: { instance: 'mount', process: 'spawn' } as const,
    async run(context, start) {
      const { turn, turns } = await samplesFor(context)
      const holder = await context[start]()
      const rival = await context.mount()

      const creator = await own(context, holder)
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)
      await creator.close()
      const opener = await holder.open(ID, 'write')
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)
      await succeeds(load(rival, ID), 'Take the lock for writing only.')
      await opener.close()

      const hint = 'Release the lock before close resolves.'
      await succeeds(extend(rival, ID, turn(2)), hint)
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
    },
  }),

  ...check('writers/death-frees-the-session', {
    title: "within takeoverMs of its writer's death a session opens for writing, with all that was flushed",
    rules: ['STO-5'],
    needs: ['cross-process'],
    async run(context) {
      const { takeoverMs = 0 } = context.adapter.writers!
      const holder = await context.spawn()
      const rival = await context.mount()
      await own(context, holder)
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)

      await holder.kill()

      const hint = `Tie the lock to the holder's connection or process, or let it expire within takeoverMs (${takeoverMs}).`
      const handle = await succeeds(takeOver(context, rival, NOTICE_OF_DEATH_MS), hint)
      const { turn } = await samplesFor(context)
      same('events', await readAll(handle), turn(1), 'Commit before flush resolves.')
      await succeeds(handle.append(turn(2)), hint)
    },
  }),
]
