// Which findings have a correction, and what each does. It loads none of them, so that asking is cheap.

import type { KeyPath } from '../../../formats/kernel/refusal.ts'

export interface CorrectionFacts {
  /** What is done. It quotes nothing, and is shown in plans and in the docs. */
  action: string
  /** What is lost by it. Never conversation. */
  drops?: string
}

export const CORRECTION_FACTS = {
  raiseDescriptor: { action: 'set the descriptor version from 2 to 3' },
  markIgnorable: { action: "mark the plugin's event as ignorable" },
  carrySource: { action: "carry the message's source past the older formats" },
  carryMember: { action: 'carry the extra member of the message past the older formats' },
  dropMember: { action: 'remove the extra member', drops: 'that member' },
  giveHead: { action: 'start the first step with a system message, an empty one if it has none' },
  moveIntoStep: { action: 'move the event into the next step' },
  queueMessage: { action: 'queue the message for the first step' },
  giveId: { action: 'give the message a new id' },
  addRole: { action: 'give the user/message the role that it lacks' },
  nameSource: { action: 'give the source a kind that names its plugin, or plugin:unknown' },
  relabel: { action: 'give the message the source that its role needs', drops: 'the old source' },
  addStream: { action: 'add an empty stream' },
  renameCalls: { action: 'give the tool call a new id' },
  copyArguments: {
    action: 'copy the arguments that the model sent into the tool/call',
    drops: "the call's own arguments",
  },
  close: { action: 'add the missing ends of the calls, step or turn before this event' },
  recastTombstone: {
    action: 'make the empty replacement an empty user message',
    drops: 'its role, turn, step and source',
  },
  retirePrune: { action: 'mark the pruning as ignorable, so that the full tool result shows again' },
  retireRetry: { action: 'mark the retry as ignorable' },
  retireTitleRequest: { action: 'mark the title request as ignorable' },
  citeHumans: { action: 'let the title cite only what it may', drops: 'the wrong citations' },
  renameCheckpoint: { action: 'give the checkpoint the source kind plugin:compact-checkpoint' },
  clampSplice: { action: 'fit the splice to its queue', drops: 'the position or removal that cannot be' },
  flatten: { action: 'take the blocks out of the nested array' },
  replaceHalves: { action: 'put U+FFFD in the place of half a character', drops: 'that half' },
} as const satisfies Record<string, CorrectionFacts>

export type CorrectionName = keyof typeof CORRECTION_FACTS

/** Which findings of a code are meant: by the type of the event, and by the key path with dots between its keys. */
interface Where {
  type?: RegExp
  at?: RegExp
}

type Remedy = Where & ({ fix: CorrectionName } | { ask: string })

const MESSAGE = String.raw`^data(\.message|\.(inserted|messages)\.\d+)?`
const inMessage = (rest: string): RegExp => new RegExp(MESSAGE + rest)

const HAS_MESSAGES = /\/message$|^tool\/result$|^agent\/inbox\/spliced$|^session\/title-llm-request$/
const LABELLED = /^(system|assistant)\/message$/
const UNLABELLED = /^(user|steering|developer)\/message$|^agent\/inbox\/spliced$|^session\/title-llm-request$/
const FROM_USER = /^(user|steering)\/message$/
const USER_ROLE: Where = { type: /^user\/message$/, at: /^data\.role$/ }
const TITLE_REQUEST = /^session\/title-llm-request$/

const carrySource: Remedy = { fix: 'carrySource', type: /^(?!tool\/result$)/, at: inMessage(String.raw`\.source\b`) }
const citeHumans: Remedy = { fix: 'citeHumans', type: /^session\/title$/, at: /^data\.messageSeqs/ }
const retireTitleRequest: Remedy = { fix: 'retireTitleRequest', type: TITLE_REQUEST }
const flatten: Remedy = { fix: 'flatten', at: /\.content\.\d+\.0$/ }

const HEADLESS: Remedy[] = [{ fix: 'giveHead' }, { fix: 'queueMessage' }]

const ASK_TEXT_BLOCK =
  'Try another model adapter first. The block could be replaced by a text block that holds its JSON, but that changes what the model is told.'

/** For a member that is absent, or has a wrong value. */
const MALFORMED: Remedy[] = [
  { fix: 'giveId', type: HAS_MESSAGES, at: inMessage(String.raw`\.id$`) },
  { fix: 'nameSource', type: UNLABELLED, at: inMessage(String.raw`\.source(\.kind)?$`) },
  { fix: 'relabel', type: LABELLED, at: /^data\.message\.source(\.kind)?$/ },
  carrySource,
  { fix: 'recastTombstone', type: LABELLED, at: /^data\.(turn|step)$/ },
  { fix: 'addStream', type: /^assistant\/message$/, at: /^data\.stream$/ },
  { fix: 'renameCalls', type: /^assistant\/message$/, at: /^data\.message\.content\.\d+\.id$/ },
  { fix: 'renameCalls', type: /^tool\/result$/, at: /^data\.message\.source\.callId$/ },
  { fix: 'flatten', type: HAS_MESSAGES, at: /\.content\.\d+(\.type)?$/ },
  { fix: 'clampSplice', type: /^agent\/inbox\/spliced$/, at: /^data\.(start|removedCount)$/ },
  { ...retireTitleRequest, at: /^data\.(?!messages\.\d+\.(id|source))/ },
  citeHumans,
]

