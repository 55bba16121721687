// An abort at every step of each operation.

import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import type { CallOptions, SessionPersistence } from '../src/contract/api.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { StepPattern } from '../src/harness/faults/step.ts'
import { before, type Trap } from '../src/harness/faults/traps.ts'
import { prefixOf, rejectionOf, rejects, reportsAbort, same, succeeds } from './support/expect.ts'
import { resumes, successorWhole } from './support/faults/aftermath.ts'
import { explore, rehearse, rehearseCommit, rehearsePublication, type Rehearsed } from './support/faults/explore.ts'
import {
  acquire,
  commit,
  firstWrite,
  laterAppend,
  mountWorkload,
  publication,
  tailRepair,
} from './support/faults/workloads.ts'
import { ONLY_READ } from './support/hints.ts'
import { logPath } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { load, readAll } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'

const RELEASE = 'After an aborted call, release the id and the lease, and keep nothing of its signal.'

/** A signal for one call, and the trap that aborts it. */
class Abort {
  private readonly controller = new AbortController()
  readonly signal = this.controller.signal
  readonly options: CallOptions = { signal: this.signal }
  readonly trap = (at: StepPattern): Trap =>
    before(at, 'abort', () => this.controller.abort(new Error('aborted by the check')))
}

/** No caller can abort while a synchronous call has the thread. */
function abortsAt({ synchronous }: Rehearsed): Abort[] {
  return synchronous ? [] : [new Abort()]
}

const publishing = check('aborts/publication', {
  title: 'an abort at any step of a publication leaves the successor absent or whole, and the next open works',
  rules: ['CAN-3', 'CAN-4', 'PUB-3'],
  needs: ['files', 'history'],
  async run(context) {
    const workload = await publication(context)
    const place = { version: workload.planted.version }
    const steps = await rehearsePublication(context, workload)
    const sourceName = basename(logPath(context, place))
    const firstRead = steps.findIndex(({ operation, path }) => operation === 'read' && basename(path) === sourceName)

    await explore(context, steps, abortsAt, async ({ context, step, case: abort, disturb }) => {
      const provider = await mountWorkload(context, workload)
      const source = snapshot(logPath(context, place))
      const target = logPath(context)
      const { outcome } = await disturb(() => provider.open(ID, 'write', abort.options), abort.trap)

      if (steps.indexOf(step) <= firstRead) {
        const hint = 'Look at the signal once the source has been read, before anything is published.'
        reportsAbort(await rejects(outcome, hint), abort.signal)
        same('successor exists', existsSync(target), false, hint)
      }
      const refused = await rejectionOf(outcome)
      if (!refused) await (await outcome).close()
      unchanged(source, ONLY_READ)
      if (step.phase === 'after-naming') {
        same(
          'successor exists',
          existsSync(target),
          true,
          'Never remove a published successor: others may be using it.',
        )
      }
      await successorWhole(context, workload, !refused)
      const reopened = await succeeds(load(provider, ID, 'write'), RELEASE)
      same('events', reopened.events, workload.source.restored.events, RELEASE)
    })
  },
})

/** Each call gives what it found, in a form that can be compared. */
const LOOKUPS: ((provider: SessionPersistence, options?: CallOptions) => Promise<unknown>)[] = [
  async (provider, options) => (await provider.stat(ID, options))?.header,
  async (provider, options) => (await provider.list(options)).map(({ header }) => header),
  async (provider, options) => readAll(await provider.open(ID, 'read', options)),
]

const looking = check('aborts/lookup', {
  title:
    'an abort at any step of stat, list or a read open gives the true answer or a rejection, and spoils no later call',
  rules: ['CAN-2', 'CAN-3'],
  needs: ['files'],
  async run(context) {
    const workload = await laterAppend(context)
    const truthful = await mountWorkload(context, workload)
    for (const lookup of LOOKUPS) {
      const truth = await lookup(truthful)
      const steps = await rehearse(context, workload, (provider) => lookup(provider))

      await explore(context, steps, abortsAt, async ({ context, case: abort, disturb }) => {
        const provider = await mountWorkload(context, workload)
        const { outcome } = await disturb(() => lookup(provider, abort.options), abort.trap)

        const refused = await rejectionOf(outcome)
        if (refused) reportsAbort(refused, abort.signal)
        else same('answer', await outcome, truth, 'An aborted call must reject, not give what it had found so far.')
        same('answer', await succeeds(lookup(provider), RELEASE), truth, RELEASE)
      })
    }
  },
})

const writing = check('aborts/write', {
  title: 'an abort at any step of a write leaves the handle usable and stores no event twice',
  rules: ['CAN-2', 'HND-13'],
  needs: ['files'],
  async run(context) {
    for (const build of [firstWrite, laterAppend, tailRepair]) {
      const workload = await build(context)
      const { script, written } = workload
      const steps = await rehearseCommit(context, workload)

      await explore(context, steps, abortsAt, async ({ context, case: abort, disturb }) => {
        const { handle, held } = await acquire(await mountWorkload(context, workload), workload)
        const { outcome } = await disturb(() => commit(handle, script.slice(held, written), abort.options), abort.trap)

        const least = (await rejectionOf(outcome)) ? held : written
        const events = await succeeds(readAll(handle), RELEASE)
        prefixOf(events, script, least, 'A write that resolves is stored, aborted or not.')
        await succeeds(commit(handle, script.slice(events.length, written)), RELEASE)
        await handle.close()
        await resumes(context, workload, written)
      })
    }
  },
})

export const aborts: Check[] = [...publishing, ...looking, ...writing]
