// A lease that runs out unless it is renewed, in place of the reference's lock.
//
// Each claim is a file with the next number, which is its token. Its modification time is the last renewal.

import { existsSync, utimesSync } from 'node:fs'
import { mkdir, readdir, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { digestOf } from '../../../src/base/digest.ts'
import type { Adapter } from '../../../src/contract/adapter.ts'
import type { SessionHandle } from '../../../src/contract/api.ts'
import { SessionAlreadyOwnedError, SessionOwnershipLostError } from '../../../src/contract/errors.ts'
import { type Alteration, alteredReference, type Mutation, type Site } from '../reference.ts'
import { overlay } from '../wrap.ts'
import { withoutLock } from './disk.ts'

const LEASE_MS = 600

export class Lease {
  protected readonly id: string
  protected readonly directory: string
  protected token = 0
  private isLost = false
  private heartbeat: NodeJS.Timeout | undefined

  constructor(id: string, { scratchDir }: Site) {
    this.id = id
    this.directory = join(scratchDir, `lease-${digestOf([id])}`)
  }

  async claim(): Promise<void> {
    await mkdir(this.directory, { recursive: true })
    const newest = (await readdir(this.directory)).length
    const isHeld = newest > 0 && (await stat(this.path(newest))).mtimeMs + LEASE_MS > Date.now()
    this.token = newest + 1
    if (isHeld || !(await this.take())) throw new SessionAlreadyOwnedError(this.id)
    this.heartbeat = setInterval(() => this.renew(), LEASE_MS / 6)
  }

  /** A call that does not reach the storage knows only of a loss that an earlier one has found. */
  fence(reachesStorage = true): void {
    this.isLost ||= reachesStorage && existsSync(this.path(this.token + 1))
    if (this.isLost) throw new SessionOwnershipLostError(this.id)
  }

  releaseAfter(closing: Promise<void>): Promise<void> {
    return closing.finally(() => this.release())
  }

  release(): void {
    clearInterval(this.heartbeat)
    utimesSync(this.path(this.token), 0, 0)
  }

  protected take(flag = 'wx'): Promise<boolean> {
    return writeFile(this.path(this.token), '', { flag }).then(
      () => true,
      () => false,
    )
  }

  protected renew(): void {
    utimesSync(this.path(this.token), new Date(), new Date())
  }

  protected path(token: number): string {
    return join(this.directory, `${token}`)
  }
}

function leasing(kind: typeof Lease, site: Site): Alteration {
  const writers = new Set<SessionHandle>()
  async function leased(id: string, acquire: () => Promise<SessionHandle>): Promise<SessionHandle> {
    const lease = new kind(id, site)
    await lease.claim()
    const real = await acquire().catch((error: unknown) => {
      lease.release()
      throw error
    })
    let closing: Promise<void> | undefined
    const handle = overlay(real, {
      async append(events, options) {
        lease.fence(events.length > 0)
        await real.append(events, options)
      },
      async flush(options) {
        lease.fence()
        await real.flush(options)
      },
      close: () => (closing ??= lease.releaseAfter(real.close())),
    })
    writers.add(handle)
    return handle
  }
  return {
    service: (real) => ({
      create: (header, options) => leased(header.id, () => real.create(header, options)),
      open: (id, access, options) =>
        access === 'read' ? real.open(id, access, options) : leased(id, () => real.open(id, access, options)),
    }),
    dispose: (real) => Promise.allSettled([...writers].map((handle) => handle.close())).then(real),
  }
}

/** `outer` wraps the lease, and `inner` is wrapped by it. */
export function leaseAdapter(
  name: string,
  kind: typeof Lease,
  { inner = [], outer = [] }: { inner?: Mutation[]; outer?: Mutation[] } = {},
): Adapter<Site> {
  const mutations = [withoutLock, ...inner, (site: Site) => leasing(kind, site), ...outer]
  return {
    ...alteredReference(name, mutations, { reveals: 'nothing' }),
    writers: { exclusion: 'cross-process', takeoverMs: LEASE_MS },
  }
}
