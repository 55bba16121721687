// Refusals of the rules that relate events to each other.

import { MEND_A_COPY } from '../../codes.ts'
import { type CodeFacts, type CodeTable, type EchoFacts, faultsOf } from '../../kernel/codes.ts'

/** An order of events that no known writer gives, so that some may be missing. */
function edited(meaning: string, echo?: EchoFacts): CodeFacts {
  const cause = 'Events were probably removed, reordered or renumbered after they were written.'
  return { meaning, hint: `${cause} ${MEND_A_COPY}`, relational: true, ...(echo && { echo }) }
}

/** An order of events that a writer is known to give. */
function written(meaning: string, cause: string, echo?: EchoFacts): CodeFacts {
  return { ...edited(meaning, echo), hint: `${cause} ${MEND_A_COPY}`, intact: true }
}

const MISSING_BOUNDARY =
  'The start or end of a turn or step was left out or written twice, as after a crash or with two writers.'
const WRITTEN_OUT_OF_TURN = 'A plugin or an importer probably wrote this event outside the agent loop.'

const WITHIN_STEP: EchoFacts = { withinStep: true }
const AFTER_WRONG_SPAN: EchoFacts = { follows: ['shadowed-span-mismatch'] }

export const RELATIONSHIP_CODES = {
  'turn-out-of-order': written('Turns are not numbered 1, 2, 3 and so on.', MISSING_BOUNDARY),
  'turns-overlap': written('A turn starts before the previous one has ended.', MISSING_BOUNDARY),
  'step-out-of-order': written('The steps of a turn are not numbered 1, 2, 3 and so on.', MISSING_BOUNDARY),
  'step-not-closed': written('A step starts, or a turn ends, while a step is open.', MISSING_BOUNDARY),
  'outside-turn': written('An event that belongs to a turn lies between turns.', WRITTEN_OUT_OF_TURN),
  'outside-step': written('An event that belongs to a step lies between steps.', WRITTEN_OUT_OF_TURN, {
    follows: ['surface-before-first-step', 'prompt-outside-step'],
  }),
  'wrong-turn': edited('An event names another turn than the open one.'),
  'wrong-step': edited('An event names another step than the open one.'),

  'tool-call-repeated': written(
    'A tool call id is announced again, or started again, before its result.',
    'A model provider that reuses call ids can cause this.',
    WITHIN_STEP,
  ),
  'tool-call-unannounced': edited('A call or result has no tool-call block in an assistant message.', WITHIN_STEP),
  'tool-call-mismatch': written(
    'A tool/call differs in name or arguments from the block that announced it.',
    'Something rewrote the call between the reply of the model and its execution.',
    WITHIN_STEP,
  ),
  'tool-call-unresolved': written(
    'A step ends while one of its tool calls has no result.',
    'The writer ended the step without recording a result.',
    WITHIN_STEP,
  ),
  'tool-result-unstarted': written(
    "A call that never started has a result other than DSH's own repair.",
    'The writer did not record the tool/call, or wrote the repair in other words.',
    WITHIN_STEP,
  ),

  'dispatch-outside-root': edited('A nested tool dispatch names a parent of another root call.'),
  'dispatch-repeated': edited('Two nested tool dispatches start under one subCallId.'),
  'dispatch-unstarted': edited('A nested tool dispatch settles without an open start.'),
  'dispatch-mismatch': edited('A nested tool dispatch settles with other values than it started with.'),

  'retry-wrong-provider': edited('A retry names another provider than the latest request header.'),
  'retry-out-of-order': edited('The retries of one policy in one step do not count 1, 2, 3.', WITHIN_STEP),
  'retry-id-mismatch': edited('A series of retries changes its retryId, or takes that of another.', WITHIN_STEP),
  'retry-unscheduled': edited('A retry starts that was not scheduled for that step, or starts twice.', WITHIN_STEP),

  'title-citation-invalid': written(
    'A title cites something other than messages from the user, or cites none when it must.',
    'A plugin or an importer probably wrote this title.',
  ),
  'title-request-invalid': written(
    'A title request is not one text message from the title generator.',
    'A plugin with its own title generator probably wrote this.',
  ),

  'command-repeated': edited('Two commands run under one commandId.'),
  'command-not-run': edited('A command is done that never ran.'),
  'command-source-invalid': edited('A command result cites an event that it may not.'),

  'compaction-not-closed': written(
    'A turn boundary or a second compaction comes while a compaction is open.',
    'The compaction was interrupted, and its end was never written.',
  ),
  'compaction-not-open': written('A summary, checkpoint or end belongs to no open compaction.', WRITTEN_OUT_OF_TURN),
  'compaction-wrong-turn': edited('A compaction names, or runs into, another turn than its own.'),
  'compaction-summary-count': edited('A compaction has two summaries, or succeeds without one.'),

  'surface-span-missing': edited(
    'A replacement names a span that is not among the visible messages.',
    AFTER_WRONG_SPAN,
  ),
  'surface-sources-incomplete': edited('A replacement does not cite every message that it hides.', AFTER_WRONG_SPAN),
  'shadowed-span-mismatch': edited('A summary or prune lists other messages than its range holds.'),
  'system-head-missing': written(
    'A system message comes in a log whose first message was not one.',
    WRITTEN_OUT_OF_TURN,
  ),
  'system-head-shadowed': written(
    'The first system message is hidden by something other than its own replacement.',
    'A compaction plugin probably took the system prompt into its range.',
  ),

  'tool-addition-undefined': edited(
    'A developer message adds a tool that the request header it cites does not define exactly once.',
  ),
} as const satisfies CodeTable

export const relationshipFault = faultsOf(RELATIONSHIP_CODES)
