// Round trips to a server as a medium: the faults that the proxy injects at each.
//
// It assumes that a server has finished with a connection once it has closed its side, and that it keeps what it has
// acknowledged. A client may retry, reconnect, reject, or wait for as long as its connection is open.

import { readdirSync } from 'node:fs'
import type { LiveSession } from '../../../src/contract/adapter.ts'
import type { SessionPersistence } from '../../../src/contract/api.ts'
import type { CheckContext } from '../../../src/harness/context.ts'
import type { Link, LinkTrap, RoundTrip } from '../../../src/harness/faults/link.ts'
import { skip } from '../../../src/report/skip.ts'
import { rejectionOf } from '../expect.ts'
import { samplesFor } from '../samples.ts'
import { store } from '../sessions.ts'
import { NOTICE_OF_DEATH_MS, waitAtMost } from '../waiting.ts'
import type { Medium } from './medium.ts'

/** Longer than the delay by which DSH batches live events, so that their timer fires meanwhile. */
const STALL_MS = 250
/** For a client to use up a few retries. It ends sooner if the call settles. */
const OUTAGE_MS = 1500
/** Both, with `--exhaustive`: long enough for the shorter time limits that clients have. */
const LONG_WAIT_MS = 6000

interface Client {
  provider: SessionPersistence
  link: Link
  live(this: void, id: string): Promise<LiveSession> | LiveSession
  /** Ends it in the way that its faults do. */
  stop(this: void): Promise<void>
}

type Fault = (client: Client, context: CheckContext) => Omit<LinkTrap, 'at'>

const cut =
  (fault: string, when: LinkTrap['when']): Fault =>
  () => ({ fault, when, spring: (connection) => connection.cut() })

const replyLost = cut('cut after the server acted, before its reply', 'after')

const stall: Fault = (_, { exhaustive }) => ({
  fault: 'stalled',
  async spring(connection, settled) {
    await waitAtMost(exhaustive ? LONG_WAIT_MS : STALL_MS, settled)
    if (!connection.isOpen) await connection.deliverLate(Promise.resolve())
  },
})

/** What a client with a time limit meets, without the wait: it has given up on a request that is still on its way. */
const late: Fault = () => ({
  fault: 'cut, and the request reaches the server later',
  async spring(connection, settled) {
    // A request may come in several pieces.
    await waitAtMost(10, settled)
    await connection.deliverLate(waitAtMost(STALL_MS, settled))
  },
})

const outage: Fault = ({ link }, { exhaustive }) => ({
  fault: 'cut, as is every request after it',
  spring: (connection, settled) =>
    link.outage(() => Promise.all([connection.cut(), waitAtMost(exhaustive ? LONG_WAIT_MS : OUTAGE_MS, settled)])),
})

const kill: Fault = ({ stop }) => ({
  fault: 'SIGKILL after the server acted, before its reply',
  when: 'after',
  spring: (connection) => stop().then(() => connection.cut()),
})

async function mounted(context: CheckContext): Promise<Client> {
  const provider = await context.mount()
  return {
    provider,
    link: provider.link!,
    live: (id) => context.adapter.live!(provider.instance, id),
    stop: provider.retire,
  }
}

async function spawned(context: CheckContext): Promise<Client> {
  const process = await context.spawn()
  return { provider: process, link: process.link!, live: (id) => process.live(id), stop: () => process.kill() }
}

/** Of a long run of steps, such as one for each row, only the `ends` first and last are tried, and one between. */
function medium(start: typeof mounted, faults: readonly Fault[], ends: number): Medium<RoundTrip, Fault> {
  return {
    faultsAt({ index }, { exhaustive }, { length }) {
      const reach = exhaustive ? ends * 10 : ends
      return index < reach || index >= length - reach || index === Math.floor(length / 2) ? faults : []
    },
    async start(context, planned) {
      const client = await start(context)
      const { provider, link, live, stop } = client
      // A client that connects at its first call has done so now, and a workload's steps are its own.
      await provider.stat('another')
      return {
        provider,
        live,
        watch: (action) => link.watch(action, planned && { ...planned.fault(client, context), at: planned.step.index }),
        async end() {
          await stop()
          await link.close()
          return (context.adapter.writers?.takeoverMs ?? 0) + NOTICE_OF_DEATH_MS
        },
      }
    },
  }
}

export const BROKEN_CONNECTIONS = medium(
  mounted,
  [
    cut('cut before the server has the request', 'before'),
    cut('cut when the server has half of the request', 'midway'),
    replyLost,
    stall,
    late,
    outage,
  ],
  25,
)

/** For long workloads, which are there to find a batch that is stored in parts. */
export const LOST_REPLIES = medium(mounted, [replyLost], 8)

/** To the server, a kill before a request is the same as one after the request before it. */
export const KILLS = medium(spawned, [kill], 25)

/** Ends the check unless the adapter names a server. */
export async function requireServer(context: CheckContext): Promise<void> {
  if (context.adapter.server) return
  const { header, turn } = await samplesFor(context)
  await rejectionOf(store(await context.mount(), header(), turn(1)))
  if (mayHaveUnnamedServer(context)) needsServer()
  skip('not-applicable', 'It is about stores behind a socket, and this one keeps its data in `scratchDir`.')
}

/** Ask once a session has been stored. */
export function mayHaveUnnamedServer({ adapter, storageDir }: CheckContext): boolean {
  return !adapter.server && !adapter.files && readdirSync(storageDir).length === 0
}

export function needsServer(): never {
  const reason = 'If the store is behind a socket, name its address in `server`, so that its round trips can be seen.'
  return skip('not-observable', reason, ['server'])
}
