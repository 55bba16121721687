// The rules by which DSH's DeepSeek adapter builds a request from the visible messages.

import { identify } from '../kernel/wording.ts'
import type { GoingOnCode } from './codes.ts'
import type { SentMessage } from './content.ts'
import type { Obstacles } from './obstacles.ts'

/** Assistant messages that follow each other, and then all up to the next one. */
interface Exchange {
  messages: SentMessage[]
  hasUserPart: boolean
}

export function judgeRequest(visible: Iterable<SentMessage>, obstacles: Obstacles): void {
  const exchanges = intoExchanges(visible, obstacles)
  const blamed = new Set<SentMessage>()
  for (const [index, { messages }] of exchanges.entries()) {
    const next = exchanges[index + 1]?.messages ?? []
    const unpaired = firstUnpaired(messages, next)
    if (!unpaired) continue
    const replacement = replacementAmong(unpaired.code === UNANSWERED ? [...messages, ...next.slice(0, 1)] : messages)
    const culprit = replacement ?? unpaired.culprit
    // A message between a call and its result leaves both of them unpaired.
    if (blamed.has(culprit)) continue
    blamed.add(culprit)
    const message = `${replacement ? 'after this replacement, ' : ''}${unpaired.message}`
    obstacles.add({ code: unpaired.code, message, ...(replacement && { keyPath: ['surfaceOp'] }) }, culprit.blame)
  }
}

/** Reports on the way what is wrong with single messages, and with the place of system and developer messages. */
function intoExchanges(visible: Iterable<SentMessage>, obstacles: Obstacles): Exchange[] {
  let exchange: Exchange = { messages: [], hasUserPart: false }
  const exchanges = [exchange]
  let hasBegun = false
  let instruction: SentMessage | undefined
  for (const sent of visible) {
    const { speaker, isEmpty, problems, blame } = sent
    if (problems) for (const problem of problems) obstacles.add(problem, blame)
    if (speaker === 'system' && hasBegun && sent.isBlank) {
      obstacles.add(
        { code: 'instruction-not-sendable', message: 'this later system message has only empty text' },
        blame,
      )
    }
    if (!isEmpty && speaker === 'assistant') {
      if (instruction && !exchange.hasUserPart) {
        const message = `no user message or tool result comes between the last assistant message and the one after this ${instruction.speaker} message`
        obstacles.add(
          { code: 'instruction-misplaced', message },
          (replacementAmong(exchange.messages) ?? instruction).blame,
        )
      }
      instruction = undefined
      hasBegun = true
      if (exchange.hasUserPart) exchanges.push((exchange = { messages: [], hasUserPart: false }))
    } else if (!isEmpty && speaker === 'user') exchange.hasUserPart = hasBegun = true
    else if (!isEmpty && (speaker === 'developer' || hasBegun)) instruction ??= sent
    exchange.messages.push(sent)
  }
  return exchanges
}

const UNANSWERED = 'visible-call-without-result'

interface Unpaired {
  code: GoingOnCode
  message: string
  /** Unless a replacement is near. */
  culprit: SentMessage
}

function firstUnpaired(messages: readonly SentMessage[], next: readonly SentMessage[]): Unpaired | undefined {
  let waiting: Map<unknown, SentMessage> | undefined
  for (const sent of messages) {
    for (const id of sent.callIds ?? []) {
      waiting ??= new Map()
      if (sent.speaker === 'assistant') {
        if (waiting.has(id)) return unpaired('visible-call-repeated', id, 'is made twice before any result', sent)
        waiting.set(id, sent)
      } else if (!waiting.delete(id)) {
        const between = messages.find(({ speaker }) => speaker === 'assistant')
        return unpaired('visible-result-without-call', id, 'has a result that does not follow it', between ?? sent)
      }
    }
  }
  const [first] = waiting ?? []
  if (!first) return undefined
  const [id, caller] = first
  const isLate = next.some(({ speaker, callIds }) => speaker === 'user' && callIds?.includes(id))
  return unpaired(UNANSWERED, id, 'is not followed by its result', isLate ? next[0]! : caller)
}

function unpaired(code: GoingOnCode, id: unknown, problem: string, culprit: SentMessage): Unpaired {
  return { code, message: `${identify('tool call', id)} ${problem}`, culprit }
}

/** A replacement stands where the messages that it hid were, which is next to those that it left alone. */
function replacementAmong(messages: readonly SentMessage[]): SentMessage | undefined {
  const parting = messages.flatMap(({ partedBy }) => partedBy ?? [])
  const suspects = parting.length > 0 ? parting : messages.filter(({ isReplacement }) => isReplacement)
  return suspects.sort((a, b) => a.blame.seq! - b.blame.seq!).at(-1)
}
