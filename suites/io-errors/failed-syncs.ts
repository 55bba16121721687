// A sync that keeps failing. Nothing that depends on it may be acknowledged.

import { dirname } from 'node:path'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import type { StepPattern } from '../../src/harness/faults/step.ts'
import { failing } from '../../src/harness/faults/traps.ts'
import { rejects } from '../support/expect.ts'
import { firstWrite, laterAppend, mountWorkload, perform, publication } from '../support/faults/workloads.ts'
import { logPath } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'

const SYNCED = { file: 'file', directory: 'directory' } as const

async function rejectsWhileSyncsFail(
  context: CheckContext,
  synced: keyof typeof SYNCED,
  action: () => Promise<unknown>,
): Promise<void> {
  const directory = dirname(logPath(context))
  const syncs: StepPattern = ({ operation, path }) =>
    operation === 'sync' && (synced === 'directory' ? path : dirname(path)) === directory

  const { outcome } = await context.watch(action, { ...failing(syncs, 'EIO'), always: true })

  await rejects(outcome, 'An error from fsync means that the data may be lost. Let it reach the caller.')
}

export const failedSyncs: Check[] = [
  ...check('io-errors/failed-sync-is-not-acknowledged', {
    title: 'a flush rejects while the data or the new directory entry cannot be synced',
    rules: ['WRT-3'],
    needs: ['files', 'posix'],
    variants: SYNCED,
    async run(context, synced) {
      const workload = await firstWrite(context)
      const provider = await mountWorkload(context, workload)
      await rejectsWhileSyncsFail(context, synced, () => perform(provider, workload))
    },
  }),

  ...check('io-errors/unsynced-append-is-not-acknowledged', {
    title: 'a flush of a reopened log rejects while its data cannot be synced',
    rules: ['WRT-3'],
    needs: ['files'],
    async run(context) {
      const workload = await laterAppend(context)
      const provider = await mountWorkload(context, workload)
      await rejectsWhileSyncsFail(context, 'file', () => perform(provider, workload))
    },
  }),

  ...check('io-errors/unsynced-successor-is-not-acknowledged', {
    title: "a write open rejects while the stage or the successor's directory entry cannot be synced",
    rules: ['PUB-6'],
    needs: ['files', 'history', 'posix'],
    variants: SYNCED,
    async run(context, synced) {
      const provider = await mountWorkload(context, await publication(context))
      await rejectsWhileSyncsFail(context, synced, () => provider.open(ID, 'write'))
    },
  }),
]
