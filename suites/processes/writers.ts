// Real processes: one is killed in mid-write, or two go for the same session.

import { basename } from 'node:path'
import type { SessionPersistence } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { describeAddress } from '../../src/harness/faults/address.ts'
import { before, type Trap } from '../../src/harness/faults/traps.ts'
import { RemoteProcessError } from '../../src/harness/remote/errors.ts'
import { LOCK_FILE } from '../../src/logs/bytes/layout.ts'
import { skip } from '../../src/report/skip.ts'
import { ALREADY_OWNED, failureOf, rejectionOf, same, succeeds } from '../support/expect.ts'
import { resumes, successorWhole } from '../support/faults/aftermath.ts'
import { explore, rehearse, rehearseWrite, type Rehearsed } from '../support/faults/explore.ts'
import {
  acquire,
  commit,
  firstWrite,
  laterAppend,
  mountWorkload,
  perform,
  plantWorkload,
  type Publication,
  publication,
  TURN_LENGTH,
  type Workload,
} from '../support/faults/workloads.ts'
import { ID } from '../support/released-logs.ts'
import { loadFresh, readAll } from '../support/sessions.ts'
import { onceFree } from '../support/waiting.ts'

/** Starting a process for each is slow, so by default: in the first write of data, and just after the naming. */
function killPoints(steps: readonly Rehearsed[], exhaustive: boolean): [Rehearsed, Trap['when']][] {
  const data = steps.filter(({ operation, path }) => operation === 'write' && basename(path) !== LOCK_FILE)
  const changes = steps.filter(({ mutates, error, phase }) => (exhaustive ? mutates && !error : phase === 'naming'))
  return [
    ...data.slice(0, exhaustive ? undefined : 1).map((step): [Rehearsed, 'midway'] => [step, 'midway']),
    ...changes.map((step): [Rehearsed, 'after'] => [step, 'after']),
  ]
}

async function killWriter(context: CheckContext, workload: Workload | Publication): Promise<void> {
  const steps = await rehearseWrite(context, workload)

  let killed = false
  for (const [{ address }, when] of killPoints(steps, context.exhaustive)) {
    const attempt = context.withFreshStorage(async (fresh) => {
      plantWorkload(fresh, workload)
      const writer = await fresh.spawn()
      await writer.stat('another')
      await writer.dieAt(address, when)
      if (!((await rejectionOf(perform(writer, workload))) instanceof RemoteProcessError)) return
      killed = true
      context.tried('faults')

      if ('source' in workload) await successorWhole(fresh, workload, false)
      await onceFree(fresh, () => resumes(fresh, workload, workload.stored))
    })
    const failure = await failureOf(attempt)
    const at = `${when === 'midway' ? 'midway through' : 'just after'} ${describeAddress(address)}`
    if (failure) fail({ ...failure, after: `SIGKILL to the writer ${at}` })
  }
  if (!killed) skip('not-observable', 'The provider took other steps in a process of its own.')
}

const killedWriting = check('processes/killed-writer', {
  title: 'after a writer is killed in mid-write, no partial log shows and the next writer carries on',
  rules: ['WRT-2', 'REP-2'],
  needs: ['files'],
  variants: { 'first-write': firstWrite, append: laterAppend },
  run: async (context, build) => killWriter(context, await build(context)),
})

const killedPublishing = check('processes/killed-writer/publication', {
  title: 'after a process is killed in mid-publication, the successor is absent or whole and the next open works',
  rules: ['PUB-6', 'GEN-2'],
  needs: ['files', 'history'],
  run: async (context) => killWriter(context, await publication(context)),
})

/** Adds a turn that bears the writer's mark, and gives the events that were acknowledged, if any. */
async function contend(provider: SessionPersistence, workload: Workload, mark: number): Promise<SessionEvent[]> {
  const acquiring = acquire(provider, workload)
  if (await rejectionOf(acquiring)) return []
  const { handle, held } = await acquiring
  const turn = workload.script.slice(held, held + TURN_LENGTH).map((event) => ({ ...event, time: mark }))
  const refused = await rejectionOf(commit(handle, turn))
  await rejectionOf(handle.close())
  return refused ? [] : turn
}

async function keepsBoth(context: CheckContext, { script, stored }: Workload, turns: SessionEvent[][]): Promise<void> {
  const hint = 'Take the lease before reading the log, and hold it until close, so that one writer goes at a time.'
  const acknowledged = turns.flat().sort((a, b) => a.seq - b.seq)
  if (acknowledged.length === 0) fail({ expected: 'one writer succeeds', observed: 'both were refused', hint })
  const { events } = await succeeds(loadFresh(context, ID), hint)
  same('events', events, [...script.slice(0, stored ?? 0), ...acknowledged], hint)
}

function writersRace(name: string, build: (context: CheckContext) => Promise<Workload>): Check[] {
  return check(`processes/writers-race/${name}`, {
    title: 'when another process goes for the session at any step of a write, every acknowledged event is kept',
    rules: ['LCK-1'],
    needs: ['files', 'on-write-open', 'cross-process', ...(build === publication ? (['history'] as const) : [])],
    async run(context) {
      const workload = await build(context)
      const steps = await rehearse(context, workload, (provider) => contend(provider, workload, 1))
      const holdable = ({ synchronous }: Rehearsed) => (synchronous ? [] : [true])

      await explore(context, steps, holdable, async ({ context, disturb }) => {
        const provider = await mountWorkload(context, workload)
        const rival = await context.spawn()
        let theirs: SessionEvent[] = []
        const intrude = async () => void (theirs = await contend(rival, workload, 2))
        const { outcome } = await disturb(
          () => contend(provider, workload, 1),
          (at) => before(at, 'another process writes', intrude),
        )

        await keepsBoth(context, workload, [await outcome, theirs])
      })
    },
  })
}

const publishersRace = check('processes/publishers-race', {
  title: 'when two processes open an old log for writing at once, one whole successor comes of it',
  rules: ['PUB-5', 'RAC-1'],
  needs: ['files', 'history'],
  async run(context) {
    const workload = await publication(context)
    for (let round = 0; round < (context.exhaustive ? 100 : 10); round++) {
      await context.withFreshStorage(async (fresh) => {
        const contenders = [await mountWorkload(fresh, workload), await fresh.spawn()]

        const opens = contenders.map((provider) => provider.open(ID, 'write'))
        const refusals = await Promise.all(opens.map(rejectionOf))

        const hint = 'The loser of a race is refused as already owned, or accepts the identical successor.'
        for (const [index, open] of opens.entries()) {
          if (refusals[index]?.name === ALREADY_OWNED && !refusals[1 - index]) continue
          const handle = await succeeds(open, hint)
          same('events', await readAll(handle), workload.source.restored.events, hint)
          await handle.close()
        }
        await successorWhole(fresh, workload, true)
        await resumes(fresh, workload, workload.stored)
      })
      context.tried()
    }
  },
})

export const writingProcesses: Check[] = [
  ...killedWriting,
  ...killedPublishing,
  ...writersRace('first-write', firstWrite),
  ...writersRace('append', laterAppend),
  ...writersRace('publication', publication),
  ...publishersRace,
]
