// A cache of whole logs in front of the provider's reads.

import { eventsOf } from '../../../src/contract/api.ts'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import type { Alteration } from '../reference.ts'

/**
 * Each instance forgets a log when it appends to it, and never looks whether another has. With `keepsLateReads`, a read
 * that began before an append fills the cache after it.
 */
export function cachingReads({ keepsLateReads = false } = {}): Alteration {
  const logs = new Map<string, SessionEvent[]>()
  let appends = 0
  let writing: Promise<void> | undefined
  return {
    handle: (real) => ({
      async read(offset = 0, length, options) {
        const before = appends
        await real.read(offset, length, options)
        const log = logs.get(real.id) ?? eventsOf(await real.read())
        if (keepsLateReads) await Promise.allSettled([writing])
        if (keepsLateReads || before === appends) logs.set(real.id, log)
        return { eventState: 'detached', events: structuredClone(log.slice(offset).slice(0, length)) }
      },
      append: (...args) =>
        (writing = real.append(...args).finally(() => {
          appends++
          logs.delete(real.id)
        })),
    }),
  }
}
