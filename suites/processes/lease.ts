// The write lease, as other processes meet it: ours, and a bare flock(2) standing in for DSH's.

import { closeSync, existsSync, openSync, utimesSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Check, check, type Need } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { tryFlock } from '../../src/logs/bytes/flock.ts'
import { LOCK_FILE } from '../../src/logs/bytes/layout.ts'
import { ALREADY_OWNED, refuses, same, succeeds } from '../support/expect.ts'
import { resumes } from '../support/faults/aftermath.ts'
import { firstWrite, laterAppend, mountWorkload, perform, plantWorkload } from '../support/faults/workloads.ts'
import { logPath } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { load } from '../support/sessions.ts'
import { onceFree } from '../support/waiting.ts'

const LEASED: Need[] = ['files', 'on-write-open', 'cross-process']
const USE_FLOCK = 'Hold flock(2) on session.lock for as long as the write handle is open. DSH heeds nothing else.'

function lockPath(context: CheckContext): string {
  return join(dirname(logPath(context)), LOCK_FILE)
}

const excluding = check('processes/lease-excludes-another-process', {
  title: 'a session that another process writes cannot be opened for writing, however old its lock, until it is closed',
  rules: ['LCK-1', 'LCK-3'],
  needs: LEASED,
  variants: { created: firstWrite, opened: laterAppend },
  async run(context, build) {
    const workload = await build(context)
    const provider = await mountWorkload(context, workload)
    const held = await perform(await context.spawn(), workload)

    await refuses(provider.open(ID, 'write'), ALREADY_OWNED, USE_FLOCK)
    if (existsSync(lockPath(context))) utimesSync(lockPath(context), 1, 1)
    await refuses(provider.open(ID, 'write'), ALREADY_OWNED, 'A lease has no expiry: its holder may be idle for days.')
    await succeeds(load(provider, ID), 'A reader takes no lease, so it works beside a writer.')

    await held.close()
    await succeeds(load(provider, ID, 'write'), 'Release the lease in close.')
  },
})

const dying = check('processes/lease-ends-with-its-holder', {
  title: 'when the process that holds a session is killed, the session is writable again with no cleaning up',
  rules: ['LCK-3'],
  needs: LEASED,
  async run(context) {
    const workload = await laterAppend(context)
    plantWorkload(context, workload)
    const holder = await context.spawn()
    await perform(holder, workload)

    await holder.kill()

    const provider = await context.mount()
    const hint = 'Use a lock that the kernel releases. A lock file that is left over must mean nothing.'
    await onceFree(context, () => succeeds(load(provider, ID, 'write'), hint))
    await resumes(context, workload, workload.written)
  },
})

/** Takes the lock as DSH does, and gives the way to release it. Nothing if it is held. */
function takeLock(context: CheckContext): (() => void) | undefined {
  let descriptor: number | undefined = openSync(lockPath(context), 'a')
  const release = () => {
    if (descriptor !== undefined) closeSync(descriptor)
    descriptor = undefined
  }
  context.defer(release)
  return tryFlock(descriptor) ? release : undefined
}

const heeded = check('processes/flock-command-is-excluded', {
  title: 'a write handle holds flock(2) on session.lock, and leaves the file in place when it closes',
  rules: ['LCK-4'],
  needs: [...LEASED, 'posix'],
  async run(context) {
    const workload = await laterAppend(context)
    const handle = await perform(await mountWorkload(context, workload), workload)

    same('flock can take session.lock', takeLock(context) !== undefined, false, USE_FLOCK)

    await handle.close()
    const hint = 'Never remove session.lock: two writers could then lock two different files.'
    same('session.lock exists', existsSync(lockPath(context)), true, hint)
    same('flock can take session.lock', takeLock(context) !== undefined, true, 'Release the lease in close.')
  },
})

const heeding = check('processes/flock-command-excludes', {
  title: 'a write open is refused while another program holds flock(2) on session.lock',
  rules: ['LCK-4'],
  needs: [...LEASED, 'posix'],
  async run(context) {
    const provider = await mountWorkload(context, await laterAppend(context))
    const release = takeLock(context)
    same('flock can take session.lock', release !== undefined, true, 'Hold no lock on a session that is not open.')

    await refuses(provider.open(ID, 'write'), ALREADY_OWNED, USE_FLOCK)

    release?.()
    await succeeds(load(provider, ID, 'write'), 'A session.lock that nobody holds means nothing.')
  },
})

export const processLease: Check[] = [...excluding, ...dying, ...heeded, ...heeding]
