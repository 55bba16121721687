// Mutants of a lease that expires, and providers whose lease is sound.

import { existsSync, readdirSync, utimesSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { writeBehind } from './conforming/write-behind.ts'
import type { Mutant } from './mutant.ts'
import { readsBeforeClaiming } from './overlaps.ts'
import { throwing } from './parts/calls.ts'
import { Lease, leaseAdapter } from './parts/lease.ts'
import type { Site } from './reference.ts'

class Unfenced extends Lease {
  override fence(): void {}
}

class NeverRenewed extends Lease {
  protected override renew(): void {}
}

class ReleasedForAnyone extends Lease {
  override release(): void {
    super.release()
    utimesSync(this.path(readdirSync(this.directory).length), 0, 0)
  }
}

/** Looks whether the session is free, and then takes it whatever has happened since. */
class TakenInTwoSteps extends Lease {
  protected override take(): Promise<boolean> {
    return super.take('w')
  }
}

/** Frees the session as soon as its close begins, while the last events are still being stored. */
class ReleasedEarly extends Lease {
  override releaseAfter(closing: Promise<void>): Promise<void> {
    this.release()
    return closing
  }
}

function leased(name: string, rule: string, kind: typeof Lease, parts?: Parameters<typeof leaseAdapter>[2]): Mutant {
  return { name, rule, adapter: () => leaseAdapter(name, kind, parts) }
}

const hidesTheLoss = throwing((error) => (error.name === 'SessionOwnershipLostError' ? new Error('conflict') : error))

export const leaseMutants: Mutant[] = [
  leased('lease-without-a-fence', 'STO-6', Unfenced),
  leased('lost-lease-gives-another-error', 'STO-6', Lease, { outer: [hidesTheLoss] }),
  leased('releases-the-lease-of-another', 'STO-5', ReleasedForAnyone),
  leased('lease-without-a-heartbeat', 'STO-5', NeverRenewed),
  leased('takes-a-lease-in-two-steps', 'STO-5', TakenInTwoSteps),
  leased('reads-before-taking-the-lease', 'STO-5', Lease, { outer: [readsBeforeClaiming] }),
  leased('releases-before-storing', 'STO-5', ReleasedEarly, { inner: [writeBehind] }),
  {
    name: 'sets-up-without-a-lock',
    rule: 'STO-7',
    adapter() {
      const real = leaseAdapter('sets-up-without-a-lock', Lease)
      const mount = async (site: Site) => {
        const tables = join(site.scratchDir, 'tables')
        if (!existsSync(tables)) await mkdir(tables)
        return real.mount(site)
      }
      return { ...real, mount }
    },
  },
]

/** Only the checks of writers and leaks are run on these. */
export const soundLeases: Omit<Mutant, 'rule'>[] = [
  { name: 'expiring-lease', adapter: () => leaseAdapter('expiring-lease', Lease) },
  { name: 'buffered-lease', adapter: () => leaseAdapter('buffered-lease', Lease, { outer: [writeBehind] }) },
]
