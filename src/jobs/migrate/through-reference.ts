// Publishes through the reference provider: small logs in batches, and a large one alone, on two cores.

import fs from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import { basename, dirname } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { createPolicy } from '../../logs/open/policy.ts'
import type { LoadedCatalog } from '../../project/catalogs.ts'
import { Disk } from '../../reference/provider/disk.ts'
import { nativePlatform } from '../../reference/provider/platform/native.ts'
import { StoreRoot } from '../../reference/provider/root.ts'
import { Upgrader } from '../../reference/provider/upgrader.ts'
import type { Store, StoredSession } from '../audit/store.ts'
import type { StoreOptions } from '../audit/survey.ts'
import type { Audits } from './audits.ts'
import { followInThread } from './follower.ts'
import type { Publisher } from './publish.ts'
import { LARGE_BYTES, plainBytes } from './source.ts'

/** Each holds a lease, which is an open file. The more there are, the less each pays for the look at every project. */
const BATCH_SESSIONS = 64
/** Enough to have other work while some wait for a sync. */
const CONCURRENCY = 8

export function referencePublisher(
  store: Store,
  { module, choice }: LoadedCatalog,
  audits: Audits,
  { jobs = availableParallelism(), limits, signal }: StoreOptions,
): Publisher {
  const root = new StoreRoot(fs, store.root, store.compression)
  const upgrader = new Upgrader(new Disk(fs, nativePlatform(fs)), root, createPolicy(module, limits))
  const namesakes = groupBy(store.sessions, ({ directory }) => basename(directory))
  return {
    concurrency: CONCURRENCY,
    batchesOf,
    start(session, id) {
      const projects = namesakes.get(basename(session.directory))!.map(({ directory }) => dirname(directory))
      const follow = jobs > 1 && plainBytes(session) >= LARGE_BYTES ? followInThread(choice!, limits) : undefined
      return upgrader.stage(id, { projects, read: audits.readerOf(session), follow, signal })
    },
  }
}

function batchesOf(sessions: readonly StoredSession[]): StoredSession[][] {
  const batches: StoredSession[][] = []
  let room = 0
  for (const session of sessions) {
    const bytes = plainBytes(session)
    if (bytes >= room || batches.at(-1)!.length === BATCH_SESSIONS) {
      batches.push([])
      room = LARGE_BYTES
    }
    batches.at(-1)!.push(session)
    room -= bytes
  }
  return batches
}
