// The default policy: every text becomes a token, and every number that the formats do not describe becomes another.

import { itemsOf, membersOf } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { LATEST_V4 } from '../../formats/v4/dialect.ts'
import { CWD_TOKEN } from '../gate/fixtures/materialize.ts'
import { isJson, jsonReplacements } from './json-text.ts'
import type { TextPolicy } from './redact.ts'
import type { ValuePlace } from './row-rewriter.ts'
import { joined, replaceIn, spreadOver } from './spans.ts'
import { identityOf, type Tokens } from './tokens.ts'
import { isFormatKey, isFormatText } from './vocabulary.ts'

export class Placeholders implements TextPolicy {
  private readonly tokens: Tokens
  /** The tool arguments that are JSON. They stay JSON wherever the same text stands. */
  private readonly jsonTexts = new Set<string>()
  private readonly writtenJson = new Set<string>()
  private readonly folders = new Map<string, string>()

  constructor(tokens: Tokens) {
    this.tokens = tokens
  }

  workingDirectory(cwd: string): string {
    const { size } = this.folders
    const token = this.folders.get(cwd) ?? (size === 0 ? CWD_TOKEN : `${CWD_TOKEN}/elsewhere-${size}`)
    this.folders.set(cwd, token)
    this.tokens.remember(cwd, () => token)
    return token
  }

  /** A child's name has a form that no other token has. */
  learnRow({ type, data }: JsonObject): void {
    const { version, name } = membersOf(data)
    if (type !== 'subagent/catalog' || !LATEST_V4.entryForms.get(version)?.isName?.(name)) return
    this.tokens.remember(name as string, () => `child-${this.tokens.count('child')}`)
  }

  learn(text: string, { kind, isId }: ValuePlace): void {
    if (isId) this.tokens.of(text, kind)
    else if (kind === 'arguments' && isJson(text)) this.jsonTexts.add(identityOf(text))
  }

  /** A title request quotes a message as its text blocks joined. */
  beforeRewriting({ type, data }: JsonObject): void {
    if (type !== 'user/message') return
    const blocks = itemsOf(membersOf(data).content).map(membersOf)
    const texts = blocks.flatMap((block) => (block.type === 'text' && typeof block.text === 'string' ? block.text : []))
    if (texts.length < 2) return
    const joined = texts.map((text) => this.standIn(text, 'text')).join('\n')
    this.tokens.remember(texts.join('\n'), () => joined)
  }

  text(pieces: string[], { kind }: ValuePlace): string[] {
    const whole = joined(pieces)
    const standIn = this.standIn(whole, kind)
    return standIn === whole ? pieces : spreadOver(pieces, standIn)
  }

  number(value: number): number {
    return this.tokens.ofNumber(value)
  }

  private standIn(text: string, kind: string): string {
    if (isFormatText(text)) return text
    const identity = identityOf(text)
    if (!this.jsonTexts.has(identity)) return this.tokens.of(text, kind, identity)
    return this.tokens.remember(text, () => this.jsonStandIn(text), identity)
  }

  private jsonStandIn(json: string): string {
    const replacements = jsonReplacements(json, ({ value, isKey }) => {
      if (typeof value === 'number') return this.number(value)
      return isKey && isFormatKey(value) ? value : this.standIn(value, isKey ? 'key' : 'text')
    })
    let standIn = replaceIn([json], replacements)[0]!
    // Two spellings of one value, such as 1 and 1.0, are different strings.
    while (this.writtenJson.has(standIn)) standIn += ' '
    this.writtenJson.add(standIn)
    return standIn
  }
}
