// Providers that break no rule, and by which a user could lose data all the same. Each must get a warning.

import { riskyMigrations } from './migration.ts'
import type { Mutant } from './mutant.ts'
import { cachingReads } from './parts/caches.ts'
import { withoutLock } from './parts/disk.ts'
import { JoiningWriter, liveAdapter } from './parts/live-path.ts'
import { alteredReference, type Mutation } from './reference.ts'

interface RiskyProvider extends Omit<Mutant, 'rule'> {
  /** The id of the check that warns. */
  check: string
}

function risky(name: string, check: string, mutation: Mutation): RiskyProvider {
  return { name, check, adapter: () => alteredReference(name, [mutation], { reveals: 'nothing' }) }
}

const retriesSync: Mutation = {
  file: (real) => ({
    sync: () => real.sync().catch(() => real.sync()),
    datasync: () => real.datasync().catch(() => real.datasync()),
  }),
}

export const riskyProviders: RiskyProvider[] = [
  ...riskyMigrations,
  risky('two-instances-write', 'writers/second-writer-loses-nothing', withoutLock),
  risky('trusts-its-cache', 'writers/earlier-instance-takes-over', () => cachingReads()),
  {
    name: 'syncs-again-after-a-failure',
    check: 'model/failure-and-recovery/raw',
    adapter: () => alteredReference('syncs-again-after-a-failure', [retriesSync]),
  },
  {
    name: 'flush-joins-an-idle-one',
    check: 'model/live-pairs/idle',
    adapter: () => liveAdapter('flush-joins-an-idle-one', { writer: JoiningWriter }),
  },
]
