// What DSH folds over the whole log before it shows or resumes a session. One fold that fails stops both.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { KeyPath, Origin } from '../kernel/refusal.ts'
import { identify } from '../kernel/wording.ts'
import { firstFault } from '../payload-rules/faults.ts'
import type { Rule } from '../payload-rules/rule.ts'
import { boolean, count, mustBe, oneOf, positive, string } from '../payload-rules/scalars.ts'
import { list, open } from '../payload-rules/shapes.ts'
import { isText, member } from '../unchecked.ts'
import type { GoingOnCode } from './codes.ts'
import type { Blame, Obstacles, Problem } from './obstacles.ts'

const DATA = ['data']
const IN_USAGE = ['data', 'usage']
/** What a recorded fixture has in place of an id. One token may stand for several. */
const FIXTURE_TOKEN = /^\{\{.*\}\}$/

const orNull =
  (rule: Rule): Rule =>
  (value, seq) =>
    value === null ? undefined : rule(value, seq)

const usage = open({
  inputTokens: count,
  outputTokens: count,
  'cacheReadTokens?': orNull(count),
  'cacheWriteTokens?': orNull(count),
})
const requestContext = open({ 'contextWindow?': positive })
const todoList = open({
  todos: orNull(list(open({ content: string, status: oneOf('pending', 'in_progress', 'completed') }))),
})
const planMode = open({ active: boolean })
const planCommand = open({ 'args?': string })

const withText = open({ text: string })
const MEASURED_BLOCKS = new Map<unknown, Rule>([
  ['text', withText],
  ['reasoning', withText],
  ['tool-call', open({ name: string, arguments: string })],
  ['tool-result', open({ content: (content, seq) => measurable(content, seq) })],
])
const measurableBlocks = list((block, seq) =>
  block === null ? mustBe('an object', block) : MEASURED_BLOCKS.get(member(block, 'type'))?.(block, seq),
)
const measurable: Rule = (content, seq) => measurableBlocks(content, seq)

const someTool: Rule = (tool) => (tool === null ? mustBe('an object', tool) : undefined)
/** Before v4 no history of tools is kept, and only their number is read. */
const TOOLS = { 3: open({ 'tools?': someTool }), 4: open({ 'tools?': list(someTool) }) }

export class Projections {
  /** The agent preset that must be installed. */
  preset: unknown
  private readonly header: SessionHeader
  private readonly tools: Rule
  private readonly obstacles: Obstacles
  /** Where only the last event of a type counts: what is wrong with it. */
  private readonly latest = new Map<string, [Problem | undefined, Origin]>()
  private readonly messageIds = new Set<unknown>()
  private previous: SessionEvent | undefined
  private descriptor: { seq: number; origin: Origin } | undefined

  constructor(header: SessionHeader, version: 3 | 4, obstacles: Obstacles) {
    this.header = header
    this.preset = header.agentPreset
    this.tools = TOOLS[version]
    this.obstacles = obstacles
  }

  /** Call it for each message, before `acceptEvent`. */
  acceptMessage({ surfaceOp }: SessionEvent, message: unknown, keyPath: KeyPath, blame: Blame): void {
    const { content } = membersOf(message)
    if (measurable(content, 0))
      this.obstacles.add(broken('block-incomplete', measurable, content, [...keyPath, 'content']), blame)
    this.obstacles.add(isObject(surfaceOp) ? this.mispriced(surfaceOp) : this.repeatedId(message, keyPath), blame)
  }

  acceptEvent(event: SessionEvent, origin: Origin): void {
    const { type, seq, data } = event
    this.previous = event
    switch (type) {
      case 'assistant/message':
      case 'assistant/attempt':
        return this.obstacles.add(usageProblem(event), origin)
      case 'request/header':
        return this.obstacles.add(
          broken('request-tools-invalid', this.tools, member(data, 'header'), ['data', 'header']),
          origin,
        )
      case 'command/run':
        if (member(data, 'name') === 'plan') this.obstacles.add(broken('plan-state-invalid', planCommand, data), origin)
        return
      case 'request/context':
        return void this.latest.set(type, [broken('context-window-invalid', requestContext, data), origin])
      case 'plan/mode':
        return void this.latest.set(type, [broken('plan-state-invalid', planMode, data), origin])
      case 'todo/write':
        return void this.latest.set(type, [broken('todos-invalid', todoList, data), origin])
      case 'turn/start':
        return void this.latest.delete('todo/write')
      case 'agent-preset/selected':
        this.preset = member(data, 'agentPreset')
        return
      case 'subagent/descriptor':
        this.descriptor = { seq, origin }
    }
  }

  finish(inheritedEventCount: number): void {
    const { header, descriptor, obstacles } = this
    for (const [problem, origin] of this.latest.values()) obstacles.add(problem, origin)
    if (header.origin !== 'subagent') {
      const message = "the header has no cwd, so DSH's web host will not find the session"
      // With no event, nothing is out of reach.
      if (header.cwd === undefined && this.previous)
        obstacles.add({ code: 'cwd-missing', message, keyPath: ['cwd'] }, { line: 1 })
    } else if (descriptor && descriptor.seq < inheritedEventCount) {
      const message = 'the subagent has no descriptor of its own: this one is in the part that it inherited'
      obstacles.add({ code: 'descriptor-inherited', message }, descriptor.origin)
    }
  }

  private mispriced({ startSeq, endSeq }: Record<string, unknown>): Problem | undefined {
    const { type, data } = membersOf(this.previous)
    if (type !== 'compaction/summary' && type !== 'compaction/prune') return undefined
    const { start, end } = membersOf(member(data, 'shadowedRange'))
    if (start === startSeq && end === endSeq) return undefined
    const message = `the replacement covers another range than the shadowedRange of the ${type} just before it`
    return { code: 'shadow-price-mismatch', message, keyPath: ['surfaceOp'] }
  }

  private repeatedId(message: unknown, keyPath: KeyPath): Problem | undefined {
    const { id } = membersOf(message)
    const known = this.messageIds.size
    if (this.messageIds.add(id).size > known || (isText(id) && FIXTURE_TOKEN.test(id))) return undefined
    const text = `${identify('message', id)} has the id of an earlier message`
    return { code: 'message-id-repeated', message: text, keyPath: [...keyPath, 'id'] }
  }
}

function usageProblem({ type, data }: SessionEvent): Problem | undefined {
  const { usage: stated, stream } = membersOf(data)
  if (type === 'assistant/message' && stated !== undefined) {
    return broken('usage-invalid', usage, stated, IN_USAGE)
  }
  const index = itemsOf(stream).findLastIndex((record) => member(member(record, 'chunk'), 'type') === 'usage')
  const streamed = member(member(member(stream, index), 'chunk'), 'usage')
  if (streamed === undefined) return undefined
  return broken('usage-invalid', usage, streamed, ['data', 'stream', index, 'chunk', 'usage'])
}

function broken(code: GoingOnCode, rule: Rule, value: unknown, keyPath: KeyPath = DATA): Problem | undefined {
  const fault = firstFault(rule, value, 0, keyPath)
  return fault && { code, message: fault.message, keyPath: fault.keyPath }
}
