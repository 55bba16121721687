// The least that an adapter needs. It mounts the reference provider: put yours in its place.

import { join } from 'node:path'
import { defineAdapter, JsonlProvider } from 'dsh-session-conformance'

export default defineAdapter({
  name: 'my-provider',
  // The log format that the provider writes.
  formatVersion: 4,

  // Fresh, empty storage for one check. Return JSON, so that another process can mount it too.
  createStorage: ({ scratchDir }) => ({ root: join(scratchDir, 'sessions') }),

  // A new instance on that storage, sharing no memory with the others.
  mount({ root }) {
    const persistence = new JsonlProvider({ root })
    return { persistence, dispose: () => persistence.dispose() }
  },

  // Each run ends by naming the members that would unlock more checks: plant, writers, failWrites and live.
})
