// The codes of what `gate`, `record` and `refresh` find, apart from a catalog's refusals and faults in the bytes.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import { DamagedLogError } from '../../logs/bytes/errors.ts'
import { findingsOf } from '../../report/findings.ts'

export const ONE_OBJECT_A_LINE =
  'A fixture is UTF-8 with one JSON object on each line, ended by LF or CRLF: no comments, commas or brackets around them.'
const ENVELOPES = 'A fixture is either projected or complete: write seq and time on every row, or on none.'
const RENAME = 'Rename the file after the version in its header.'
const RESTORE = 'Restore it from git. A newer generation goes beside the older ones: refresh adds it.'
const ACCEPT = 'If this is intended, accept it with --update-snapshots.'
const PROVIDER = 'The fixture is sound, so look at how the provider is assembled: its catalog, edges and encodings.'

export const GATE_CODES = {
  'empty-fixture': {
    meaning: 'The file is empty: it has no session header.',
    hint: 'Restore it from git, or remove it.',
  },
  'line-not-object': { meaning: 'A line is JSON, but not an object.', hint: ONE_OBJECT_A_LINE },
  'header-without-version': {
    meaning: 'The header does not declare a format version.',
    hint: "Add it. If the file is not a session of any format, list it in the config's gate.unversioned.",
  },
  'half-envelope': {
    meaning: 'A row has its sequence number without its time, or the reverse.',
    hint: ENVELOPES,
  },
  'mixed-envelopes': { meaning: 'Some rows have envelopes and others omit them.', hint: ENVELOPES },
  'torn-fixture': {
    meaning: 'The file ends inside a Zstandard frame.',
    hint: 'A provider recovers from a torn tail, but a fixture must be whole. To judge a live store, use audit.',
  },
  'skipped-byte-order-mark': {
    severity: 'warning',
    meaning: "The file starts with a byte-order mark, which DSH's own readers refuse.",
    hint: 'Save it as UTF-8 without one.',
  },
  'restore-crashed': {
    meaning: 'The catalog gave neither a result nor a refusal.',
    hint: 'The fault is in the catalog, and the fixture may be sound.',
  },
  'name-disagrees-with-header': {
    meaning: 'The file name claims another generation than the header.',
    hint: RENAME,
  },
  'misspelt-generation': {
    meaning: 'The file name spells a generation as DSH does not.',
    hint: RENAME,
  },
  'irregular-name': {
    severity: 'warning',
    meaning: 'The file name is not of the form session[.<role>][.v<version>].jsonl.',
    hint: RENAME,
  },
  'catalog-alters-log': {
    meaning:
      'The catalog restores the fixture, but loses, invents or moves events, or changes its id, inherited cut or message text.',
    hint: 'The fault is in the catalog or one of its edges. Compare its events with those of --catalog reference, using --snapshots.',
  },
  'catalog-checks-nothing': {
    meaning: 'The catalog restores a fixture that the reference refuses, and also takes rows that no format allows.',
    hint: 'Make the catalog decode and validate what it restores. Until then, its verdict says nothing.',
  },
  'reference-disagrees': {
    severity: 'warning',
    meaning: "The catalog restores a fixture that the reference refuses. A note where a fork's own events explain it.",
    hint: 'Your catalog decides. If it is not meant to take more than DSH does, it has lost a check.',
  },
  'scenario-empty': {
    meaning: "The config's gate.scenarios names this, but it is no folder in which discovery finds a fixture.",
    hint: "It takes regular files named session*.jsonl in the config's gate.paths, and enters no link, lib or dist. If this is no scenario, list it in gate.exclude.",
  },
  'log-left-out': {
    severity: 'warning',
    meaning: 'A file starts with a session header, but discovery does not take it, so it was not judged.',
    hint: "To have it judged, name it in the config's gate.paths. Otherwise list it in gate.exclude.",
  },
  unversioned: {
    severity: 'note',
    meaning: 'The config lists the file as unversioned, so it is not restored.',
    hint: 'Remove the entry to have it restored.',
  },
  'unversioned-has-version': {
    meaning: "The config's gate.unversioned lists the file, but its header declares a version.",
    hint: 'Remove the entry, so that it is restored.',
  },
  'unversioned-names-nothing': {
    meaning: "The config's gate.unversioned has an entry that matches no file.",
    hint: 'Remove the entry.',
  },
  'missing-parent': {
    meaning: 'The scenario has children but no parent.',
    hint: "Add the parent, or take the folder out of the config's gate.scenarios.",
  },
  'role-gap': {
    meaning: 'The scenario lacks the child before this one.',
    hint: 'Number the children from 1, with none left out.',
  },
  'generation-changed': {
    meaning: 'An older generation differs from the one at the git ref.',
    hint: RESTORE,
  },
  'generation-removed': { meaning: 'A generation that the git ref has is gone.', hint: RESTORE },
  'submodule-unread': {
    meaning: 'A submodule has changed since the git ref, and the commit that it had then cannot be read.',
    hint: 'Check it out with its history: git submodule update --init. If it never held fixtures, list it in gate.exclude.',
  },
  'current-generation-changed': {
    severity: 'warning',
    meaning: 'A fixture of the current generation differs from the one at the git ref.',
    hint: 'This is expected if the scenario was recorded again. If it was not, or the fixture now fails, take the file back with git checkout <ref> -- <file>.',
  },
  'snapshot-missing': { meaning: 'The fixture has no snapshot yet.', hint: ACCEPT },
  'snapshot-differs': { meaning: 'The restored events differ from their snapshot.', hint: ACCEPT },
  'snapshot-orphaned': {
    meaning: 'The fixture that this snapshot was made from is gone.',
    hint: 'Bring the fixture back, or delete its snapshot.',
  },
  'snapshot-unusable': {
    meaning: 'A snapshot cannot be read or written.',
    hint: 'Check its permissions and the free space, then restore it or write it again with --update-snapshots.',
  },
  'snapshot-written': {
    severity: 'note',
    meaning: 'The snapshot was written.',
    hint: 'Review the change, and commit it.',
  },
  'provider-omits': {
    meaning: 'The catalog restores the fixture, but the provider does not list it.',
    hint: PROVIDER,
  },
  'provider-fails': {
    meaning: 'The catalog restores the fixture, but the provider failed on it.',
    hint: PROVIDER,
  },
  'provider-differs': {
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
    meaning: 'Another recording is already there.',
    hint: 'Record into another folder. --force replaces a fixture only if it is of the current generation.',
  },
  'held-back': {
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
    meaning: "The scenario's snapshot.yml, or the config's gate.pinned, keeps it at its format.",
    hint: 'Remove sessionFormat from that file, or the scenario from that list, to have it refreshed.',
  },
  'refresh-due': {
    meaning: 'A role of a scenario has no fixture of the current format.',
    hint: "Run refresh. To keep the scenario at its format, list it in the config's gate.pinned.",
  },
  'refreshed-stale': {
    meaning: 'A generation that refresh wrote is not what the catalog now makes of its source.',
    hint: 'If an edge was mended, run refresh --rewrite --against <the last release>. Otherwise an edge has changed by mistake.',
  },
  'refreshed-released': {
    meaning: 'The generation was not written again, because the git ref has it.',
    hint: 'If that ref is no release, name the last one with --against. Otherwise record the scenario again, or accept refreshed-stale in the baseline.',
  },
} as const satisfies CodeTable

type GateCode = keyof typeof GATE_CODES

export const gateFinding = findingsOf(GATE_CODES)

/** What makes a fixture malformed before any catalog sees it. */
export function fixtureFault(
  code: GateCode,
  line: number,
  message: string = GATE_CODES[code].meaning,
): DamagedLogError {
  return new DamagedLogError({ code, hint: GATE_CODES[code].hint }, message, { line })
}
