// Hints for whoever wrote the event. Those of `audit` speak to the owner of a stored file.

import type { Finding } from '../../report/model.ts'

const IN_THE_LOOP = 'Write this event only while its turn and step are open, such as from a tool or a hook of the step.'
const AS_DEFINED = 'Write the event as DSH defines it. The key shows which member to change.'
const EVERY_CALL =
  'Write each tool call in this order: the assistant/message, the same tool/call, then one tool/result.'

const INSTEAD: Readonly<Record<string, string>> = {
  'unknown-event-type':
    "Keep your data in a file or store of your own: DSH's append cannot mark an event ignorable. An importer that writes v3 or later may set ignorable: true on the event.",
  'retired-plugin-source': "At v4, name your plugin in the kind: source: { kind: 'plugin:my-plugin' }.",
  'unknown-source-kind': "Before v3, write source: { kind: 'plugin', plugin: 'my-plugin' }.",
  'unknown-content-kind': 'Put data of your own in a text block.',
  'retired-result-wrapper': "At v4, write a message with role 'tool' and toolCallId, and the result as its content.",
  'retired-header-system': 'Write the prompt as a system/message, and leave it out of the request header.',
  'unexpected-member': 'Leave this member out. Keep your data in a file or store of your own.',
  'empty-optional-member': 'Leave the empty member out.',
  'missing-member': AS_DEFINED,
  'invalid-value': AS_DEFINED,
  'inconsistent-members': AS_DEFINED,
  'outside-turn': IN_THE_LOOP,
  'outside-step': IN_THE_LOOP,
  'tool-call-mismatch': EVERY_CALL,
  'tool-call-unannounced': EVERY_CALL,
  'tool-call-unresolved': EVERY_CALL,
  'tool-result-unstarted': EVERY_CALL,
  'tool-call-repeated': 'Give each tool call an id of its own.',
  'system-head-shadowed': 'Start the replacement after the first system/message.',
  'surface-before-first-step': 'Write step/start before the first message.',
}

const FOR_THE_OWNER = /\b(the file|both files|backup|repair|(message in|not open) this session)\b/i

/** Where no advice is written for the code, what only an owner could do is left out. */
export function authorHint({ code, hint = '' }: Pick<Finding, 'code' | 'hint'>): string {
  const sentences = hint.split(/(?<=\.) /)
  return INSTEAD[code] ?? sentences.filter((sentence) => !FOR_THE_OWNER.test(sentence)).join(' ')
}
