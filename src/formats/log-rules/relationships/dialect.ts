// How the relationship rules differ between formats. Each is written as its differences from the one before.

import { isObject } from '../../kernel/json.ts'
import { forkResultSeq, repairSeq } from '../../repair-ids.ts'
import { member, soleItem } from '../../unchecked.ts'
import { CHECKED, type Strictness, UNCHECKED } from './strictness.ts'

export interface Dialect {
  strictness: Strictness
  surfaceTypes: ReadonlySet<string>
  /** Types that must name the open step, besides those that do in every format. */
  stepTypes: ReadonlySet<string>
  /** The members of a replacing `surfaceOp`. */
  spanKeys: readonly [start: string, end: string]
  dispatchTypes: readonly [start: string, settle: string]
  /** Whether these rules guard the first system message. At v3 an earlier pass does. */
  guardsSystemHead: boolean
  /** Whether a title request must cite a message, and no title may cite one twice. */
  exactCitations: boolean
  isFrom: Record<'compaction' | 'titleGenerator', (source: unknown) => boolean>
  /** Types whose message is a compaction's checkpoint when it comes from one and replaces others. */
  checkpointTypes: ReadonlySet<string>
  isCitableContent: (content: unknown) => boolean
  isToolError: (error: unknown) => boolean
  /** Whether the message of a result is the one that DSH writes for a call that never started. */
  isRepair: (message: unknown, callId: string, seq: number) => boolean
}

const fromPlugin = (name: string) => (source: unknown) =>
  member(source, 'kind') === 'plugin' && member(source, 'plugin') === name
const fromKind = (kind: string) => (source: unknown) => member(source, 'kind') === kind

/** Stored in logs, and compared exactly. */
export const REPAIR_TEXT =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'

/** Whether a result has the content that DSH gives to a call that a crash kept from starting. */
function hasRepairContent(result: unknown): boolean {
  const block = soleItem(member(result, 'content'))
  return member(result, 'isError') === true && member(block, 'type') === 'text' && member(block, 'text') === REPAIR_TEXT
}

const idOf = (message: unknown): unknown => member(message, 'id')
const wrapsRepair = (message: unknown): boolean => hasRepairContent(member(member(message, 'content'), 0))

export const V2_RELATIONSHIPS: Dialect = {
  strictness: UNCHECKED,
  surfaceTypes: new Set(['user/message', 'assistant/message', 'tool/result']),
  stepTypes: new Set(['assistant/attempt', 'assistant/chunk']),
  spanKeys: ['start', 'end'],
  dispatchTypes: ['tool/code-dispatch-start', 'tool/code-dispatch'],
  guardsSystemHead: false,
  exactCitations: false,
  isFrom: { compaction: fromPlugin('compact'), titleGenerator: fromPlugin('dsh-session-title-llm') },
  checkpointTypes: new Set(['user/message']),
  isCitableContent: (content) => Array.isArray(content) && !content.includes(null),
  isToolError: (error) => error === undefined || isObject(error),
  isRepair: (message, callId, seq) => repairSeq(idOf(message), callId) === seq && wrapsRepair(message),
}

export const V3_RELATIONSHIPS: Dialect = {
  ...V2_RELATIONSHIPS,
  surfaceTypes: new Set([...V2_RELATIONSHIPS.surfaceTypes, 'system/message']),
  spanKeys: ['startSeq', 'endSeq'],
  dispatchTypes: ['tool/ptc-dispatch-start', 'tool/ptc-dispatch'],
  checkpointTypes: new Set(['user/message', 'system/message']),
  isRepair: (message, callId) => repairSeq(idOf(message), callId) !== undefined && wrapsRepair(message),
}

export const V4_RELATIONSHIPS: Dialect = {
  ...V3_RELATIONSHIPS,
  strictness: CHECKED,
  surfaceTypes: new Set([...V3_RELATIONSHIPS.surfaceTypes, 'developer/message']),
  stepTypes: new Set(['assistant/attempt', 'system/message', 'developer/message']),
  guardsSystemHead: true,
  exactCitations: true,
  isFrom: { compaction: fromKind('compact-checkpoint'), titleGenerator: fromKind('dsh-session-title-llm') },
  checkpointTypes: V2_RELATIONSHIPS.checkpointTypes,
  isCitableContent: () => true,
  isToolError: () => true,
  isRepair: (message, callId) =>
    forkResultSeq(idOf(message), callId) !== undefined ||
    (repairSeq(idOf(message), callId) !== undefined && hasRepairContent(message)),
}
