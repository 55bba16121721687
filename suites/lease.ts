// The write lease between instances that share a root.

import { dirname, join } from 'node:path'
import { type Check, check } from '../src/harness/check.ts'
import { LOCK_FILE } from '../src/logs/bytes/layout.ts'
import { ALREADY_OWNED, refuses, same, succeeds } from './support/expect.ts'
import { plantFile } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { extend, load, loadFresh, mountStored, readAll, store } from './support/sessions.ts'
import { isAbsent } from './support/snapshot.ts'

const NEEDS = ['files', 'on-write-open'] as const

export const lease: Check[] = [
  ...check('lease/excludes-other-instance', {
    title: 'another instance cannot open a session for writing until its writer closes',
    rules: ['LCK-1'],
    needs: NEEDS,
    variants: { creator: true, opener: false },
    async run(context, isCreator) {
      const { header, turn, turns } = await samplesFor(context)
      const holder = await context.mount()
      if (!isCreator) await store(holder, header(), turn(1))
      const writer = await (isCreator ? holder.create(header()) : holder.open(ID, 'write'))
      if (isCreator) await writer.append(turn(1))
      await writer.flush()
      const rival = await context.mount()

      const hint = 'Hold a non-blocking flock on session.lock from the write open, or the first write, until close.'
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, hint)
      await writer.close()

      await succeeds(extend(rival, ID, turn(2)), hint)
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
    },
  }),

  ...check('lease/readers-do-not-lock', {
    title: 'a reader creates no lock file and does not keep a writer out',
    rules: ['LCK-2'],
    needs: NEEDS,
    async run(context) {
      const path = await plantFile(context, (await samplesFor(context)).currentLog())
      const provider = await context.mount()

      await readAll(await provider.open(ID, 'read'))

      const hint = 'Touch session.lock only for write access.'
      isAbsent(join(dirname(path), LOCK_FILE), hint)
      await succeeds((await context.mount()).open(ID, 'write'), hint)
      await succeeds(load(provider, ID), hint)
    },
  }),

  ...check('lease/sessions-lock-independently', {
    title: "one session's writer does not keep out another session's",
    rules: ['LCK-2'],
    needs: NEEDS,
    async run(context) {
      const { header, turn } = await samplesFor(context)
      const holder = await mountStored(context)
      await store(holder, header({ id: 'neighbour' }), turn(1))

      await holder.open(ID, 'write')

      const hint = "Lock session.lock in the session's own directory, not the project or the root."
      await succeeds((await context.mount()).open('neighbour', 'write'), hint)
    },
  }),
]
