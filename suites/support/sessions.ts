// Short routes through a provider's public interface.

import { type Access, eventsOf, type SessionHandle, type SessionPersistence } from '../../src/contract/api.ts'
import type { Artifact, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { refuses, rejectionOf, same, succeeds } from './expect.ts'
import { ID } from './released-logs.ts'
import { samplesFor } from './samples.ts'

export const ACCESSES = ['read', 'write'] as const

export async function readAll(handle: SessionHandle): Promise<SessionEvent[]> {
  return eventsOf(await handle.read())
}

/** Creates a session, appends each batch, flushes and closes. */
export async function store(
  provider: SessionPersistence,
  header: SessionHeader,
  ...batches: SessionEvent[][]
): Promise<void> {
  await write(await provider.create(header), batches)
}

/** Opens a stored session for writing, appends each batch, flushes and closes. */
export async function extend(provider: SessionPersistence, id: string, ...batches: SessionEvent[][]): Promise<void> {
  await write(await provider.open(id, 'write'), batches)
}

async function write(handle: SessionHandle, batches: SessionEvent[][]): Promise<void> {
  for (const batch of batches) await handle.append(batch)
  await handle.flush()
  await handle.close()
}

/** Opens, reads and closes. A refusal may come from the open or from the read. */
export async function load(provider: SessionPersistence, id: string, access: Access = 'read'): Promise<Artifact> {
  const handle = await provider.open(id, access)
  let events: SessionEvent[]
  try {
    events = await readAll(handle)
  } finally {
    await handle.close()
  }
  return { header: handle.header, inheritedEventCount: handle.inheritedEventCount, events }
}

/** Loads through an instance that has seen nothing yet, so no cache can answer. */
export async function loadFresh(context: CheckContext, id: string, access: Access = 'read'): Promise<Artifact> {
  const provider = await context.mount()
  return load(provider, id, access).finally(provider.retire)
}

/** Whether a fresh instance finds the session. */
export async function isStored(context: CheckContext, id: string): Promise<boolean> {
  return Boolean(await (await context.mount()).stat(id))
}

/** The ids in `list`, sorted. */
export async function listedIds(provider: SessionPersistence): Promise<string[]> {
  return (await provider.list()).map(({ header }) => header.id).sort()
}

/** An instance on a storage in which another has left the sample session, by default with one turn. */
export async function mountStored(context: CheckContext, events?: SessionEvent[]): Promise<Provider> {
  const { header, turn } = await samplesFor(context)
  const writer = await context.mount()
  await store(writer, header(), events ?? turn(1))
  await writer.retire()
  return context.mount()
}

/** Once a write open of the sample session has been refused, this instance and a fresh one refuse it likewise. */
export async function refusesAgain(context: CheckContext, provider: SessionPersistence): Promise<void> {
  const first = await rejectionOf(provider.open(ID, 'write'))
  if (!first) skip('not-applicable', 'the provider opens this log, so there is no refusal to retry')

  const hint = 'Release the claim, and any lease, on every path by which open rejects.'
  await refuses(provider.open(ID, 'write'), String(first.name), hint)
  await refuses((await context.mount()).open(ID, 'write'), String(first.name), hint)
}

/** Stores the events as the sample session, and has a fresh instance read them back. */
export async function roundTrips(context: CheckContext, events: SessionEvent[], hint?: string): Promise<void> {
  const { header } = await samplesFor(context)
  const refused = hint ?? 'These events are valid JSON, so the provider must store them and give them back.'
  await succeeds(store(await context.mount(), header(), structuredClone(events)), refused)
  const isForeign = events.some(({ ignorable }) => ignorable)
  const unread = isForeign
    ? `${refused} One has an unknown type, and can be read only if \`ignorable\` is kept.`
    : refused
  same('events', (await succeeds(loadFresh(context, ID), unread)).events, events, hint)
}
