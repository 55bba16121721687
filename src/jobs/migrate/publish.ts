// Has a provider publish successors, and tries again where a source changed under it.

import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import pLimit from 'p-limit'
import type { JobOptions } from '../../base/job.ts'
import { ownTrouble } from '../../base/own-trouble.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { decodeSessionId, generationFileName } from '../../logs/bytes/layout.ts'
import type { StoredSession } from '../audit/store.ts'
import { describeError } from '../audit/verdict.ts'
import type { Audits } from './audits.ts'
import type { Migrator } from './migrator.ts'
import type { OpenFailure } from './outcomes.ts'

/** After the first round sessions go one at a time, so that only another process can change a source. */
const RETRIES = 2

type LastStep = () => Promise<void>

/** A provider at work on one store. */
export interface Publisher {
  /** How many sessions may be starting at once. */
  concurrency: number
  /** One batch ends before the next begins. */
  batchesOf(sessions: readonly StoredSession[]): (readonly StoredSession[])[]
  /** Publishes the successor, or gives the step that will once the whole batch has been started. */
  start(session: StoredSession, id: string): Promise<LastStep | void>
  dispose?(): Promise<void>
}

/** Gives the failures by id. With no session, no provider is started. */
export async function publishAll(
  migrator: Migrator,
  sessions: readonly StoredSession[],
  audits: Audits,
  { signal, onProgress }: JobOptions,
): Promise<Map<string, OpenFailure | undefined>> {
  const failures = new Map<string, OpenFailure | undefined>()
  if (sessions.length === 0) return failures
  const publisher = await migrator.start(audits)
  const limit = pLimit(publisher.concurrency)

  /** Gives nothing for a session that is not to be published after all. */
  async function start(session: StoredSession): Promise<Attempt | undefined> {
    if (signal?.aborted || !(await audits.mayPublish(session))) return undefined
    const id = decodeSessionId(basename(session.directory))
    if (id === undefined) return { failure: { message: 'no session id is stored under this directory name' } }
    return publisher.start(session, id).then((lastStep) => ({ lastStep }), failedAttempt)
  }

  async function attempt(batch: readonly StoredSession[], onDone?: (id: string) => void): Promise<void> {
    const starts = batch.map((session) => limit(start, session))
    const allStarted = Promise.allSettled(starts)
    const ends = batch.map(async (session, index) => {
      let tried = await starts[index]
      if (tried?.lastStep) tried = await allStarted.then(tried.lastStep).then(() => ({}), failedAttempt)
      if (tried) failures.set(session.id, tried.failure ?? missingSuccessor(session, migrator))
      onDone?.(session.id)
    })
    // The provider is not disposed of while any attempt is under way.
    for (const end of await Promise.allSettled(ends)) if (end.status === 'rejected') throw end.reason
  }

  try {
    let done = 0
    // Publishing a child changes its parent's source, so parents come last.
    const waves = [false, true].map((isLast) => sessions.filter((session) => audits.isParent(session) === isLast))
    for (const batch of waves.flatMap((wave) => publisher.batchesOf(wave))) {
      await attempt(batch, (id) => onProgress?.({ id, done: ++done, total: sessions.length }))
    }
    for (let round = 0; round < RETRIES; round++) {
      const changed = sessions.filter(({ id }) => failures.get(id)?.name === 'JsonlGenerationSourceChangedError')
      for (const session of changed) await attempt([session])
    }
  } finally {
    await publisher.dispose?.()
  }
  signal?.throwIfAborted()
  return failures
}

interface Attempt {
  lastStep?: LastStep | void
  failure?: OpenFailure
}

function failedAttempt(error: unknown): Attempt {
  // A full disk is the store's, and a smaller session may still fit.
  const trouble = ownTrouble(error)
  if (trouble && trouble.lack !== 'space') throw trouble
  return { failure: { name: membersOf(error).name, message: describeError(error) } }
}

function missingSuccessor({ directory, selected }: StoredSession, { subject }: Migrator): OpenFailure | undefined {
  const successor = generationFileName(subject.formatVersion, selected.compression)
  if (existsSync(join(directory, successor))) return undefined
  return { message: `the provider opened the session, but wrote no ${successor}` }
}
