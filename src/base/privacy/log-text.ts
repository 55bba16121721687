// What a log says, in a form in which the words of an error can be looked up.

import { isName } from './names.ts'

/** Members that hold a name, if their value looks like one. */
const NAMING_KEY = /^(type|kind|role|plugin|id|toolName)$|[a-z]Id$/
/** Members whose content is the user's or a tool's, whatever its keys are called. */
const FREE_KEY = /^(arguments|meta)$/

export class LogText {
  /** The keys, types, kinds and ids that a report may show. */
  readonly names = new Set<string>()
  private readonly text: string

  /** @param log JSON values of any depth. A string among them counts as free text. */
  constructor(log: Iterable<unknown>) {
    const texts = new Set<string>()
    const seen = new Set<unknown>()
    const pending = Array.from(log, (value) => ({ key: '', value, isFree: false }))
    for (const { key, value, isFree } of pending) {
      if (typeof value === 'string') {
        ;(!isFree && NAMING_KEY.test(key) && isName(value) ? this.names : texts).add(value)
      } else if (typeof value === 'object' && value !== null && !seen.has(value)) {
        seen.add(value)
        for (const [inner, member] of Object.entries(value)) {
          if (!Array.isArray(value) && !this.names.has(inner)) (isName(inner) ? this.names : texts).add(inner)
          pending.push({ key: inner, value: member, isFree: isFree || FREE_KEY.test(inner) })
        }
      }
    }
    this.text = Array.from(texts, normalize).join('\n')
  }

  /** Whether the free text has this, even within a word. Case and punctuation do not count. */
  has(fragment: string): boolean {
    return this.text.includes(normalize(fragment))
  }
}

function normalize(text: string): string {
  return text.toLowerCase().replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
}
