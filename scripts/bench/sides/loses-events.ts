// An adapter for `run`: the reference provider, but each read leaves out the last event of a log that has several.

import { referenceAdapter } from 'dsh-session-conformance/adapters'
import { wrapService } from '../../../adapters/mutants/wrap.ts'
import type { Mounted } from '../../../src/contract/adapter.ts'
import { eventsOf, type SessionHandle } from '../../../src/contract/api.ts'

const reference = referenceAdapter()

function losing(real: SessionHandle): Partial<SessionHandle> {
  return {
    async read(...args) {
      const read = await real.read(...args)
      const events = eventsOf(read)
      return events.length > 1 ? Object.assign({}, read, { events: events.slice(0, -1) }) : read
    },
  }
}

export default {
  ...reference,
  async mount(...args: Parameters<typeof reference.mount>): Promise<Mounted> {
    const mounted = await reference.mount(...args)
    return { ...mounted, persistence: wrapService(mounted.persistence, { handle: losing }, undefined) }
  },
}
