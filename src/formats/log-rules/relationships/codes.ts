// Refusals of the rules that relate events to each other.

import { MEND_A_COPY } from '../../codes.ts'
import { type CodeFacts, type CodeTable, faultsOf } from '../../kernel/codes.ts'

function relational(meaning: string, cause?: string): CodeFacts {
  // With no other cause in sight, events may be missing.
  return { meaning, hint: `${cause ?? EDITED} ${MEND_A_COPY}`, relational: true, ...(cause && { intact: true }) }
}

const MISSING_BOUNDARY = 'A boundary event is missing or repeated, as after a crash, two writers or an edit.'
const WRITTEN_OUT_OF_TURN = 'A plugin or an importer probably wrote this event outside the agent loop.'
const EDITED = 'Events were probably removed, reordered or renumbered after they were written.'

export const RELATIONSHIP_CODES = {
  'turn-out-of-order': relational('Turns are not numbered 1, 2, 3 and so on.', MISSING_BOUNDARY),
  'turns-overlap': relational('A turn starts before the previous one has ended.', MISSING_BOUNDARY),
  'step-out-of-order': relational('The steps of a turn are not numbered 1, 2, 3 and so on.', MISSING_BOUNDARY),
  'step-not-closed': relational('A step starts, or a turn ends, while a step is open.', MISSING_BOUNDARY),
  'outside-turn': relational('An event that belongs to a turn lies between turns.', WRITTEN_OUT_OF_TURN),
  'outside-step': relational('An event that belongs to a step lies between steps.', WRITTEN_OUT_OF_TURN),
  'wrong-turn': relational('An event names another turn than the open one.'),
  'wrong-step': relational('An event names another step than the open one.'),

  'tool-call-repeated': relational(
    'A tool call id is announced again, or started again, before its result.',
    'A model provider that reuses call ids can cause this.',
  ),
  'tool-call-unannounced': relational('A call or result has no tool-call block in an assistant message.'),
  'tool-call-mismatch': relational(
    'A tool/call differs in name or arguments from the block that announced it.',
    'Something rewrote the call between the reply of the model and its execution.',
  ),
  'tool-call-unresolved': relational(
    'A step ends while one of its tool calls has no result.',
    'The writer ended the step without recording a result.',
  ),
  'tool-result-unstarted': relational(
    "A call that never started has a result other than DSH's own repair.",
    'The tool/call is missing, or the repair was reworded or moved.',
  ),

  'dispatch-outside-root': relational('A nested tool dispatch names a parent of another root call.'),
  'dispatch-repeated': relational('Two nested tool dispatches start under one subCallId.'),
  'dispatch-unstarted': relational('A nested tool dispatch settles without an open start.'),
  'dispatch-mismatch': relational('A nested tool dispatch settles with other values than it started with.'),

  'retry-wrong-provider': relational('A retry names another provider than the latest request header.'),
  'retry-out-of-order': relational('The retries of one policy in one step do not count 1, 2, 3.'),
  'retry-id-mismatch': relational('A series of retries changes its retryId, or takes that of another.'),
  'retry-unscheduled': relational('A retry starts that was not scheduled for that step, or starts twice.'),

  'title-citation-invalid': relational(
    'A title cites something other than messages from the user, or cites none when it must.',
    'A plugin or an importer probably wrote this title.',
  ),
  'title-request-invalid': relational(
    'A title request is not one text message from the title generator.',
    'A plugin with its own title generator probably wrote this.',
  ),

  'command-repeated': relational('Two commands run under one commandId.'),
  'command-not-run': relational('A command is done that never ran.'),
  'command-source-invalid': relational('A command result cites an event that it may not.'),

  'compaction-not-closed': relational(
    'A turn boundary or a second compaction comes while a compaction is open.',
    'The compaction was interrupted, and its end was never written.',
  ),
  'compaction-not-open': relational('A summary, checkpoint or end belongs to no open compaction.', WRITTEN_OUT_OF_TURN),
  'compaction-wrong-turn': relational('A compaction names, or runs into, another turn than its own.'),
  'compaction-summary-count': relational('A compaction has two summaries, or succeeds without one.'),

  'surface-span-missing': relational('A replacement names a span that is not among the visible messages.'),
  'surface-sources-incomplete': relational('A replacement does not cite every message that it hides.'),
  'shadowed-span-mismatch': relational('A summary or prune lists other messages than its range holds.'),
  'system-head-missing': relational(
    'A system message comes in a log whose first message was not one.',
    WRITTEN_OUT_OF_TURN,
  ),
  'system-head-shadowed': relational(
    'The first system message is hidden by something other than its own replacement.',
    'A compaction plugin probably took the system prompt into its range.',
  ),

  'tool-addition-undefined': relational(
    'A developer message adds a tool that the request header it cites does not define exactly once.',
  ),
} as const satisfies CodeTable

export const relationshipFault = faultsOf(RELATIONSHIP_CODES)
