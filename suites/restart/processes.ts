// A fresh instance is a fresh process: nothing that a provider keeps in memory may stand in for its storage.

import type { SessionHandle } from '../../src/contract/api.ts'
import type { Artifact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext, ProviderProcess } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { show } from '../support/difference.ts'
import {
  ALREADY_EXISTS,
  ALREADY_OWNED,
  includes,
  prefixOf,
  refuses,
  rejectionOf,
  same,
  succeeds,
} from '../support/expect.ts'
import { announce, holds } from '../support/live-sessions.ts'
import { type Samples, samplesFor } from '../support/samples.ts'
import { listedIds, load, readAll } from '../support/sessions.ts'
import { conversation, emptyTurns, fork } from '../support/stories.ts'
import { onceFree } from '../support/waiting.ts'

const STORED =
  'Keep everything in the storage itself: the events, the list of sessions, and any counter that names them. Write it before a flush or a close resolves, not at disposal or exit.'

/** `end` disposes of the instance with its handles open, and `kill` is SIGKILL. */
const ENDINGS = { 'clean-end': 'end', killed: 'kill' } as const

type Barrier = (handle: SessionHandle, process: ProviderProcess) => Promise<void>

/** A later barrier of one session must not do the work of an earlier one's, so the service's comes first. */
const BARRIERS: Record<string, Barrier> = {
  service: (_, process) => process.flush(),
  flushed: (handle) => handle.flush(),
  closed: (handle) => handle.close(),
}

interface Written extends Artifact {
  /** How many of the events a barrier covered. */
  durable: number
  barrier: Barrier
}

export const restart: Check[] = [
  ...check('restart/next-process-goes-on', {
    title: 'a new process finds every session that an earlier one stored, adds to them, and makes more',
    rules: ['HND-13', 'HND-18', 'API-5', 'API-6', 'API-16'],
    needs: ['one-encoding'],
    variants: ENDINGS,
    async run(context, ending) {
      const samples = await samplesFor(context)
      const sessions: Written[] = []
      for (const life of ['first', 'second']) {
        const process = await context.spawn()
        const earlier = [...sessions]
        sessions.push(...(await succeeds(createSessions(process, samples, life), STORED)))
        for (const session of earlier) await resume(context, process, samples, session)
        await process[ending]()
      }

      const provider = await context.mount()
      same('listed ids', await listedIds(provider), sessions.map(({ header }) => header.id).sort(), STORED)
      for (const { header, inheritedEventCount, events, durable } of sessions) {
        const found = await succeeds(load(provider, header.id), STORED)
        prefixOf(found.events, events, ending === 'end' ? events.length : durable, STORED)
        includes(`the header of ${show(header.id)}`, { delegationDepth: 0, ...found.header }, header, STORED)
        same('inheritedEventCount', found.inheritedEventCount, inheritedEventCount, STORED)
        await refuses(provider.create(header, { inheritedEventCount }), ALREADY_EXISTS, STORED)
      }
    },
  }),

  ...check('restart/live-events-outlive-the-process', {
    title: 'announced events are there for a new process once their flush, or the disposal, has resolved',
    rules: ['LIV-2', 'MNT-7'],
    needs: ['live', 'one-encoding'],
    variants: ENDINGS,
    async run(context, ending) {
      const { header, turn, turns } = await samplesFor(context)
      const process = await context.spawn()
      const session = await process.live(header().id)
      await process.create(header())
      await announce(session, turn(1))
      await session.flush()
      await announce(session, turn(2))
      if (ending === 'kill') await session.flush()

      await process[ending]()

      await holds(await context.mount(), turns(2), STORED)
    },
  }),
]

async function createSessions(process: ProviderProcess, samples: Samples, life: string): Promise<Written[]> {
  const sessions: Written[] = []
  for (const [name, barrier] of Object.entries(BARRIERS)) {
    const stories = { conversation, fork, ...(name === 'closed' ? {} : { empty: emptyTurns(0) }) }
    for (const [kind, story] of Object.entries(stories)) {
      const log = samples.currentLog(story, { id: `${life}-${name}-${kind}` }).restored
      const handle = await process.create(log.header, { inheritedEventCount: log.inheritedEventCount })
      await handle.append(log.events)
      await barrier(handle, process)
      sessions.push({ ...log, durable: log.events.length, barrier })
    }
  }
  return sessions
}

/** Adds a turn behind a barrier and, where the handle is still open, one that no barrier covers. */
async function resume(
  context: CheckContext,
  process: ProviderProcess,
  samples: Samples,
  session: Written,
): Promise<void> {
  const handle = await onceFree(context, () => succeeds(reopen(context, process, session.header.id), STORED))
  same(`events of ${show(session.header.id)}`, await readAll(handle), session.events, STORED)
  const add = (events: SessionEvent[]): Promise<void> => {
    session.events.push(...events)
    return succeeds(handle.append(events), STORED)
  }
  await add(samples.turnAfter(session.events))
  await succeeds(session.barrier(handle, process), STORED)
  session.durable = session.events.length
  if (session.barrier === BARRIERS.flushed) await add(samples.turnAfter(session.events))
}

async function reopen({ adapter }: CheckContext, process: ProviderProcess, id: string): Promise<SessionHandle> {
  const opening = process.open(id, 'write')
  if (!adapter.writers && (await rejectionOf(opening))?.name === ALREADY_OWNED)
    skip('needs-hook', "A dead writer's claim is still held, and the adapter does not say for how long.", ['writers'])
  return opening
}
