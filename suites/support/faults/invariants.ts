// What binds every provider when one step fails, in whichever medium.

import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { SessionHeader } from '../../../src/formats/kernel/model.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { fail } from '../../../src/harness/failure.ts'
import { NOT_FOUND, prefixOf, type Rejection, rejectionOf, showRejection, succeeds } from '../expect.ts'
import { announce, untimed } from '../live-sessions.ts'
import { ID } from '../released-logs.ts'
import { listedIds, loadFresh, readAll } from '../sessions.ts'
import { resumes } from './aftermath.ts'
import { exploreIn, type Medium } from './medium.ts'
import { acquire, commit, firstWrite, laterAppend, perform, TURN_LENGTH, type Workload } from './workloads.ts'

const ONCE =
  'A write that fails may still have been stored. Keep its events, and store them again only if the log still ends before them.'

/** The log stays a prefix of the script with all that was acknowledged, and a new writer can finish it. */
export function writeIsKeptOrRefused(medium: Medium, context: CheckContext, workload: Workload): Promise<void> {
  return exploreIn(medium, context, workload, async (fresh, { provider, watch, end }) => {
    const { outcome } = await watch(() => perform(provider, workload))

    const refused = await rejectionOf(outcome)
    await resumes(fresh, workload, refused ? workload.stored : workload.written, await end())
  })
}

/** A caller who repeats what was refused, and then goes on, gets each event stored once or is refused again. */
export function retryStoresOnce(medium: Medium, context: CheckContext, workload: Workload): Promise<void> {
  const { script, stored, written } = workload
  return exploreIn(medium, context, workload, async (fresh, { provider, watch, end }) => {
    const { handle, held } = await acquire(provider, workload)
    let isAccepted = false
    const write = async (): Promise<void> => {
      if (!isAccepted) await handle.append(script.slice(held, written))
      isAccepted = true
      await handle.flush()
    }
    // Once while the fault may still last, and once after it.
    const { outcome } = await watch(() => write().catch(write))

    let promised = (await rejectionOf(outcome.catch(write))) ? stored : written
    const next = written + TURN_LENGTH
    if (!(await rejectionOf(commit(handle, script.slice(written, next))))) promised = next
    await resumes(fresh, workload, promised, await end())
  })
}

/** Announced events have no caller who could repeat them. Each flush stores all that wait, once, or rejects. */
export async function liveEventsAreStoredOnce(
  medium: Medium,
  context: CheckContext,
  turnsBefore: number,
): Promise<void> {
  const workload = await firstWrite(context)
  const { header, script } = workload
  await exploreIn(medium, context, workload, async (fresh, { provider, live, watch, end }) => {
    const session = await live(ID)
    const handle = await provider.create(header)
    let announced = 0
    let promised: number | undefined
    const flushTurn = async (): Promise<void> => {
      await announce(session, script.slice(announced, (announced += TURN_LENGTH)))
      await session.flush()
      // A session's flush has nothing to do once the provider has given up its handle.
      await handle.append([])
      promised = announced
    }
    for (let turn = 0; turn < turnsBefore; turn++) await flushTurn()
    await watch(() => flushTurn().catch(flushTurn))

    await rejectionOf(flushTurn())
    await end()
    const loading = loadFresh(fresh, ID)
    if (promised === undefined && (await rejectionOf(loading))?.name === NOT_FOUND) return
    prefixOf(untimed((await succeeds(loading, ONCE)).events), untimed(script), promised ?? 0, ONCE)
  })
}

/** Answers whether the stored session is there, with that many events. */
export type Lookup = (provider: SessionPersistence, events: number, header: SessionHeader) => Promise<boolean>

export const LOOKUPS: Record<string, Lookup> = {
  stat: async (provider) => (await provider.stat(ID)) !== undefined,
  list: async (provider) => (await listedIds(provider)).includes(ID),
  read: async (provider, events) => (await readAll(await provider.open(ID, 'read'))).length === events,
}

/** A writer's calls. They may change the storage. */
export const WRITER_LOOKUPS: Record<string, Lookup> = {
  write: async (provider, events) => (await readAll(await provider.open(ID, 'write'))).length === events,
  create: async (provider, _, header) => (await rejectionOf(provider.create(header))) !== undefined,
}

/** The caller gets the session or the error. */
export async function errorIsNotAbsence(medium: Medium, context: CheckContext, finds: Lookup): Promise<void> {
  const workload = await laterAppend(context)
  await exploreIn(medium, context, workload, async (_, { provider, watch }) => {
    const lookUp = () => finds(provider, workload.stored, workload.header)
    const { outcome } = await watch(lookUp)

    await findsOrFails(outcome)
    // What was kept of a failed lookup must not answer the next one.
    await findsOrFails(lookUp())
  })
}

export async function findsOrFails(lookup: Promise<boolean>): Promise<void> {
  const refused = await rejectionOf(lookup)
  notAbsent(refused)
  if (!refused && !(await lookup)) reportedAbsent('an answer without the session or its events')
}

export function notAbsent(refused: Rejection | undefined): void {
  if (refused?.name === NOT_FOUND) reportedAbsent(showRejection(refused))
}

function reportedAbsent(observed: string): never {
  const hint =
    'Report "absent" only when the storage says so, as with ENOENT or no rows. Let any other error reach the caller.'
  return fail({ code: 'reported-absent', expected: 'the session, or the I/O error', observed, hint })
}
