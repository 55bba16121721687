// An errno or a short write at every step of each operation.

import { existsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import type { SessionPersistence } from '../../src/contract/api.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { repeatablePath } from '../../src/harness/faults/repeatable.ts'
import type { StepPattern } from '../../src/harness/faults/step.ts'
import { failing, failingMidway, shortWrite, type Trap } from '../../src/harness/faults/traps.ts'
import { ALREADY_OWNED, prefixOf, rejectionOf, same, showRejection, succeeds, under } from '../support/expect.ts'
import { resumes, successorWhole } from '../support/faults/aftermath.ts'
import {
  explore,
  rehearse,
  rehearseCommit,
  rehearsePublication,
  rehearseWrite,
  type Rehearsed,
} from '../support/faults/explore.ts'
import {
  errorIsNotAbsence,
  findsOrFails,
  LOOKUPS,
  notAbsent,
  retryStoresOnce,
  writeIsKeptOrRefused,
} from '../support/faults/invariants.ts'
import { systemCalls } from '../support/faults/system-calls.ts'
import { needsTracer } from '../support/faults/tracing.ts'
import {
  acquire,
  commit,
  firstWrite,
  laterAppend,
  mountWorkload,
  perform,
  publication,
  tailRepair,
} from '../support/faults/workloads.ts'
import { ONLY_READ } from '../support/hints.ts'
import { bytesAt, stillBeginsWith } from '../support/log-files.ts'
import { logPath } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { load, loadFresh, mountStored } from '../support/sessions.ts'
import { namesIn, snapshot, unchanged } from '../support/snapshot.ts'

const ERRNOS = ['EIO', 'ENOSPC', 'EROFS', 'EACCES'] as const

/** The faults that a real system can answer this step with. */
function faultsAt({ exhaustive }: CheckContext) {
  return ({ operation, mutates, creates, mayBeShort }: Rehearsed): ((at: StepPattern) => Trap)[] => {
    const plausible = { EIO: true, ENOSPC: creates, EROFS: mutates, EACCES: operation === 'link' }
    const errnos = ERRNOS.filter((code) => exhaustive || plausible[code])
    return [
      ...errnos.map((code) => (at: StepPattern) => failing(at, code)),
      ...(operation === 'write' ? [failingMidway] : []),
      ...(mayBeShort ? [shortWrite] : []),
    ]
  }
}

const writing = check('io-errors/write-is-kept-or-refused', {
  title: 'whichever step of a write fails, what was acknowledged is kept and a new writer can carry on',
  rules: ['WRT-2', 'HND-13', 'REP-2'],
  variants: { 'first-write': firstWrite, 'tail-repair': tailRepair },
  moreNeeds: { 'tail-repair': ['files'] },
  async run(context, build) {
    const workload = await build(context)
    if (await needsTracer(context)) return under('HND-13', () => writeIsKeptOrRefused(systemCalls, context, workload))
    const steps = await rehearseWrite(context, workload)

    await explore(context, steps, faultsAt(context), async ({ context, case: fault, disturb }) => {
      const provider = await mountWorkload(context, workload)
      const { outcome } = await disturb(() => perform(provider, workload), fault)

      const refused = await rejectionOf(outcome)
      await provider.retire()
      await resumes(context, workload, refused ? workload.stored : workload.written)
    })
  },
})

const appending = check('io-errors/failed-append-rolls-back', {
  title: 'an append that fails to write or sync leaves the log as long as it was, and a retry stores it once',
  rules: ['WRT-4', 'HND-13'],
  async run(context) {
    const workload = await laterAppend(context)
    if (await needsTracer(context)) return under('HND-13', () => retryStoresOnce(systemCalls, context, workload))
    const batch = workload.script.slice(workload.stored, workload.written)
    const steps = await rehearseCommit(context, workload)

    await explore(context, steps, faultsAt(context), async ({ context, step, case: fault, disturb }) => {
      const { handle } = await acquire(await mountWorkload(context, workload), workload)
      let accepted = false
      const { outcome } = await disturb(async () => {
        await handle.append(batch)
        accepted = true
        await handle.flush()
      }, fault)

      let refused = await rejectionOf(outcome)
      if (refused && accepted) {
        // A provider that commits at flush may give up on the handle, but a second flush that resolves is a promise.
        refused = await rejectionOf(handle.flush())
      } else if (refused && (step.operation === 'write' || step.operation === 'sync')) {
        const hint = 'When a write or sync fails, truncate the log to its previous length before rejecting.'
        same('length of the log', statSync(logPath(context)).size, workload.planted.bytes.length, hint)
        await succeeds(commit(handle, batch), 'Advance the next seq only once the batch is stored.')
        refused = undefined
      }
      await rejectionOf(handle.close())
      await resumes(context, workload, refused ? workload.stored : workload.written)
    })
  },
})

const appendingAgain = check('io-errors/rollback-keeps-earlier-appends', {
  title: 'when a handle has appended before, a write that fails halfway takes back only its own bytes',
  rules: ['WRT-4'],
  needs: ['files'],
  async run(context) {
    const { messagesAfter, turn, turnAfter } = await samplesFor(context)
    const provider = await mountStored(context)
    const handle = await provider.open(ID, 'write')
    const events = turn(1)
    for (const text of ['会话', '🙂']) {
      const batch = messagesAfter(events, text)
      await commit(handle, structuredClone(batch))
      events.push(...batch)
    }
    const path = logPath(context)
    const earlier = bytesAt(path)

    // Not only the log's own path: a provider may append to a copy, and then put that in its place.
    const trap = failingMidway({ operation: 'write' })
    await context.watch(() => commit(handle, turnAfter(events)), trap)

    const hint = 'Truncate to the length, in bytes, that the file had just before this append.'
    stillBeginsWith(path, earlier, hint)
    await provider.retire()
    const found = (await succeeds(loadFresh(context, ID), hint)).events
    prefixOf(found, [...events, ...turnAfter(events)], events.length, hint)
  },
})

const publishing = check('io-errors/failed-publication-leaves-no-trace', {
  title:
    'whichever step of a publication fails, the source is intact, the successor absent or whole, and a retry works',
  rules: ['PUB-8', 'PUB-3', 'API-10', 'ERR-8', 'HND-13'],
  needs: ['plant', 'history'],
  async run(context) {
    const workload = await publication(context)
    if (await needsTracer(context)) return under('HND-13', () => writeIsKeptOrRefused(systemCalls, context, workload))
    const steps = await rehearsePublication(context, workload)

    await explore(context, steps, faultsAt(context), async ({ context, step, case: fault, disturb }) => {
      const provider = await mountWorkload(context, workload)
      const source = snapshot(logPath(context, { version: workload.planted.version }))
      const { outcome } = await disturb(() => provider.open(ID, 'write'), fault)

      const refused = await rejectionOf(outcome)
      notAbsent(refused)
      unchanged(source, ONLY_READ)
      await successorWhole(context, workload, !refused)
      if (!refused) await (await outcome).close()
      else if (step.phase === 'before-naming') await retryWorks(context, provider, step)
      else await holdsNoClaim(provider)
      await resumes(context, workload, workload.stored)
    })
  },
})

async function retryWorks(context: CheckContext, provider: SessionPersistence, step: Rehearsed): Promise<void> {
  const target = logPath(context)
  const strays = namesIn(dirname(target)).filter((name) => !step.address.lasting.includes(name))
  if (step.operation !== 'remove')
    same('leftover files', strays.map(repeatablePath), [], 'Remove the stage when any step fails.')
  same('successor exists', existsSync(target), false, 'Do not publish after a step of the preparation has failed.')
  await succeeds(load(provider, ID, 'write'), 'After a failed open, release the id and the lease and cache nothing.')
}

async function holdsNoClaim(provider: SessionPersistence): Promise<void> {
  const refused = await rejectionOf(load(provider, ID, 'write'))
  if (refused?.name !== ALREADY_OWNED) return
  const hint = 'After a failed open, release the id and the lease.'
  fail({ code: 'claim-kept', expected: 'the session is free', observed: showRejection(refused), hint })
}

const looking = check('io-errors/never-means-absent', {
  title: 'whichever step of a lookup fails, the caller gets the session or the error, never "absent"',
  rules: ['ERR-8'],
  variants: LOOKUPS,
  async run(context, finds) {
    if (await needsTracer(context)) return errorIsNotAbsence(systemCalls, context, finds)
    const workload = await laterAppend(context)
    const steps = await rehearse(context, workload, (provider) => finds(provider, workload.stored, workload.header))

    await explore(context, steps, faultsAt(context), async ({ context, case: fault, disturb }) => {
      const provider = await mountWorkload(context, workload)
      const before = snapshot(context.root)
      const { outcome } = await disturb(() => finds(provider, workload.stored, workload.header), fault)

      await findsOrFails(outcome)
      unchanged(before, 'A failed read is no reason to repair or remove anything.')
    })
  },
})

export const errorAtEveryStep: Check[] = [...writing, ...appending, ...appendingAgain, ...publishing, ...looking]
