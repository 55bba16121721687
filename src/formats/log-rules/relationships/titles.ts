// Titles, and the requests that generate them, cite the messages that a person wrote.

import { isObject } from '../../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { describeKind } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import { member, soleItem } from '../../unchecked.ts'
import type { Pass } from '../ledger.ts'
import { relationshipFault as fault } from './codes.ts'
import type { Dialect } from './dialect.ts'

const CITATIONS = ['data', 'messageSeqs']

export class Titles {
  private readonly dialect: Dialect
  private readonly pass: Pass
  private readonly humanMessages = new Set<number | undefined>()

  constructor(dialect: Dialect, pass: Pass) {
    this.dialect = dialect
    this.pass = pass
  }

  readMessage(seq: number, { source, content }: JsonObject): void {
    if (member(source, 'kind') === 'user' && this.dialect.isCitableContent(content)) this.humanMessages.add(seq)
  }

  checkTitle({ seq }: SessionEvent, { source, messageSeqs }: JsonObject): Fault | undefined {
    if (!isObject(source)) return invalidMember(['data', 'source'], 'an object', source)
    const typedByUser = source.kind === 'user'
    if (typedByUser === (member(messageSeqs, 'length') === 0)) return this.checkCitations(seq, messageSeqs)
    const message = typedByUser ? 'a title from the user must cite no message' : 'a generated title must cite a message'
    return fault('title-citation-invalid', message, CITATIONS)
  }

  checkRequest({ seq }: SessionEvent, { messages, messageSeqs }: JsonObject): Fault | undefined {
    const message = soleItem(messages)
    const isFromGenerator =
      member(message, 'role') === 'user' &&
      this.dialect.isFrom.titleGenerator(member(message, 'source')) &&
      member(soleItem(member(message, 'content')), 'type') === 'text'
    if (!isFromGenerator) {
      const text = 'messages must be one user message from dsh-session-title-llm, with one text block'
      return fault('title-request-invalid', text, ['data', 'messages'])
    }
    if (this.dialect.exactCitations && member(messageSeqs, 'length') === 0) {
      return fault('title-citation-invalid', 'a title request must cite a message', CITATIONS)
    }
    return this.checkCitations(seq, messageSeqs)
  }

  private checkCitations(ownSeq: number, messageSeqs: unknown): Fault | undefined {
    const { strictness, exactCitations } = this.dialect
    const references = strictness.itemsOf(messageSeqs)
    if (!references) return invalidMember(CITATIONS, 'an array', messageSeqs)
    if (exactCitations && new Set(references).size < references.length) {
      return fault('title-citation-invalid', 'messageSeqs cites a message twice', CITATIONS)
    }
    for (const [index, reference] of references.entries()) {
      const seq = strictness.seqOf(reference, ownSeq)
      if (this.humanMessages.has(seq)) continue
      const message = `messageSeqs[${index}] is ${describeKind(reference)}, which names no earlier message from the user`
      // Up to v3 the message may still come.
      this.pass.suspect(
        fault('title-citation-invalid', message, [...CITATIONS, index]),
        () => !this.humanMessages.has(seq),
      )
    }
    return undefined
  }
}