/** By finding code. Each correction that fits a finding is tried, and changes the event only if it is of its case. */
export const REMEDIES: Readonly<Record<string, readonly Remedy[]>> = {
  'descriptor-version': [{ fix: 'raiseDescriptor' }],
  'unknown-event-type': [{ fix: 'markIgnorable' }],
  'unknown-source-kind': [carrySource],
  'unknown-content-kind': [{ ask: ASK_TEXT_BLOCK }],
  'unexpected-member': [
    { fix: 'carryMember', type: HAS_MESSAGES, at: /^data\./ },
    { fix: 'dropMember', at: /^data\./ },
    { fix: 'recastTombstone', type: LABELLED, at: /^sourceEventSeqs$/ },
  ],
  'missing-member': [...MALFORMED, { fix: 'addRole', ...USER_ROLE }],
  'invalid-value': [
    ...MALFORMED,
    { ask: 'The role could be set to "user", but that changes who is said to speak.', ...USER_ROLE },
  ],
  'inconsistent-members': [carrySource],
  'retired-plugin-source': [
    { fix: 'nameSource', type: /^(?!tool\/result$|assistant\/)/ },
    { fix: 'relabel', type: /^assistant\/message$/ },
  ],
  'reference-not-earlier': [citeHumans, retireTitleRequest],
  'dangling-reference': [citeHumans, retireTitleRequest],
  'surface-before-first-step': [
    { fix: 'moveIntoStep', type: FROM_USER },
    { fix: 'queueMessage', type: FROM_USER },
  ],
  'chunks-not-cited': [{ fix: 'recastTombstone' }],
  'turn-not-closed': [{ fix: 'close' }],

  'turns-overlap': [{ fix: 'close' }],
  'step-not-closed': [{ fix: 'close' }],
  'tool-call-unresolved': [{ fix: 'close' }],
  'outside-turn': [{ fix: 'retirePrune', type: /^tool\/result$/ }],
  'outside-step': [
    { fix: 'recastTombstone', type: LABELLED },
    { fix: 'moveIntoStep', type: /^system\/message$/ },
  ],
  'system-head-missing': HEADLESS,
  'tool-call-repeated': [{ fix: 'renameCalls', type: /^assistant\/message$/ }],
  'tool-call-mismatch': [{ fix: 'copyArguments', at: /^data\.arguments$/ }],
  'retry-out-of-order': [{ fix: 'retireRetry' }],
  'retry-id-mismatch': [{ fix: 'retireRetry' }],
  'title-request-invalid': [retireTitleRequest],
  'title-citation-invalid': [citeHumans, retireTitleRequest],
  'compaction-not-open': [{ fix: 'renameCheckpoint', type: /^user\/message$/ }],

  'message-before-head': HEADLESS,
  'message-id-repeated': [{ fix: 'giveId' }],
  'inbox-id-repeated': [{ fix: 'giveId' }],
  'queued-message-invalid': [{ fix: 'giveId' }],
  'inbox-splice-invalid': [{ fix: 'clampSplice', at: /^data\.(start|removedCount)$/ }],
  'content-not-sendable': [flatten, { ask: ASK_TEXT_BLOCK, at: /\.content\.\d+$/ }],
  'instruction-not-sendable': [flatten],
  'lone-surrogate': [{ fix: 'replaceHalves' }],
  'visible-result-without-call': [
    {
      ask: 'The replacement could be widened over the tool result, but the model then no longer sees that result.',
      at: /^surfaceOp$/,
    },
  ],
  'descriptor-inherited': [
    { ask: "The descriptor could be copied to just after the inherited part, but only if it is not the parent's own." },
  ],
}

interface Found {
  code: string
  eventType?: string
  keyPath?: KeyPath
}

function remediesFor({ code, eventType = '', keyPath = [] }: Found): Remedy[] {
  const remedies = Object.hasOwn(REMEDIES, code) ? REMEDIES[code]! : []
  return remedies.filter(({ type, at }) => (type?.test(eventType) ?? true) && (at?.test(keyPath.join('.')) ?? true))
}

export function correctionsFor(found: Found): CorrectionName[] {
  return remediesFor(found).flatMap((remedy) => ('fix' in remedy ? remedy.fix : []))
}

/** For the hint of a finding whose correction only the owner may choose. */
export function decisionFor(found: Found): string | undefined {
  const remedy = remediesFor(found).find((each) => 'ask' in each)
  return remedy && `${remedy.ask} So \`repair\` leaves that to you: see "Deciding yourself" in docs/repair.md.`
}

/** `automatic` says that a correction will be tried. Only `repair` can tell whether the whole session then passes. */
export function remedyFor(found: Found): 'automatic' | 'ask' | undefined {
  return correctionsFor(found).length > 0 ? 'automatic' : decisionFor(found) ? 'ask' : undefined
}
