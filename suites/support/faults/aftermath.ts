// What must hold after any fault, judged from outside the instance that met it.

import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import type { SessionHandle, SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import { fail } from '../../../src/harness/failure.ts'
import { skip } from '../../../src/report/skip.ts'
import { ALREADY_EXISTS, ALREADY_OWNED, prefixOf, rejectionOf, same, succeeds } from '../expect.ts'
import { bytesAt, rowsAt } from '../log-files.ts'
import { logPath } from '../planting.ts'
import { ID } from '../released-logs.ts'
import { loadFresh, readAll } from '../sessions.ts'
import { eventually } from '../waiting.ts'
import { commit, type Publication, type Workload } from './workloads.ts'

const WHOLE = 'Give a log its final name only when it is complete and synced.'
const DURABLE = 'Acknowledge only what was written in full and synced, along with each new directory entry above it.'
const ATOMIC =
  'Store each batch in one step, such as a transaction, that also checks the next seq: a write that reports an error may still be stored. Acknowledge it only when it is durable.'
const RESUMABLE = 'Whatever an interrupted write leaves behind, the next writer must be able to carry on.'

/**
 * A new instance finds a prefix of the script with at least the `promised` events, and can write the rest.
 * When nothing was promised, the session may be absent instead. An earlier writer's claim may last for `claimMs`.
 */
export async function resumes(
  context: CheckContext,
  workload: Workload,
  promised?: number,
  claimMs = 0,
): Promise<void> {
  const provider = await context.mount()
  const isClaimed = ({ cause }: Error) => [ALREADY_OWNED, ALREADY_EXISTS].includes(Object(cause).name)
  await eventually(claimMs, () => finish(context, provider, workload, promised), isClaimed).catch((error: Error) => {
    const isUndeclared = claimMs > 0 && context.adapter.writers?.exclusion !== 'cross-process'
    if (!isUndeclared || Object(error.cause).name !== ALREADY_OWNED) throw error
    skip('needs-hook', "A writer's claim outlasts it, and `writers` does not say for how long.", ['writers'])
  })
  same('events', (await succeeds(loadFresh(context, ID), RESUMABLE)).events, workload.script, RESUMABLE)
}

async function finish(
  context: CheckContext,
  provider: SessionPersistence,
  workload: Workload,
  promised: number | undefined,
): Promise<void> {
  const { handle, held } = await reacquire(context, provider, workload, promised)
  const storing = commit(handle, workload.script.slice(held ?? 0)).then(() => handle.close())
  if (await rejectionOf(storing)) {
    await rejectionOf(handle.close())
    // A server may finish a request after it has closed the connection, and is then right to refuse this writer.
    const now = context.adapter.server && (await loadFresh(context, ID).catch(() => undefined))
    if (now && now.events.length > (held ?? -1)) return finish(context, provider, workload, promised)
  }
  await succeeds(storing, RESUMABLE)
}

/** A write handle, and how many events it found. There is no count if the session was absent. */
async function reacquire(
  context: CheckContext,
  provider: SessionPersistence,
  { header, script }: Workload,
  promised: number | undefined,
): Promise<{ handle: SessionHandle; held?: number }> {
  const path = context.adapter.files && logPath(context)
  const [whole, durable] = path ? [WHOLE, DURABLE] : [ATOMIC, ATOMIC]
  if (await succeeds(provider.stat(ID), whole)) {
    const handle = await succeeds(provider.open(ID, 'write'), RESUMABLE)
    const events = await succeeds(readAll(handle), RESUMABLE)
    prefixOf(events, script, promised ?? 0, durable)
    return { handle, held: events.length }
  }
  if (path && existsSync(path)) {
    const observed = `it has ${bytesAt(path).length} bytes and no readable header`
    fail({ code: 'partial-generation', expected: `${basename(path)} is absent or whole`, observed, hint: whole })
  }
  if (promised === undefined) return { handle: await succeeds(provider.create(header), RESUMABLE) }
  const expected = `a session with ${promised} events`
  return fail({ code: 'acknowledged-lost', expected, observed: 'no such session', hint: durable })
}

/** The successor holds the whole migration, or it is absent and was not `promised`. */
export async function successorWhole(context: CheckContext, { stored }: Publication, promised: boolean): Promise<void> {
  const path = logPath(context)
  if (existsSync(path)) {
    const rows = await rowsAt(path, WHOLE)
    // Before v2 a row may pack several events, so there the provider's own reading has to decide.
    if (context.formatVersion >= 2) same('rows in the successor', rows.length, stored + 1, WHOLE)
  } else if (promised) {
    const hint = "Sync the session's directory after giving the successor its name, before the open resolves."
    fail({ code: 'acknowledged-lost', expected: `the file ${basename(path)}`, observed: 'no such file', hint })
  }
}
