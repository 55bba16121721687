// Has the provider publish successors, by opening each session for writing.

import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, join } from 'node:path'
import pLimit from 'p-limit'
import type { JobOptions } from '../../base/job.ts'
import { ownTrouble } from '../../base/own-trouble.ts'
import { withGrace } from '../../base/threads/grace.ts'
import { timeoutsFor, watched, workingOn } from '../../base/threads/watch.ts'
import type { SessionPersistence } from '../../contract/api.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { decodeSessionId, generationFileName } from '../../logs/bytes/layout.ts'
import type { StoredSession } from '../audit/store.ts'
import { describeError } from '../audit/verdict.ts'
import type { Migrator } from './migrator.ts'
import type { OpenFailure } from './outcomes.ts'
import { sourceStats } from './source.ts'

/** After the first round sessions go one at a time, so that only another process can change a source. */
const RETRIES = 2

/** Gives the failures by id. `mayPublish` is asked just before each attempt. With no session, no provider is started. */
export async function publishAll(
  migrator: Migrator,
  sessions: readonly StoredSession[],
  mayPublish: (session: StoredSession) => Promise<boolean>,
  { jobs = availableParallelism(), signal, onProgress }: JobOptions,
): Promise<Map<string, OpenFailure | undefined>> {
  const failures = new Map<string, OpenFailure | undefined>()
  if (sessions.length === 0) return failures
  const { name, formatVersion } = migrator.subject
  const who = `The adapter ${name}`
  const mounted = await watched(who, () => migrator.mount())
  const attempt = async (session: StoredSession) => {
    if (signal?.aborted || !(await mayPublish(session))) return
    const work = () => publish(mounted.persistence, session, formatVersion, signal)
    const timeouts = timeoutsFor({ bytes: sourceStats(session)?.size })
    failures.set(session.id, await workingOn(session.id, () => watched(who, work, timeouts)))
  }
  try {
    let done = 0
    const limit = pLimit(jobs)
    // The provider is not disposed of while any attempt is under way.
    const attempts = await Promise.allSettled(
      sessions.map(async (session) => {
        await limit(attempt, session)
        onProgress?.({ id: session.id, done: ++done, total: sessions.length })
      }),
    )
    for (const each of attempts) if (each.status === 'rejected') throw each.reason
    for (let round = 0; round < RETRIES; round++) {
      const changed = sessions.filter(({ id }) => failures.get(id)?.name === 'JsonlGenerationSourceChangedError')
      for (const session of changed) await attempt(session)
    }
  } finally {
    await withGrace(() => watched(who, async () => mounted.dispose()))
  }
  signal?.throwIfAborted()
  return failures
}

async function publish(
  persistence: SessionPersistence,
  { directory, selected }: StoredSession,
  version: number,
  signal?: AbortSignal,
): Promise<OpenFailure | undefined> {
  const id = decodeSessionId(basename(directory))
  if (id === undefined) return { message: 'no session id is stored under this directory name' }
  try {
    await (await persistence.open(id, 'write', { signal })).close()
  } catch (error) {
    // A full disk is the store's, and a smaller session may still fit.
    const trouble = ownTrouble(error)
    if (trouble && trouble.lack !== 'space') throw trouble
    return { name: membersOf(error).name, message: describeError(error) }
  }
  const successor = generationFileName(version, selected.compression)
  if (existsSync(join(directory, successor))) return undefined
  return { message: `the provider opened the session, but wrote no ${successor}` }
}
