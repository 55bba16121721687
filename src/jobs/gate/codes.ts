// The codes of what `gate`, `record` and `refresh` find, apart from a catalog's refusals and faults in the bytes.

import { DamagedLogError } from '../../logs/bytes/errors.ts'
import { type FindingEntry, tableFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'

export const ONE_OBJECT_A_LINE =
  'A fixture is UTF-8 with one JSON object on each line, ended by LF or CRLF: no comments, commas or brackets around them.'
const ENVELOPES = 'A fixture is either projected or complete: write seq and time on every row, or on none.'
const RENAME = 'Rename the file after the version in its header.'
const RESTORE = 'Restore it from git. A newer generation goes beside the older ones: refresh adds it.'
const ACCEPT = 'If this is intended, accept it with --update-snapshots.'
const PROVIDER = 'The fixture is sound, so look at how the provider is assembled: its catalog, edges and encodings.'

export const GATE_CODES = {
  'empty-fixture': {
    severity: 'error',
    meaning: 'The file is empty: it has no session header.',
    hint: 'Restore it from git, or remove it.',
  },
  'line-not-object': { severity: 'error', meaning: 'A line is JSON, but not an object.', hint: ONE_OBJECT_A_LINE },
  'header-without-version': {
    severity: 'error',
    meaning: 'The header does not declare a format version.',
    hint: "Add it. If the file is not a session of any format, list it in the config's gate.unversioned.",
  },
  'half-envelope': {
    severity: 'error',
    meaning: 'A row has its sequence number without its time, or the reverse.',
    hint: ENVELOPES,
  },
  'mixed-envelopes': { severity: 'error', meaning: 'Some rows have envelopes and others omit them.', hint: ENVELOPES },
  'torn-fixture': {
    severity: 'error',
    meaning: 'The file ends inside a Zstandard frame.',
    hint: 'A provider recovers from a torn tail, but a fixture must be whole. To judge a live store, use audit.',
  },
  'skipped-byte-order-mark': {
    severity: 'warning',
    meaning: "The file starts with a byte-order mark, which DSH's own readers refuse.",
    hint: 'Save it as UTF-8 without one.',
  },
  unreadable: {
    severity: 'error',
    meaning: 'A file or folder cannot be read.',
    hint: "Make it readable, or list it in the config's gate.exclude.",
  },
  'restore-crashed': {
    severity: 'error',
    meaning: 'The catalog gave neither a result nor a refusal.',
    hint: 'The fault is in the catalog, and the fixture may be sound.',
  },
  'name-disagrees-with-header': {
    severity: 'error',
    meaning: 'The file name claims another generation than the header.',
    hint: RENAME,
  },
  'misspelt-generation': {
    severity: 'error',
    meaning: 'The file name spells a generation as DSH does not.',
    hint: RENAME,
  },
  'irregular-name': {
    severity: 'warning',
    meaning: 'The file name is not of the form session[.<role>][.v<version>].jsonl.',
    hint: RENAME,
  },
  unversioned: {
    severity: 'note',
    meaning: 'The config lists the file as unversioned, so it is not restored.',
    hint: 'Remove the entry to have it restored.',
  },
  'unversioned-has-version': {
    severity: 'error',
    meaning: "The config's gate.unversioned lists the file, but its header declares a version.",
    hint: 'Remove the entry, so that it is restored.',
  },
  'unversioned-names-nothing': {
    severity: 'error',
    meaning: "The config's gate.unversioned lists a file that does not exist.",
    hint: 'Remove the entry.',
  },
  'missing-parent': {
    severity: 'error',
    meaning: 'The scenario has children but no parent.',
    hint: "Add the parent, or take the folder out of the config's gate.scenarios.",
  },
  'role-gap': {
    severity: 'error',
    meaning: 'The scenario lacks the child before this one.',
    hint: 'Number the children from 1, with none left out.',
  },
  'generation-changed': {
    severity: 'error',
    meaning: 'An older generation differs from the one at the git ref.',
    hint: RESTORE,
  },
  'generation-removed': { severity: 'error', meaning: 'A generation that the git ref has is gone.', hint: RESTORE },
  'current-generation-changed': {
    severity: 'warning',
    meaning: 'A fixture of the current generation differs from the one at the git ref.',
    hint: 'This is expected if the scenario was recorded again.',
  },
  'snapshot-missing': { severity: 'error', meaning: 'The fixture has no snapshot yet.', hint: ACCEPT },
  'snapshot-differs': { severity: 'error', meaning: 'The restored events differ from their snapshot.', hint: ACCEPT },
  'snapshot-orphaned': {
    severity: 'error',
    meaning: 'The fixture that this snapshot was made from is gone.',
    hint: 'Bring the fixture back, or delete its snapshot.',
  },
  'snapshot-unusable': {
    severity: 'error',
    meaning: 'A snapshot cannot be read or written.',
    hint: 'Check its permissions and the free space, then restore it or write it again with --update-snapshots.',
  },
  'snapshot-written': {
    severity: 'note',
    meaning: 'The snapshot was written.',
    hint: 'Review the change, and commit it.',
  },
  'provider-omits': {
    severity: 'error',
    meaning: 'The catalog restores the fixture, but the provider does not list it.',
    hint: PROVIDER,
  },
  'provider-fails': {
    severity: 'error',
    meaning: 'The catalog restores the fixture, but the provider failed on it.',
    hint: PROVIDER,
  },
  'provider-differs': {
    severity: 'error',
    meaning: 'The provider reads something other than the catalog restores.',
    hint: PROVIDER,
  },
  'newer-than-provider': {
    severity: 'note',
    meaning: 'The fixture restores, but is newer than the provider writes, so it was not opened there.',
    hint: 'Gate it through a provider of its format or a later one.',
  },
  'message-text-kept': {
    severity: 'warning',
    meaning: 'Message text is kept: what the user, the model and the tools wrote is in these fixtures.',
    hint: 'Read them before you commit them.',
  },
  'torn-tail-left-out': {
    severity: 'warning',
    meaning: 'The stored log ends in an unfinished write, which was left out.',
    hint: 'If the session is still running, record it again when it is idle.',
  },
  'possible-child-unreadable': {
    severity: 'warning',
    meaning: 'A log without a readable header was left out, although it might be a child.',
    hint: 'audit tells what is wrong with it.',
  },
  'fixture-exists': {
    severity: 'error',
    meaning: 'Another recording is already there.',
    hint: 'Record into another folder. --force replaces a fixture only if it is of the current generation.',
  },
  'held-back': {
    severity: 'error',
    meaning: 'The fixture was not written, because another role of its scenario failed.',
    hint: 'Mend that role, and run again.',
  },
  'children-disagree': {
    severity: 'warning',
    meaning: 'A parent was migrated as if it had no children, because their logs contradict its own.',
    hint: 'To have them agree, record the whole scenario in one run.',
  },
  pinned: {
    severity: 'note',
    meaning: "The scenario's snapshot.yml pins it to one format.",
    hint: 'Remove sessionFormat from that file to have it refreshed.',
  },
} as const satisfies Record<string, FindingEntry>

type GateCode = keyof typeof GATE_CODES

export function gateFinding(code: GateCode, members?: Partial<Finding>): Finding {
  return tableFinding(GATE_CODES, code, members)
}

/** What makes a fixture malformed before any catalog sees it. */
export function fixtureFault(
  code: GateCode,
  line: number,
  message: string = GATE_CODES[code].meaning,
): DamagedLogError {
  return new DamagedLogError(code, message, { line, hint: GATE_CODES[code].hint })
}
