// Storage on which every change fails with EROFS, as on a mounted backup.

import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { readOnly, type Trap } from '../src/harness/faults/traps.ts'
import { skip } from '../src/report/skip.ts'
import { rejects, same, sameLog, succeeds } from './support/expect.ts'
import { ONLY_READ } from './support/hints.ts'
import { plantHistorical } from './support/history.ts'
import { plantFile } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { listedIds, load, loadFresh } from './support/sessions.ts'
import { isChanged, snapshot, unchanged } from './support/snapshot.ts'

const NO_WRITES = 'Do not create directories, take locks or open files for writing in order to read.'

/** A provider that meets no refusal has written by means that we cannot see, so nothing can be concluded. */
function refusingWrites(): Trap {
  return { ...readOnly(), optional: false }
}

/** Every write that we see is refused, so a change that got through was made by other means, and proves us blind. */
async function whileReadOnly<T>(context: CheckContext, read: () => Promise<T>): Promise<T> {
  const before = snapshot(context.root, { locks: true })
  const { outcome } = await context.watch(read, readOnly())
  const value = await succeeds(outcome, NO_WRITES)
  if (isChanged(before)) skip('not-observable', 'The provider writes as it reads, by other means than node:fs.')
  return value
}

export const readOnlyStorage: Check[] = [
  ...check('read-only-storage/current-log-is-readable', {
    title: 'stat, list and reading a current log work on read-only storage',
    rules: ['ROF-1'],
    needs: ['files'],
    async run(context) {
      const log = (await samplesFor(context)).currentLog()
      await plantFile(context, log)

      const { ids, snapshot, loaded } = await whileReadOnly(context, async () => {
        const provider = await context.mount()
        return { ids: await listedIds(provider), snapshot: await provider.stat(ID), loaded: await load(provider, ID) }
      })

      same('listed ids', ids, [ID], NO_WRITES)
      same('stat header.id', snapshot?.header.id, ID, NO_WRITES)
      sameLog(loaded, log.restored, NO_WRITES)
    },
  }),

  ...check('read-only-storage/old-log-is-readable', {
    title: 'reading a historical log works on read-only storage',
    rules: ['ROF-2'],
    needs: ['files', 'history', 'on-write-open'],
    async run(context) {
      const { log } = await plantHistorical(context)

      const loaded = await whileReadOnly(context, () => loadFresh(context, ID))

      sameLog(loaded, log.restored, NO_WRITES)
    },
  }),

  ...check('read-only-storage/unpublishable-log-is-not-served', {
    title: 'a read open that cannot publish rejects',
    rules: ['ROF-2'],
    needs: ['files', 'history', 'on-any-open'],
    async run(context) {
      await plantHistorical(context)

      const { outcome } = await context.watch(() => loadFresh(context, ID), refusingWrites())

      await rejects(outcome, "A provider that publishes 'on-any-open' serves only what is on disk. Pass the error on.")
    },
  }),

  ...check('read-only-storage/write-open-rejects', {
    title: 'a write open of a historical log rejects on read-only storage, and works once that is writable',
    rules: ['ROF-3'],
    needs: ['files', 'history'],
    async run(context) {
      const original = snapshot((await plantHistorical(context)).source)
      const provider = await context.mount()

      const { outcome } = await context.watch(() => provider.open(ID, 'write'), refusingWrites())

      await rejects(outcome, 'A write handle promises a published successor. Pass the error on.')
      unchanged(original, ONLY_READ)
      await succeeds(provider.open(ID, 'write'), 'Release the claim when taking the lease or publishing fails.')
    },
  }),
]
