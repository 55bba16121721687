// The text of docs/suites.md, from the checks.

import { groupBy } from '../../src/base/collections.ts'
import type { Check, Need } from '../../src/harness/check.ts'
import { checks } from '../../suites/index.ts'

const SUITES: Record<string, string> = {
  handles: 'Create, open, append, read, flush and close, one call at a time',
  snapshots: 'What `stat` and `list` say, and when a revision changes',
  validation: 'Unknown event types, and logs that DSH must not be given',
  cancellation: 'Calls whose signal aborts',
  limits: 'Very long logs, very large events, many sessions, and unusual text and numbers',
  conversations: 'Real conversations, with every form of every [event type](events.md)',
  model: '[Calls that overlap](model.md), in pairs and at random, with timers and outages',
  leaks: 'Connections, files and timers that are left after `dispose`',
  restart: 'A new process goes on after the last one ended or was killed',
  'stored-history': 'Older, newer and damaged logs that are already stored',
  migration: 'Older sessions with children and forks, and sources that change or fail',
  forks: 'A fork that is created from its parent with `parentSource`',
  writers: 'Two instances or processes that want the same session, also when one is idle, paused or dead',
  'failed-writes': 'The storage refuses a write',
  live: 'Events that a running session announces, and that the provider stores in batches',
  plugin: 'Loading and unloading the provider as a Cordis plugin',
  layout: 'The names of folders and files',
  encodings: 'The bytes of a log: header, lines and Zstandard frames',
  generations: 'Which file is read when a session has several',
  publication: 'Writing the migrated file, also when two writers race',
  'source-preservation': 'Migration leaves the older file as it was',
  'future-generation': 'A log from a newer DSH is refused, and not changed',
  'projection-cache': 'A [cached title or count](projection-cache.md) from an older format is not trusted',
  'torn-tail': 'A log that ends in the middle of a write',
  corruption: 'A log that is damaged before its end',
  lease: 'The lock that gives a session to one writer',
  'read-only-storage': 'Storage that cannot be written',
  'io-errors': 'An [error at each step](faults.md) of a write',
  aborts: 'An abort at each step of a write',
  rivals: 'Another writer publishes at each step of a migration',
  connections: 'A connection to the server is cut, stalls or loses its reply, at each step',
  crashes: 'A power cut at each step of a write',
  processes: 'A second process writes, or the writer is killed',
}

const HOOKS: Partial<Record<Need, string>> = {
  files: '`files`',
  raw: '`files`',
  zstd: '`files`',
  plant: '`plant`',
  failWrites: '`failWrites`',
  live: '`live`',
  writers: '`writers`',
  'cross-process': '`writers`',
  parentSource: '`parentSource`',
  projectionCache: '`projectionCache`',
}

function row([suite, members]: [string, readonly Check[]]): string {
  if (!SUITES[suite]) throw new Error(`Say what the suite ${suite} tries, in scripts/pages/suites.ts.`)
  const hooks = new Set(members.flatMap(({ needs }) => needs.flatMap((need) => HOOKS[need] ?? [])))
  return `| \`${suite}\` | ${SUITES[suite]} | ${[...hooks].toSorted().join(', ')} |\n`
}

export const suitesPage = `# The suites

<!-- Written by \`npm run pages\` from the checks in suites/. -->

A suite is a group of checks, and the first part of each check's id. \`run --only <suite>\` runs one suite.
\`list --only <suite>\` shows each of its checks, with the [rules](contract.md) that it tests.

Some or all checks of a suite are skipped until your adapter has the [hooks](providers.md#hooks) in the last column.

| Suite | What it tries | Hooks |
| --- | --- | --- |
${[...groupBy(checks, ({ id }) => id.split('/')[0]!)].map(row).join('')}`
