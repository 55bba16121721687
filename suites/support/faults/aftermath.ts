// What must hold after any fault, judged from outside the instance that met it.

import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import type { CheckContext } from '../../../src/harness/context.ts'
import { fail } from '../../../src/harness/failure.ts'
import { prefixOf, same, succeeds } from '../expect.ts'
import { bytesAt, rowsAt } from '../log-files.ts'
import { logPath } from '../planting.ts'
import { ID } from '../released-logs.ts'
import { loadFresh, readAll, store } from '../sessions.ts'
import { commit, type Publication, type Workload } from './workloads.ts'

const WHOLE = 'Give a log its final name only when it is complete and synced.'
const DURABLE = 'Acknowledge only what was written in full and synced, along with each new directory entry above it.'
const RESUMABLE = 'Whatever an interrupted write leaves behind, the next writer must be able to carry on.'

/**
 * A new instance finds a prefix of the script with at least the `promised` events, and can write the rest.
 * When nothing was promised, the session may be absent instead.
 */
export async function resumes(context: CheckContext, { header, script }: Workload, promised?: number): Promise<void> {
  const provider = await context.mount()
  const path = logPath(context)
  if (await succeeds(provider.stat(ID), WHOLE)) {
    const handle = await succeeds(provider.open(ID, 'write'), RESUMABLE)
    const events = await succeeds(readAll(handle), RESUMABLE)
    prefixOf(events, script, promised ?? 0, DURABLE)
    await succeeds(commit(handle, script.slice(events.length)), RESUMABLE)
    await handle.close()
  } else if (existsSync(path)) {
    const observed = `it has ${bytesAt(path).length} bytes and no readable header`
    fail({ code: 'partial-generation', expected: `${basename(path)} is absent or whole`, observed, hint: WHOLE })
  } else if (promised === undefined) {
    await succeeds(store(provider, header, script), RESUMABLE)
  } else {
    const expected = `a session with ${promised} events`
    fail({ code: 'acknowledged-lost', expected, observed: 'no such session', hint: DURABLE })
  }
  same('events', (await succeeds(loadFresh(context, ID), RESUMABLE)).events, script, RESUMABLE)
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
