// One message as DSH's DeepSeek adapter reads it. Only what the rules of a request need is kept, and never the text.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { KeyPath } from '../kernel/refusal.ts'
import { describeKind, describeValue, formatKeyPath } from '../kernel/wording.ts'
import { isText, member } from '../unchecked.ts'
import type { GoingOnCode } from './codes.ts'
import type { Blame, Problem } from './obstacles.ts'

/** The adapter sends a tool result as the user's. */
export type Speaker = 'system' | 'developer' | 'user' | 'assistant'

const SENDABLE: Record<Speaker, ReadonlySet<unknown>> = {
  system: new Set(['text', 'file']),
  developer: new Set(['text', 'file', 'tool-addition', 'tool-removal']),
  user: new Set(['text', 'file', 'image']),
  assistant: new Set(['text', 'file', 'reasoning', 'tool-call']),
}

const ESCAPED_SURROGATE = /\\ud[89a-f]/i

export class SentMessage {
  readonly speaker: Speaker
  readonly blame: Blame
  /** Whether it took the place of others, and so changed who speaks when. */
  isReplacement = false
  /** The replacement that hid more calls than results here, or fewer: this one, or one that it hid in turn. */
  partedBy: SentMessage | undefined
  /** The adapter leaves such a message out. */
  isEmpty = true
  /** It is empty although it has blocks. */
  readonly isBlank: boolean
  /** The ids of an assistant's calls, or of the calls that a user's results answer. */
  callIds: unknown[] | undefined
  /** They count only while the message is visible. */
  problems: Problem[] | undefined

  constructor(speaker: Speaker, message: unknown, keyPath: KeyPath, blame: Blame, version: 3 | 4) {
    const { role, toolCallId, content } = membersOf(message)
    this.speaker = speaker
    this.blame = blame
    if (role === 'tool') this.addCallId(toolCallId)
    this.readBlocks(content, keyPath, version)
    this.isBlank = this.isEmpty && itemsOf(content).length > 0
  }

  /** Call it for a replacement, with the messages that it hides. */
  hide(hidden: readonly SentMessage[]): void {
    const openCalls = ({ speaker, callIds = [] }: SentMessage) => (speaker === 'assistant' ? 1 : -1) * callIds.length
    const isBalanced = hidden.reduce((sum, each) => sum + openCalls(each), 0) === openCalls(this)
    this.partedBy = isBalanced ? hidden.findLast(({ partedBy }) => partedBy)?.partedBy : this
    this.isReplacement = hidden.some(({ speaker, isEmpty }) => speaker !== this.speaker || isEmpty !== this.isEmpty)
  }

  /** `holder` is the place of the message, or before v4 of a result inside it. */
  private readBlocks(content: unknown, holder: KeyPath, version: 3 | 4): void {
    const blocks = itemsOf(content)
    for (let index = 0; index < blocks.length; index++) {
      const block = membersOf(blocks[index])
      // An offloaded image reaches the adapter as text.
      const type = block.type === 'image' && block.offloaded === true ? 'file' : block.type
      if (SENDABLE[this.speaker].has(type)) this.readSendable(block, holder, index, version)
      else this.readOther(blocks[index], inBlock(holder, index), version)
    }
  }

  private readSendable(block: JsonObject, holder: KeyPath, index: number, version: 3 | 4): void {
    const { type } = block
    if (type !== 'text' || isText(block.text) || this.speaker === 'assistant') this.isEmpty = false
    if (type === 'image' && !isObject(block.attachment))
      this.note('content-not-sendable', 'is an image with no attachment', inBlock(holder, index))
    if (type === 'tool-call') {
      this.addCallId(block.id)
      if (version === 3 && !isObject(parsed(block.arguments)))
        this.note('content-needs-v4', 'is no JSON object', inBlock(holder, index, ['arguments']))
    }
    const broken = type === 'tool-call' && hasEscapedHalf(block.arguments) ? ['arguments'] : loneSurrogateIn(block)
    if (broken)
      this.note('lone-surrogate', 'has half of a character (a lone surrogate)', inBlock(holder, index, broken))
  }

  private readOther(block: unknown, keyPath: KeyPath, version: 3 | 4): void {
    const { type, toolCallId, content } = membersOf(block)
    const { speaker } = this
    const what = isObject(block)
      ? `has the type ${describeValue(type)}`
      : `is ${describeKind(block)} instead of a block`
    if (speaker === 'user' && type === 'tool-result' && version === 3) {
      this.addCallId(toolCallId)
      this.readBlocks(content, keyPath, version)
    } else if (speaker === 'user' && (type === 'reasoning' || type === 'tool-call')) {
      if (version === 3) this.note('content-needs-v4', what, keyPath)
    } else {
      this.isEmpty = false
      const isInstruction = speaker === 'system' || speaker === 'developer'
      const code = isInstruction ? 'instruction-not-sendable' : 'content-not-sendable'
      // The place of a nested array is its first item, which tells it from a block of a private type.
      this.note(code, what, keyPath, Array.isArray(block) ? [...keyPath, 0] : keyPath)
    }
  }

  private addCallId(id: unknown): void {
    this.isEmpty = false
    if (this.callIds) this.callIds.push(id)
    else this.callIds = [id]
  }

  private note(code: GoingOnCode, problem: string, subject: KeyPath, keyPath = subject): void {
    if (this.problems?.some((earlier) => earlier.code === code)) return
    this.problems = [...(this.problems ?? []), { code, message: `${formatKeyPath(subject)} ${problem}`, keyPath }]
  }
}

function inBlock(holder: KeyPath, index: number, keys: KeyPath = []): KeyPath {
  return [...holder, 'content', index, ...keys]
}

function loneSurrogateIn(value: unknown): KeyPath | undefined {
  if (typeof value === 'string') return value.isWellFormed() ? undefined : []
  if (typeof value !== 'object') return undefined
  for (const key in value) {
    const found = loneSurrogateIn(member(value, key))
    if (found) return [Array.isArray(value) ? Number(key) : key, ...found]
  }
  return undefined
}

/** The adapter parses the arguments of a call, which turns an escape into the half that it names. */
function hasEscapedHalf(json: unknown): boolean {
  if (typeof json !== 'string' || !ESCAPED_SURROGATE.test(json)) return false
  let hasHalf = false
  const value = parsed(json, (_key, each) => {
    hasHalf ||= typeof each === 'string' && !each.isWellFormed()
    return each
  })
  return hasHalf && isObject(value)
}

function parsed(json: unknown, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(json as string, reviver)
  } catch {
    // Models do write arguments that are no JSON.
    return undefined
  }
}
