// What a check is about, in the words with which a summary says what was not judged.

import type { Check, Need } from './check.ts'

const BY_NEED: Partial<Record<Need, string>> = {
  server: 'lost connections',
  'cross-process': 'writers in other processes',
  live: 'live events',
  parentSource: 'forks made with parentSource',
  failWrites: 'failed writes',
  plant: 'older, newer and damaged logs',
  projectionCache: 'the projection cache',
}

const BY_SUITE: Record<string, string> = {
  handles: 'handles',
  snapshots: 'stat and list',
  validation: 'validation',
  cancellation: 'cancellation',
  model: 'sequences and overlaps of calls',
  restart: 'restarts',
  layout: "DSH's file layout",
  'read-only-storage': 'read-only storage',
  'io-errors': 'I/O errors',
}

export function topicOf({ id, rules, needs }: Check): string | undefined {
  const suite = id.split('/')[0]!
  // Only a crash state shows that what was flushed outlasts a power cut.
  if (suite === 'crashes' && rules.includes('WRT-3')) return 'durability'
  return needs.map((need) => BY_NEED[need]).find(Boolean) ?? BY_SUITE[suite]
}
