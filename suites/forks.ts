// From DSH 0.2.3 on, a fork gets its history through `create`, and nobody appends it.

import type { SessionPersistence } from '../src/contract/api.ts'
import type { Artifact } from '../src/formats/kernel/model.ts'
import { check, type Check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { skip } from '../src/report/skip.ts'
import { ALREADY_EXISTS, NOT_FOUND, type Rejection, refuses, rejectionOf, same, succeeds } from './support/expect.ts'
import { createFork, forkLog } from './support/forking.ts'
import { historicalLog } from './support/history.ts'
import { losesNothing } from './support/losses.ts'
import { duringOutage } from './support/outage.ts'
import { plant } from './support/planting.ts'
import { type HeaderMembers, ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { extend, isStored, load, loadFresh, readAll, store } from './support/sessions.ts'
import { conversation, emptyTurns, type Sample } from './support/stories.ts'

const STORE_ALL =
  'Store all of parentSource.events before create resolves, and continue after them. DSH does not append them.'
const KEEP_APART = "A fork has only the parent's first endSeq events. After those, neither session sees the other's."

/** Creates the fork, finds it stored at once, and adds a turn. Gives its log as it is then. */
async function forkAndContinue(
  context: CheckContext,
  provider: SessionPersistence,
  fork: Artifact,
  parent = ID,
): Promise<Artifact> {
  const handle = await succeeds(createFork(provider, fork, parent), STORE_ALL)
  losesNothing(await succeeds(loadFresh(context, fork.header.id), STORE_ALL), fork, STORE_ALL)
  same('events', await readAll(handle), fork.events, STORE_ALL)
  const added = (await samplesFor(context)).messagesAfter(fork.events, 'Only the fork has this.')
  await succeeds(
    handle.append(added).then(() => handle.close()),
    STORE_ALL,
  )
  return { ...fork, events: [...fork.events, ...added] }
}

/** Only a provider that shares the parent's events has a reason to look for them. */
function missesParent({ name, code }: Rejection): boolean {
  return name === NOT_FOUND || code === 'SESSION_FORK_PREFIX_NOT_PERSISTED'
}

/** The fork is stored whole, or it is refused for its parent's sake and its id is free. */
async function copiesOrRefuses(context: CheckContext, provider: SessionPersistence, fork: Artifact): Promise<void> {
  const creating = createFork(provider, fork)
  const refusal = await rejectionOf(creating)
  if (refusal && missesParent(refusal)) return idIsFree(context, provider)
  const hint = `Store parentSource.events, which may differ from what the parent has stored, or refuse with ${NOT_FOUND} or the code SESSION_FORK_PREFIX_NOT_PERSISTED.`
  await (await succeeds(creating, hint)).close()
  losesNothing(await succeeds(loadFresh(context, fork.header.id), hint), fork, hint)
}

async function idIsFree(context: CheckContext, provider: SessionPersistence): Promise<void> {
  const { header, turn } = await samplesFor(context)
  const hint = 'When create rejects, store nothing of the fork and give up the claim on its id.'
  same('the refused fork is stored', await isStored(context, 'fork'), false, hint)
  await succeeds(store(provider, header({ id: 'fork' }), turn(1)), hint)
  same('events', (await loadFresh(context, 'fork')).events, turn(1), hint)
}

interface ForkPoint {
  inherited: Sample
  /** The parent has a turn after the fork's cut. */
  isEarlier?: boolean
  members?: HeaderMembers
}

const FORK_POINTS: Record<string, ForkPoint> = {
  'at-the-end': { inherited: conversation },
  'in-the-middle': { inherited: conversation, isEarlier: true },
  'at-the-start': { inherited: emptyTurns(0), isEarlier: true },
  'long-parent': { inherited: emptyTurns(5001), isEarlier: true },
  // As DSH 0.2.3 writes an ordinary fork.
  'unnamed-parent': { inherited: conversation, members: { parentSession: undefined, cwd: '/elsewhere' } },
}

export const forks: Check[] = [
  ...check('forks/history-is-stored-by-create', {
    title: 'a fork, and a fork of it, is stored whole when create resolves, and goes its own way',
    rules: ['PAR-1'],
    needs: ['parentSource', 'one-encoding'],
    variants: FORK_POINTS,
    async run(context, { inherited, isEarlier, members }) {
      const samples = await samplesFor(context)
      const shared = samples.currentLog(inherited).restored.events
      const before = [...shared, ...(isEarlier ? samples.messagesAfter(shared, 'After the cut.') : [])]
      const after = samples.messagesAfter(before, 'Only the parent has this.')
      const provider = await context.mount()
      const parent = await provider.create(samples.header())
      await parent.append(before)
      await parent.flush()

      const first = await forkAndContinue(context, provider, forkLog(samples, shared, members))
      const secondLog = forkLog(samples, first.events, { id: 'second', parentSession: 'fork', ...members })
      const second = await forkAndContinue(context, provider, secondLog, 'fork')
      await parent.append(after)
      await parent.close()
      const more = samples.turnAfter(first.events)
      await succeeds(extend(provider, 'fork', more), KEEP_APART)

      for (const reader of [provider, await context.mount()]) {
        same("the parent's events", (await load(reader, ID)).events, [...before, ...after], KEEP_APART)
        losesNothing(
          await succeeds(load(reader, 'fork'), KEEP_APART),
          { ...first, events: [...first.events, ...more] },
          KEEP_APART,
        )
        losesNothing(await succeeds(load(reader, 'second'), KEEP_APART), second, KEEP_APART)
      }
    },
  }),

  ...check('forks/any-cut-of-any-fork', {
    title: 'in a tree of forks that are cut at any turn, inherited or not, each has its own history',
    rules: ['PAR-1'],
    needs: ['parentSource', 'one-encoding'],
    async run(context) {
      const samples = await samplesFor(context)
      const provider = await context.mount()
      const root = { header: samples.header(), inheritedEventCount: 0, events: samples.turns(2) }
      await store(provider, root.header, root.events)
      const end = root.events.at(-1)!.type
      const logs: Artifact[] = [root]

      // Each fork's turn to be a parent comes, down to the great-grandchildren of the first.
      for (let next = 0; logs.length < (context.exhaustive ? 400 : 40); next++) {
        const { header, events } = logs[next]!
        for (const { seq } of events.filter(({ type }) => type === end)) {
          const fork = forkLog(samples, events.slice(0, seq + 1), {
            id: `fork-${logs.length}`,
            parentSession: header.id,
          })
          await (await succeeds(createFork(provider, fork, header.id), STORE_ALL)).close()
          logs.push(fork)
        }
      }

      const fresh = await context.mount()
      for (const log of logs) losesNothing(await succeeds(load(fresh, log.header.id), KEEP_APART), log, KEEP_APART)
    },
  }),

  ...check('forks/parent-is-not-stored', {
    title: 'a fork of a parent that is absent or shorter is stored whole, or refused with its id left free',
    rules: ['PAR-2'],
    needs: ['parentSource', 'one-encoding'],
    variants: { absent: 0, shorter: 1 },
    async run(context, storedTurns) {
      const samples = await samplesFor(context)
      const provider = await context.mount()
      if (storedTurns > 0) await store(provider, samples.header(), samples.turns(storedTurns))

      await copiesOrRefuses(context, provider, forkLog(samples, samples.turns(2)))
    },
  }),

  ...check('forks/older-parent', {
    title: 'a fork of an older log has the migrated events that it was given',
    rules: ['PAR-1'],
    needs: ['parentSource', 'plant', 'history', 'one-encoding'],
    async run(context) {
      await plant(context, await historicalLog(context))
      const provider = await context.mount()
      const { events } = await load(provider, ID)

      await copiesOrRefuses(context, provider, forkLog(await samplesFor(context), events))
    },
  }),

  ...check('forks/taken-id-is-refused', {
    title: 'a fork never takes the place of a stored session',
    rules: ['API-6'],
    needs: ['parentSource', 'one-encoding'],
    async run(context) {
      const samples = await samplesFor(context)
      const provider = await context.mount()
      for (const id of [ID, 'fork']) await store(provider, samples.header({ id }), samples.turns(2))

      const hint = 'Look for the id before storing anything, with or without parentSource.'
      await refuses(createFork(provider, forkLog(samples, samples.turns(1))), ALREADY_EXISTS, hint)
      same('events', (await succeeds(loadFresh(context, 'fork'), hint)).events, samples.turns(2), hint)
    },
  }),

  ...check('forks/failed-write-frees-the-id', {
    title: 'a fork that could not be stored makes create reject, and its id is free',
    rules: ['PAR-2'],
    needs: ['parentSource', 'failWrites', 'one-encoding'],
    async run(context) {
      const samples = await samplesFor(context)
      const fork = forkLog(samples, samples.turns(1))
      const provider = await context.mount()
      await store(provider, samples.header(), samples.turns(1))

      if (await duringOutage(context, provider, () => rejectionOf(createFork(provider, fork))))
        return idIsFree(context, provider)

      losesNothing(await succeeds(loadFresh(context, 'fork'), STORE_ALL), fork, STORE_ALL)
      skip('not-observable', 'the write went through although the storage had been told to fail')
    },
  }),
]
