// Finds the credentials of one recording. One that is found anywhere is then replaced everywhere.

import { credentialsIn, isSecretName } from './credential-patterns.ts'
import { isJson, jsonReplacements } from './json-text.ts'
import { secretsIn } from './secretlint.ts'
import { replaceIn, replacementsOf, type Span } from './spans.ts'
import type { Tokens } from './tokens.ts'

/** A shorter one, or a plain word, may be ordinary text elsewhere. It is replaced only beside its name. */
const SHORTEST_KNOWN = 6
const PLAIN_WORDS = /^[A-Za-z][a-z._-]{0,14}$/

export class Credentials {
  private readonly tokens: Tokens
  private readonly known = new Set<string>()
  /** The lengths of the known ones, by `headOf`. One pass over a text then finds any number of them. */
  private readonly lengths = new Map<number, Set<number>>()

  constructor(tokens: Tokens) {
    this.tokens = tokens
  }

  /** `name` is that of the member which holds the text. */
  learn(text: string, name: string): void {
    if (isSecretName(name)) this.add(text)
    if (isStructured(text)) {
      let previous = ''
      jsonReplacements(text, ({ value, isKey, name: key }) => {
        // A list of variables has each one's name and value side by side.
        if (typeof value === 'string') this.learn(value, key === 'value' ? previous : key)
        if (!isKey) previous = String(value)
        return value
      })
    } else if (text.length > SHORTEST_KNOWN) {
      for (const spelling of new Set([text, unescaped(text)])) this.scan(spelling)
    }
  }

  /** In JSON they replace whole strings, so that it stays JSON. */
  replacementsIn(text: string, name: string): Span[] {
    const tokenFor = (found: string): string => this.tokens.of(found, 'secret')
    if (isSecretName(name) && text !== '') return [{ start: 0, end: text.length, text: tokenFor(text) }]
    if (!isStructured(text)) return replacementsOf([...credentialsIn(text), ...this.knownIn(text)], tokenFor)
    return jsonReplacements(text, ({ value, name: key }) =>
      typeof value === 'number' ? this.number(value, key) : replaceIn([value], this.replacementsIn(value, key))[0]!,
    )
  }

  number(value: number, name: string): number {
    return isSecretName(name) ? this.tokens.ofNumber(value) : value
  }

  private scan(text: string): void {
    for (const found of credentialsIn(text)) this.add(found.text)
    for (const found of secretsIn(text)) this.add(found)
  }

  private add(credential: string): void {
    if (credential.length < SHORTEST_KNOWN || PLAIN_WORDS.test(credential)) return
    // Parsing makes a copy, where a slice would keep the whole text in memory.
    const escaped = JSON.stringify(credential)
    for (const spelling of [JSON.parse(escaped) as string, escaped.slice(1, -1)]) {
      const head = headOf(spelling, 0)
      this.known.add(spelling)
      this.lengths.set(head, (this.lengths.get(head) ?? new Set<number>()).add(spelling.length))
    }
  }

  private knownIn(text: string): Span[] {
    const spans: Span[] = []
    for (let start = 0; this.known.size > 0 && start + SHORTEST_KNOWN <= text.length; start++) {
      const lengths = this.lengths.get(headOf(text, start))
      if (!lengths) continue
      for (const length of lengths) {
        const found = text.slice(start, start + length)
        if (this.known.has(found)) spans.push({ start, end: start + found.length, text: found })
      }
    }
    return spans
  }
}

/** A small integer made of the first characters. */
function headOf(text: string, start: number): number {
  let head = 0
  for (let index = start; index < start + SHORTEST_KNOWN; index++)
    head = ((head << 5) ^ text.charCodeAt(index)) & 0x3fffffff
  return head
}

function isStructured(text: string): boolean {
  return /^\s*["[{]/.test(text) && isJson(text)
}

/** For JSON that was cut short, or that is only part of a text. */
function unescaped(text: string): string {
  return text.replace(/\\{1,8}[nrt]/g, '\n').replace(/\\{1,8}(?=["/])/g, '')
}
