// The codes of `edge`. A finding without a hint gets that of its law.

import { FORMAT_CODES } from '../../formats/codes.ts'
import type { CodeTable } from '../../formats/kernel/codes.ts'
import { findingsOf } from '../../report/findings.ts'

export const EDGE_CODES = {
  'metadata-untrue': { meaning: 'The edge does not lead to the next version, or its parts are not what it declares.' },
  'import-undeclared': { meaning: 'The edge imports a package that is not among its dependencies.' },
  'import-unpublished': { meaning: 'The edge imports a path that exists only in a checkout.' },
  'writer-version-imported': {
    meaning: 'The edge imports `SESSION_FORMAT_VERSION`, which changes with each later format.',
  },
  'edge-threw': { meaning: 'The edge threw something other than a refusal as unsupported.' },
  'sound-log-refused': { meaning: 'The edge refuses a sound log, and does not declare it.' },
  'history-refused': { meaning: 'The edge refuses most sound logs.' },
  'nothing-judged': { meaning: 'The law judged no log, or none of those that you named, so it cannot pass.' },
  'output-refused': { meaning: 'The target format refuses what the edge gives.' },
  'successor-unreadable': { meaning: 'The migrated log cannot be stored and read again.' },
  'successor-differs': { meaning: 'The migrated log is different once it is stored and read again.' },
  'not-lossless': { meaning: 'The edge gives a value that JSON would lose or change.' },
  'seq-not-dense': { meaning: "An event's seq is not its position in the migrated log." },
  'reference-stale': { meaning: 'A reference was not renumbered with the event that it names.' },
  'not-deterministic': { meaning: 'Migrating the same log twice gives different bytes.' },
  'state-shared': { meaning: 'One stage of the edge changes what another gives.' },
  'run-differs': { meaning: 'A packed run gives something other than its events give one by one.' },
  'cut-wrong': { meaning: 'The inherited cut of the migrated log is in the wrong place, or is not the one announced.' },
  'cut-required': { meaning: 'The edge throws when it is not told the inherited cut.' },
  'bad-input-accepted': { meaning: 'The stage accepts a wrong cut, a missing seed marker or a gap in the seqs.' },
  'listed-header-differs': { meaning: 'A listing gives another header than opening the log does.' },
  'header-member-lost': { meaning: 'A member of the migrated header is lost or changed on its way to storage.' },
  'export-loses-member': { meaning: "DSH's exporter does not know a new header member.", severity: 'warning' },
  'refusal-lifted': { meaning: 'A log that the source format refuses opens after the edge.' },
  'fault-accepted': { meaning: 'The target format accepts a log with a planted fault.' },
  'delivery-activated': { meaning: 'A delivery marker in the older log now counts as one of the new format.' },
  'plugin-event-captured': { meaning: "A plugin's event is now taken for one of DSH's new types." },
  'prefixed-twice': { meaning: 'An event type gets the prefix `plugin:` a second time.' },
  'undeclared-loss': { meaning: 'The edge drops content, and does not declare it.' },
  'content-altered': { meaning: 'A text, a flag or another value of the conversation is not what it was.' },
  'content-reordered': { meaning: 'Messages, blocks or their values have changed places.' },
  'visibility-changed': { meaning: 'The model no longer sees a message, or again sees one that was replaced.' },
  'nothing-changed': { meaning: 'The edge changed no event of any log that it was given.', severity: 'note' },
  'types-not-tried': { meaning: 'No log had an event of some types of the source format.', severity: 'note' },
  'exception-unused': { meaning: 'The config declares an exception to a law that holds, or that does not exist.' },
  'fixtures-left-out': {
    meaning: 'Some of your fixtures are too new for the edge, or not sound. Unknown event types make it a warning.',
    severity: 'note',
  },
  'fixture-saved': { meaning: 'The log that breaks the law was saved as a fixture.', severity: 'warning' },
  'fixture-not-saved': { meaning: 'That log could not be saved.', severity: 'warning' },
} as const satisfies CodeTable

/** A law holds a migrated log to this rule of the formats. */
const LAW_CODES = { ...EDGE_CODES, 'reference-not-earlier': FORMAT_CODES['reference-not-earlier'] }

export type EdgeCode = keyof typeof LAW_CODES

export const edgeFinding = findingsOf(LAW_CODES)
