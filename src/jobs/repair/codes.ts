// The codes of the findings that `repair` makes itself.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import { findingsOf } from '../../report/findings.ts'

const BY_HAND = 'To go back by hand, stop DSH, copy the directory, and give the file named *.orig its first name again.'

export const REPAIR_CODES = {
  'repair-would-lose': {
    meaning: 'The corrected log would not hold the whole conversation, so nothing was written.',
    hint: 'Keep the log as it is, and restore it from a backup if you have one.',
  },
  'too-many-corrections': {
    meaning: 'The log needs more than 60,000 corrections, which is the limit. Nothing was written.',
    hint: 'Keep the log as it is. The audit names the fault that repeats.',
  },
  'header-lost': {
    meaning: 'The log starts with its first event. Only its owner knows the cwd that a new header needs.',
    hint: "In a copy, put line 1 of another log of this project first, with the directory's name as id and the first row's time as createdAt. The session's parent and preset are lost.",
  },
  'encoding-unknown': {
    meaning: 'The store has both plain and Zstandard logs, and it is not clear which of them your DSH reads.',
    hint: 'Give --compression zstd, unless you have set compression to "none" in DSH. Then give --compression none.',
  },
  'linked-file': {
    meaning: 'A file that the repair would replace, rename or lock is a symbolic link. Nothing was written.',
    hint: 'With DSH stopped, put the file itself in place of the link.',
  },
  'repair-failed': {
    meaning: 'A repair or an undo was stopped by an error.',
    hint: 'The original bytes are still on disk. Run the command again once the cause is gone, and it finishes the work.',
  },
  'seqs-moved': {
    severity: 'note',
    meaning: "Events have other seqs after the repair. Those that other sessions or a plugin's events cite may be off.",
  },
  'session-went-on': {
    meaning: 'The session has changed since its repair, so an undo would lose what was added. Nothing was undone.',
    hint: 'The original is still in its directory, if you need to read it.',
  },
  'original-missing': {
    meaning: 'A file that an undo would bring back is gone or changed, or its name is taken. Nothing was undone.',
    hint: 'The repaired log may be the only whole copy. Put the file back as it was, and undo again.',
  },
  'record-unusable': {
    meaning: 'The record of a repair cannot be trusted. Nothing was undone.',
    hint: `Restore the record from a backup. ${BY_HAND}`,
  },
} as const satisfies CodeTable

export const repairFinding = findingsOf(REPAIR_CODES)
