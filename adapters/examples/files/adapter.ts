// An adapter for a provider that keeps DSH's JSONL layout. It mounts the reference provider: put yours in its place.

import { join } from 'node:path'
import { defineAdapter, JsonlProvider } from 'dsh-session-conformance'

export default defineAdapter({
  name: 'my-jsonl-provider',
  // The log format that the provider writes.
  formatVersion: 4,

  // Fresh, empty storage for one check. Return JSON, so that another process can mount it too.
  createStorage: ({ scratchDir, compression }) => ({ root: join(scratchDir, 'sessions'), compression }),

  // A new instance on that storage, sharing no memory with the others.
  mount({ root, compression }) {
    const persistence = new JsonlProvider({ root, compression })
    return { persistence, dispose: () => persistence.dispose() }
  },

  // Lets the harness plant, cut and compare files. Every check runs once for each compression.
  files: { root: ({ root }) => root, compressions: ['none', 'zstd'] },

  // A writer holds session.lock against every other process.
  writers: { exclusion: 'cross-process' },

  live: ({ persistence }, id) => persistence.liveSession(id),
})
