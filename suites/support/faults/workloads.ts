// The short workloads that faults are injected into. Each is built once per check and rerun on fresh storage.

import type { CallOptions, SessionHandle, SessionPersistence } from '../../../src/contract/api.ts'
import type { SessionEvent, SessionHeader } from '../../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../../src/harness/context.ts'
import { encodeLog } from '../../../src/logs/bytes/encode.ts'
import { historicalLog } from '../history.ts'
import { bytesOf, logPath, plant, plantBytes } from '../planting.ts'
import { type HeaderMembers, ID } from '../released-logs.ts'
import { type SampleLog, samplesFor } from '../samples.ts'
import { readAll, store } from '../sessions.ts'
import { emptyTurns, type Sample } from '../stories.ts'

export interface Workload {
  header: SessionHeader
  /** Every event that the session is to hold in the end. What it holds on the way is a prefix of these. */
  script: SessionEvent[]
  /** How many of them are safely stored beforehand; absent when there is no session yet. */
  stored?: number
  /** How many it holds once the workload has succeeded. */
  written: number
  /** It ends with a close in place of a flush. */
  closes?: boolean
  /** The log that is there beforehand, as DSH's layout holds it. */
  planted?: { version: number; bytes: Buffer }
}

export type LaterWorkload = Workload & Required<Pick<Workload, 'stored' | 'planted'>>

export interface Publication extends LaterWorkload {
  source: SampleLog
}

export const TURN_LENGTH = 2
/** More rows than a provider is likely to store in one statement. */
const MANY_TURNS = 550

/** More bytes than characters, for a repair that confuses the two. In DSH's layout, `torn-tail` finds that. */
function wideText({ adapter }: CheckContext): HeaderMembers {
  return adapter.files ? {} : { agentPreset: '编程' }
}

export async function firstWrite(context: CheckContext): Promise<Workload> {
  const { header, turns } = await samplesFor(context)
  return { header: header(wideText(context)), script: turns(4), written: TURN_LENGTH }
}

export function laterAppend(context: CheckContext): Promise<LaterWorkload> {
  return appendOf(context, 1)
}

/** A flush that fails would excuse an append that only seemed to be stored. One event is the edge of every count. */
export async function lastEvent(context: CheckContext): Promise<LaterWorkload> {
  const workload = await laterAppend(context)
  return { ...workload, written: workload.stored + 1, closes: true }
}

export function longAppend(context: CheckContext): Promise<LaterWorkload> {
  return appendOf(context, MANY_TURNS)
}

async function appendOf(context: CheckContext, count: number): Promise<LaterWorkload> {
  const { header, turns, logOf } = await samplesFor(context)
  const planted = { version: context.formatVersion, bytes: await bytesOf(context, logOf(turns(1))) }
  const written = (1 + count) * TURN_LENGTH
  return { header: header(wideText(context)), script: turns(count + 3), stored: TURN_LENGTH, written, planted }
}

/** Only for DSH's layout. The tear costs a raw log its last event and a Zstandard one only its checksum, so both have events to recover. */
export async function tailRepair(context: CheckContext): Promise<LaterWorkload> {
  const { header, turns, logOf } = await samplesFor(context)
  const log = logOf(turns(2))
  const batches = [log.rows.slice(0, TURN_LENGTH), log.rows.slice(TURN_LENGTH)]
  const bytes = (await encodeLog(log.header, batches, context.compression)).subarray(0, -2)
  const planted = { version: context.formatVersion, bytes }
  return { header: header(), script: turns(5), stored: TURN_LENGTH, written: 3 * TURN_LENGTH, planted }
}

export function publication(context: CheckContext): Promise<Publication> {
  return publicationOf(context, context.exhaustive ? undefined : emptyTurns(2))
}

export function longPublication(context: CheckContext): Promise<Publication> {
  return publicationOf(context, emptyTurns(MANY_TURNS))
}

async function publicationOf(context: CheckContext, story: Sample | undefined): Promise<Publication> {
  const { turnAfter } = await samplesFor(context)
  const source = await historicalLog(context, { story })
  const { header, events } = source.restored
  const script = [...events]
  for (let more = 0; more < 3; more++) script.push(...turnAfter(script))
  const planted = { version: source.version, bytes: await bytesOf(context, source) }
  return { header, script, stored: events.length, written: events.length, planted, source }
}

export function plantWorkload(context: CheckContext, { planted }: Workload): void {
  if (planted) plantBytes(logPath(context, { version: planted.version }), planted.bytes)
}

/** Stores what is there beforehand: as a file in DSH's layout, or else by the `plant` hook or the provider's own calls. */
export async function prepareWorkload(context: CheckContext, workload: Workload | Publication): Promise<void> {
  if (context.adapter.files) return plantWorkload(context, workload)
  if ('source' in workload) return plant(context, workload.source)
  if (workload.stored === undefined) return
  const earlier = await context.mount()
  await store(earlier, workload.header, workload.script.slice(0, workload.stored))
  await earlier.retire()
}

/** The provider has made its first call, because DSH remembers a fault in that one until it is mounted again. */
export async function mountWorkload(context: CheckContext, workload: Workload): Promise<Provider> {
  await prepareWorkload(context, workload)
  const provider = await context.mount()
  await provider.stat('another')
  return provider
}

/** The workload's write handle, with how many events the session holds so far. */
export async function acquire(
  provider: SessionPersistence,
  { header, planted }: Workload,
): Promise<{ handle: SessionHandle; held: number }> {
  if (!planted) return { handle: await provider.create(header), held: 0 }
  const handle = await provider.open(ID, 'write')
  try {
    return { handle, held: (await readAll(handle)).length }
  } catch (error) {
    await handle.close()
    throw error
  }
}

/** Appends and flushes. An empty batch is left out. */
export async function commit(handle: SessionHandle, batch: SessionEvent[], options?: CallOptions): Promise<void> {
  if (batch.length > 0) await handle.append(batch, options)
  await handle.flush(options)
}

/** The whole workload, up to its acknowledgement. The handle stays open, unless the workload closes it. */
export async function perform(provider: SessionPersistence, workload: Workload): Promise<SessionHandle> {
  const { handle, held } = await acquire(provider, workload)
  const batch = workload.script.slice(held, workload.written)
  await (workload.closes ? handle.append(batch).then(() => handle.close()) : commit(handle, batch))
  return handle
}
