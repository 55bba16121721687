// Readers that never rest beside writers that go on for long, through whatever upkeep the store does meanwhile.

import { eventsOf, type SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { prefixOf, same, succeeds, under } from '../support/expect.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, listedIds, load, loadFresh, store } from '../support/sessions.ts'
import { Narrator } from './narrator.ts'

const HINT =
  'A read beside a write gives a prefix of the log, with all that was acknowledged before it began. Mind the moments at which the store merges, rotates or replaces what it has.'

export async function readBesideWriter(context: CheckContext): Promise<void> {
  const samples = await samplesFor(context)
  const narrator = new Narrator(samples)
  const [own, other] = [await context.mount(), await context.mount()]
  const writer = await own.create(samples.header())
  await writer.flush()
  const log: SessionEvent[] = []
  let acknowledged = 0
  let isWriting = true

  async function write(): Promise<void> {
    for (let batch = 1; batch <= (context.exhaustive ? 1100 : 140) && isWriting; batch++) {
      const events = narrator.after(log, batch % 9 === 0 ? 'few' : 'one')
      log.push(...events)
      await succeeds(writer.append(structuredClone(events)), HINT)
      acknowledged = log.length
      if (batch % 3 === 0) await succeeds(writer.flush(), HINT)
      await new Promise(setImmediate)
    }
  }
  const reading = (handle: SessionHandle, provider: Provider): (() => Promise<void>) => {
    let seen = 0
    return async () => {
      const least = Math.max(seen, provider === own ? acknowledged : 0)
      const events = eventsOf(await under('HND-10', () => succeeds(handle.read(), HINT)))
      await under(events.length < seen ? 'HND-10' : 'HND-9', () => prefixOf(events, log, least, HINT))
      seen = events.length
    }
  }
  const looks = [
    reading(await own.open(ID, 'read'), own),
    reading(await other.open(ID, 'read'), other),
    async () => {
      const least = acknowledged
      prefixOf((await succeeds(load(own, ID), HINT)).events, log, least, HINT)
    },
    async () => {
      same('listed ids', await succeeds(listedIds(other), HINT), [ID], HINT)
      same('the id from stat', (await succeeds(own.stat(ID), HINT))?.header.id, ID, HINT)
    },
  ]
  const repeat = async (look: () => Promise<void>): Promise<void> => {
    while (isWriting) await look().then(() => new Promise(setImmediate))
  }

  const parts = [write(), ...looks.map(repeat)].map((part) => part.finally(() => (isWriting = false)))
  await Promise.allSettled(parts)
  await Promise.all(parts)
  await writer.close()
  same('events', (await succeeds(loadFresh(context, ID), HINT)).events, log, HINT)
}

/** More sessions than a page of a listing usually has. */
const SESSIONS = 130

export async function listBesideWriters(context: CheckContext): Promise<void> {
  const { header, turn } = await samplesFor(context)
  const provider = await context.mount()
  const ids = Array.from({ length: context.exhaustive ? 1100 : SESSIONS }, (_, index) => `s${index}`)
  for (const [createdAt, id] of ids.entries()) await store(provider, header({ id, createdAt }), turn(1))
  const hint = 'Page by a key that no write changes, such as the id, and never by an offset.'
  let isWriting = true

  async function write(): Promise<void> {
    for (const [index, id] of ids.filter((_, index) => index % 6 === 0).entries()) {
      await succeeds(extend(provider, id, turn(2)), hint)
      await succeeds(store(provider, header({ id: `new${index}`, createdAt: index }), turn(1)), hint)
      await new Promise(setImmediate)
    }
  }
  const writing = write().finally(() => (isWriting = false))
  async function list(): Promise<void> {
    while (isWriting) {
      const listed = await succeeds(listedIds(provider), hint)
      same(
        'listed ids',
        listed.filter((id) => !id.startsWith('new')),
        ids.toSorted(),
        hint,
      )
      await new Promise(setImmediate)
    }
  }
  const parts = [writing, list()]
  await Promise.allSettled(parts)
  await Promise.all(parts)
}
