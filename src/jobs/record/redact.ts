// Turns the logs of a family into fixtures. It sees each twice, to learn and then to replace, a few rows at a time.

import { posix, win32 } from 'node:path'
import { isObject, itemsOf } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { isText } from '../../formats/unchecked.ts'
import { systemMessageId } from '../../formats/v3/system-prompt.ts'
import { requestHeaderOf, TOOLS_TOKEN } from '../gate/fixtures/materialize.ts'
import { projectedRow } from '../gate/fixtures/write.ts'
import { exactLine } from './exact-line.ts'
import { KeptText } from './kept-text.ts'
import { Placeholders } from './placeholders.ts'
import { type Replacer, RowRewriter, type ValuePlace } from './row-rewriter.ts'
import type { RowListener, SourceLog } from './source-log.ts'
import { joined } from './spans.ts'
import { eachLine, type Spool, SpooledText } from './spool.ts'
import { Tokens } from './tokens.ts'
import { PREFIX_TOKEN } from './vocabulary.ts'

/** What becomes of text. It learns from the whole family before it replaces anything. */
export interface TextPolicy extends Replacer {
  /** What a header says instead of `cwd`. The first is the scenario's. */
  workingDirectory(cwd: string): string
  learnRow?(row: JsonObject): void
  learn(text: string, place: ValuePlace): void
  beforeRewriting?(row: JsonObject): void
}

/** One value gets one token in all the logs of a family. It learns from each of them before it rewrites any. */
export class Redaction {
  private readonly tokens: Tokens
  private readonly policy: TextPolicy
  private readonly cwds: (string | undefined)[]

  private constructor(tokens: Tokens, policy: TextPolicy, headers: readonly JsonObject[]) {
    this.tokens = tokens
    this.policy = policy
    this.cwds = headers.map(({ cwd }) => (isAbsoluteAnywhere(cwd) ? policy.workingDirectory(cwd) : undefined))
  }

  /** The parent comes first. */
  static async of(headers: readonly JsonObject[], keepText = false): Promise<Redaction> {
    const tokens = new Tokens()
    const ids = headers.map(({ id }) => id).filter(isText)
    for (const id of ids) tokens.of(id, 'session')
    const policy: TextPolicy = keepText
      ? new KeptText(tokens, new (await import('./credentials.ts')).Credentials(tokens), ids)
      : new Placeholders(tokens)
    return new Redaction(tokens, policy, headers)
  }

  learnerFor(header: JsonObject): RowListener {
    const { policy, tokens } = this
    const rewriter = new RowRewriter({
      text(pieces, place) {
        policy.learn(joined(pieces), place)
        return pieces
      },
      number: (value) => value,
    })
    rewriter.rewrite(header)
    return {
      onRow(row) {
        if (header.version === 2) learnSystemMessageId(String(header.id), row, tokens)
        policy.learnRow?.(row)
        rewriter.rewrite(withoutSchemas(row, { addsTools: true }))
      },
      onEnd: () => rewriter.blocks.settle(),
    }
  }

  async rewrite(log: SourceLog, role: number, spool: Spool, signal?: AbortSignal): Promise<Iterable<Buffer>> {
    const { policy } = this
    const cwd = this.cwds[role]
    const rewriter = new RowRewriter(policy)
    const fixture = new SpooledText(spool)
    fixture.addLine(exactLine({ ...rewriter.rewrite(structuredClone(log.header)), ...(cwd && { cwd }) }))
    const waiting: JsonObject[] = []
    function write(): void {
      for (const row of waiting) fixture.addLine(rewriter.hasMetOddNumber ? exactLine(row) : JSON.stringify(row))
      waiting.length = 0
    }
    function take(text: string): void {
      const row = JSON.parse(text) as JsonObject
      policy.beforeRewriting?.(row)
      waiting.push(rewriter.rewrite(withoutSchemas(projectedRow(row, Number(log.header.version)), log)))
      if (rewriter.blocks.isSettled) write()
    }
    await eachLine(log.body, take, signal)
    rewriter.blocks.settle()
    write()
    return fixture
  }
}

/** A log may come from a system whose paths are not absolute here. */
export function isAbsoluteAnywhere(cwd: unknown): cwd is string {
  return typeof cwd === 'string' && (posix.isAbsolute(cwd) || win32.isAbsolute(cwd))
}

/** The edge to v3 derives an id from the session's, and refuses a log that has it already. */
function learnSystemMessageId(sessionId: string, { seq, type }: JsonObject, tokens: Tokens): void {
  if (type !== 'step/start' && type !== 'request/header') return
  const anchor = { seq, type }
  tokens.remember(systemMessageId(sessionId, anchor), () => systemMessageId(tokens.of(sessionId, 'session'), anchor))
}

/** Tools become a token or their names, unless a rule might have something to say about one. Changes `row` in place. */
function withoutSchemas(row: JsonObject, { addsTools }: Pick<SourceLog, 'addsTools'>): JsonObject {
  const request = requestHeaderOf(row)
  if (!request) return row
  const tools = itemsOf(request.tools)
  if (tools.length > 0 && tools.every(isPlainTool))
    request.tools = addsTools ? tools.map(({ name }) => name) : TOOLS_TOKEN
  for (const tool of tools.filter(isObject)) {
    if (typeof tool.description === 'string') tool.description = ''
    if (isObject(tool.parameters)) tool.parameters = {}
  }
  if (Array.isArray(request.messagePrefix)) request.messagePrefix.fill(PREFIX_TOKEN)
  return row
}

function isPlainTool(tool: unknown): tool is JsonObject {
  if (!isObject(tool) || Object.keys(tool).length !== 3) return false
  return isText(tool.name) && typeof tool.description === 'string' && isObject(tool.parameters)
}
