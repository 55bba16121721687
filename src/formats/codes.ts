// The refusal codes of the released codecs and edges.
// Whole-log rules have tables of their own, and share some of these.

import { type CodeTable, faultsOf } from './kernel/codes.ts'

export const MEND_A_COPY = 'Keep the file as it is. For a stored session, repair shows what it can correct.'
const DAMAGED = 'Keep a copy of the file, and restore it from a backup if you have one.'
const FROM_WRITER = 'The event is not as DSH defines it. Keep the file, and report it to whatever wrote the event.'
const NO_MIGRATION = 'Keep the file. Without a repair, only the DSH release that wrote it opens it.'

/** Headers and rows, as stored. */
const FRAMING_CODES = {
  'cwd-not-absolute': {
    meaning: "The header's `cwd` is not an absolute path on the system that reads it.",
    hint: 'If the log was written on Windows, open it on Windows. `audit` judges such a log on any system.',
    intact: true,
  },
  'invalid-row': {
    meaning: 'A row is not an event: it is no object, or its envelope has a wrong, missing or extra member.',
    hint: DAMAGED,
    echo: { row: 'unreadable' },
  },
  'invalid-packed-row': {
    meaning: 'A packed row of stream chunks has a wrong, missing or extra member.',
    hint: DAMAGED,
    echo: { row: 'unreadable' },
  },
  'invalid-seq-list': {
    meaning: 'A stored `sourceEventSeqs` is not a list of earlier seqs and increasing ranges.',
    hint: DAMAGED,
    echo: { row: 'unreadable' },
  },
  'seq-gap': {
    meaning: 'A row does not have the next seq, so events are missing or misnumbered.',
    hint: DAMAGED,
    echo: { row: 'misnumbered' },
  },
  'seq-rewind': {
    meaning: 'A row has a seq that an earlier row has used.',
    hint: 'Two processes probably wrote this session at once. Only if the overlap holds no message can repair remove it. Do not renumber: that breaks the references between events.',
    echo: { row: 'misnumbered' },
  },
  'cut-beyond-log': {
    meaning: 'A fork claims more inherited events than its log holds.',
    hint: 'The log ends early, and the parent session may still hold the rest. Keep both files.',
    relational: true,
  },
  'missing-seed-marker': {
    meaning: 'A seeded log has no `session/end-seed` event marked as inherited.',
    hint: 'The log ends before the inherited part does, and the parent session may still hold the rest. Keep both files.',
    relational: true,
    echo: { doubtsCut: true },
  },
  'unexpected-seed-marker': {
    meaning: 'A log that is not seeded has a `session/end-seed` event marked as inherited.',
    hint: 'The header may come from another session. Keep the file, and compare it with a backup.',
    intact: true,
  },
} as const satisfies CodeTable

