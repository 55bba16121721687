// On a machine that stands still, even a sound lease runs out. That must not fail the provider.

import type { Check } from '../../src/harness/check.ts'
import { fail } from '../../src/harness/failure.ts'
import { skip } from '../../src/report/skip.ts'
import { failureOf } from '../support/expect.ts'
import { takeoverMs } from '../support/waiting.ts'

const ATTEMPTS = 8
const TICK_MS = 10

/** The same check, which is tried again if it fails after this process has stood still for a third of `takeoverMs`. */
export function despiteStalls(check: Check): Check {
  return {
    ...check,
    async run(context) {
      const limitMs = takeoverMs(context) / 3
      if (limitMs <= TICK_MS) return check.run(context)
      let hasFailed = false
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const [breach, stallMs] = await withLongestStall(() =>
          failureOf(context.withFreshStorage((fresh) => check.run(fresh))),
        )
        if (!breach) return
        if (stallMs >= limitMs) continue
        // The server may have stood still alone, and so let a rival in. That does not happen twice in a row.
        if (breach.code !== 'not-refused' || hasFailed) fail(breach)
        hasFailed = true
      }
      skip('not-observable', 'This process kept standing still for so long that a lease may run out. Raise takeoverMs.')
    },
  }
}

async function withLongestStall<T>(action: () => Promise<T>): Promise<[T, number]> {
  let [last, longest] = [performance.now(), 0]
  const tick = (): number => (longest = Math.max(longest, -last + (last = performance.now()) - TICK_MS))
  const timer = setInterval(tick, TICK_MS)
  return [await action().finally(() => clearInterval(timer)), tick()]
}
