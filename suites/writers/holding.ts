// Holds one instance at each step of a call in turn, while another instance acts.
//
// A step is a round trip to the server, or else an asynchronous call to `node:fs`. The held instance may have a lock that
// the other waits for, so it is let go after a while. What is demanded afterwards must hold in either order.

import type { CheckContext } from '../../src/harness/context.ts'
import type { Link } from '../../src/harness/faults/link.ts'
import { before } from '../../src/harness/faults/traps.ts'
import { Watch } from '../../src/harness/faults/watch.ts'
import { skip } from '../../src/report/skip.ts'
import { mayHaveUnnamedServer, needsServer } from '../support/faults/round-trips.ts'
import { takeoverMs, waitAtMost } from '../support/waiting.ts'

const PATIENCE_MS = 500
const USUAL_STEPS = 40
const FAULT = 'held while another instance acts'

/** Gives both promises, settled. If the call takes no such step, the other acts after it. */
export type Hold = <Held, Other>(
  link: Link | undefined,
  call: () => Promise<Held>,
  other: () => Promise<Other>,
) => Promise<[Promise<Held>, Promise<Other>]>

/** How long an instance may be held. Its lease must not run out meanwhile. */
export function patienceMs(context: CheckContext): number {
  return Math.min(PATIENCE_MS, takeoverMs(context) / 4 || Infinity)
}

/** Repeats `trial`, which calls `hold` once, until the held call has no further step. Skips the check if it had none. */
export async function atEachStep(context: CheckContext, trial: (hold: Hold) => Promise<void>): Promise<void> {
  let wasHeld = true
  let at = 0
  for (; wasHeld && at < USUAL_STEPS * (context.exhaustive ? 25 : 1); at++) {
    await trial(async (link, call, other) => {
      let acting: ReturnType<typeof other> | undefined
      const spring = () => waitAtMost(patienceMs(context), (acting = other()))
      let seen = 0
      const trap = before(({ synchronous }) => !synchronous && seen++ === at, FAULT, spring)
      const { outcome } = await (link?.watch(call, { at, fault: FAULT, spring }) ??
        new Watch(context.storageDir, [trap]).during(call))
      wasHeld = acting !== undefined
      if (wasHeld) context.tried('faults')
      await Promise.allSettled([(acting ??= other())])
      return [outcome, acting]
    })
  }
  if (at > 1) return
  if (mayHaveUnnamedServer(context)) needsServer()
  skip('not-applicable', 'The call makes no round trip and no asynchronous call to node:fs, at which to hold it.')
}