/** One event on its own. */
const EVENT_CODES = {
  'unknown-event-type': {
    meaning: 'An event has a type that its format does not define.',
    hint: 'A plugin or a later DSH release wrote the event. Keep the file. From v3 on, DSH passes over such an event if it is marked `ignorable`. In an older log, that mark does not help.',
    intact: true,
    unsupported: true,
    echo: { row: 'unknown' },
  },
  'retired-event-type': {
    meaning: 'An event has a type that was withdrawn and has no translation.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
  },
  'retired-member': {
    meaning: 'An event has a member or value that was withdrawn and has no translation.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
  },
  'unexpected-member': {
    meaning: 'An object has a member that its format does not allow.',
    hint: 'A plugin or another build added the member. For a stored session, repair shows what it would drop.',
    intact: true,
    echo: { isHarmless: true },
  },
  'missing-member': { meaning: 'An object lacks a member that its format requires.', hint: FROM_WRITER, intact: true },
  'invalid-value': {
    meaning: 'A member has a type or value that its format does not allow.',
    hint: FROM_WRITER,
    intact: true,
  },
  'inconsistent-members': { meaning: 'Members of one event contradict each other.', hint: FROM_WRITER, intact: true },
  'reference-not-earlier': {
    meaning: 'An event refers to itself or to a later event.',
    hint: 'Rows may have been removed or renumbered. Keep the file, and compare it with a backup.',
    relational: true,
  },
  'descriptor-version': {
    meaning: 'A `subagent/descriptor` has a version that the migration does not accept.',
    hint: 'DSH 0.1.1 wrote version 2, and DSH 0.2.2-rc.1 and later accept versions 1 and 2 again: keep the file, and check it with `--target 0.2.2-rc.1`.',
    intact: true,
    unsupported: true,
  },
  'unknown-source-kind': {
    meaning: 'A message has a source kind that the migration to v3 does not know.',
    hint: 'A plugin used a kind of its own. Keep the file. Logs written as v3 or later may use any kind.',
    intact: true,
    unsupported: true,
  },
  'unknown-content-kind': {
    meaning: 'A content block has a type that the migration to v3 does not know.',
    hint: 'A plugin used a block type of its own. Keep the file. Logs written as v3 or later may use any type.',
    intact: true,
    unsupported: true,
  },
  'empty-optional-member': {
    meaning: 'A request header has an empty `tools` or `adapterDefaults`, which must be left out instead.',
    hint: 'Keep the file; a copy without the empty member means the same.',
    intact: true,
  },
  'error-on-successful-result': {
    meaning: 'A tool result has `error`, but is not marked with `isError`.',
    hint: FROM_WRITER,
    intact: true,
  },
  'invalid-repair-id': {
    meaning: 'The result of a tool call that never started lacks the message id that DSH gives it.',
    hint: FROM_WRITER,
    intact: true,
  },
} as const satisfies CodeTable

/** What an edge finds between events. */
const BETWEEN_EVENTS_CODES = {
  'delivery-wrong-session': {
    meaning: 'A delivery marker that was not inherited names another session.',
    hint: 'The log was copied or given a new id. Keep the file, and open it under its first id.',
    intact: true,
    relational: true,
  },
  'delivery-claims-target': {
    meaning: 'A delivery marker claims the format that the log is being migrated to.',
    hint: FROM_WRITER,
    intact: true,
    unsupported: true,
  },
  'replacement-without-identity': {
    meaning: 'An early tool result replaces an event that has no message id to take over.',
    hint: NO_MIGRATION,
    intact: true,
    relational: true,
  },
  'turn-not-closed': {
    meaning: 'A turn starts while the one before is open, and nothing shows that it was interrupted.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
    relational: true,
  },
  'chunks-not-cited': {
    meaning: 'An assistant message does not cite exactly the stream chunks of the attempt before it.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
    relational: true,
  },
  'dangling-reference': {
    meaning: 'An event refers to a stream chunk, which v2 folds away, or to an event that does not come before it.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
    relational: true,
  },
  'cut-splits-attempt': {
    meaning: "A fork's inherited part ends in the middle of one model attempt.",
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
    relational: true,
  },
  'surface-before-first-step': {
    meaning: 'A message comes before the first step, so v3 has no place for the system prompt ahead of it.',
    hint: `${NO_MIGRATION} An importer must write step/start before its first message.`,
    intact: true,
    unsupported: true,
    relational: true,
  },
  'prompt-outside-step': {
    meaning: 'A request header changes the system prompt while no step is open.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
    relational: true,
    echo: { follows: ['surface-before-first-step'] },
  },
  'system-id-collision': {
    meaning: 'A message has the id that the migration to v3 derives for a system message.',
    hint: NO_MIGRATION,
    intact: true,
    unsupported: true,
  },
} as const satisfies CodeTable

export const FORMAT_CODES = { ...FRAMING_CODES, ...EVENT_CODES, ...BETWEEN_EVENTS_CODES }

export type FormatCode = keyof typeof FORMAT_CODES

export const formatFault = faultsOf(FORMAT_CODES)
