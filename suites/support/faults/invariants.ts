// What binds every provider when one step fails, in whichever medium.

import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { fail } from '../../../src/harness/failure.ts'
import { NOT_FOUND, type Rejection, rejectionOf, showRejection } from '../expect.ts'
import { ID } from '../released-logs.ts'
import { listedIds, readAll } from '../sessions.ts'
import { resumes } from './aftermath.ts'
import { exploreIn, type Medium } from './medium.ts'
import { laterAppend, perform, type Workload } from './workloads.ts'

/** The log stays a prefix of the script with all that was acknowledged, and a new writer can finish it. */
export function writeIsKeptOrRefused(medium: Medium, context: CheckContext, workload: Workload): Promise<void> {
  return exploreIn(medium, context, workload, async (fresh, { provider, watch, end }) => {
    const { outcome } = await watch(() => perform(provider, workload))

    const refused = await rejectionOf(outcome)
    await resumes(fresh, workload, refused ? workload.stored : workload.written, await end())
  })
}

/** Answers whether the stored session is there, with that many events. */
export type Lookup = (provider: SessionPersistence, events: number) => Promise<boolean>

export const LOOKUPS: Record<string, Lookup> = {
  stat: async (provider) => (await provider.stat(ID)) !== undefined,
  list: async (provider) => (await listedIds(provider)).includes(ID),
  read: async (provider, events) => (await readAll(await provider.open(ID, 'read'))).length === events,
}

/** The caller gets the session or the error. */
export async function errorIsNotAbsence(medium: Medium, context: CheckContext, finds: Lookup): Promise<void> {
  const workload = await laterAppend(context)
  await exploreIn(medium, context, workload, async (_, { provider, watch }) => {
    const { outcome } = await watch(() => finds(provider, workload.stored))

    const refused = await rejectionOf(outcome)
    notAbsent(refused)
    if (!refused && !(await outcome)) reportedAbsent('an answer without the session or its events')
  })
}

export function notAbsent(refused: Rejection | undefined): void {
  if (refused?.name === NOT_FOUND) reportedAbsent(showRejection(refused))
}

function reportedAbsent(observed: string): never {
  const hint =
    'Report "absent" only when the storage says so, as with ENOENT or no rows. Let any other error reach the caller.'
  return fail({ code: 'reported-absent', expected: 'the session, or the I/O error', observed, hint })
}
