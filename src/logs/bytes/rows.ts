// One line to one JSON value, within the nesting limit and without ever quoting the line.

import { DamagedLogError } from './errors.ts'
import { DEFAULT_LIMITS, limitExceeded, type Limits } from './limits.ts'

const BYTE_ORDER_MARK = '\uFEFF'
/** An opening brace and a quote in either byte order, after a mark that is no UTF-8. */
const UTF_16 = /^\uFFFD{0,2}\0?\{\0"/

/** A trailing CR is white space to JSON. Throws `DamagedLogError` or `LimitError`. */
export function parseRow(text: string, line: number, limits: Limits = DEFAULT_LIMITS): unknown {
  if (nestsDeeperThan(text, limits.maxNesting)) throw limitExceeded('maxNesting', limits, line)
  try {
    return withSharedType(JSON.parse(text))
  } catch (error) {
    throw syntaxFault(text, line, error as SyntaxError)
  }
}

const LONGEST_SHARED_TYPE = 31
/** The type last seen, by its length and last letter. A map would cost more than it saves. */
const sharedTypes: string[] = Array(32 * (LONGEST_SHARED_TYPE + 1)).fill('')

/**
 * Many rules compare the row's type with names. The engine does that by address for a string that has been a key, and
 * letter by letter for one that was only parsed.
 */
function withSharedType(row: { type?: unknown } | null): unknown {
  const type = row?.type
  if (typeof type !== 'string' || type.length > LONGEST_SHARED_TYPE) return row
  const slot = 32 * type.length + (type.charCodeAt(type.length - 1) & 31)
  if (sharedTypes[slot] !== type) sharedTypes[slot] = Object.keys({ [type]: true })[0]!
  row!.type = sharedTypes[slot]
  return row
}

/** False only for a line that is no JSON object. Failing to parse one costs as much as parsing twenty. */
export function mayBeObject(text: string): boolean {
  const trimmed = text.trim()
  return trimmed.startsWith('{') && trimmed.endsWith('}')
}

/** Throws the `LimitError` that reading this line back would. */
export function checkLimits(text: string, limits: Limits): void {
  if (Buffer.byteLength(text) > limits.maxLineBytes) throw limitExceeded('maxLineBytes', limits)
  if (nestsDeeperThan(text, limits.maxNesting)) throw limitExceeded('maxNesting', limits)
}

function syntaxFault(text: string, line: number, { message }: SyntaxError): DamagedLogError {
  if (text.trim() === '') return new DamagedLogError('blank-line', 'the line is blank, which is not JSON', { line })
  if (text.startsWith(BYTE_ORDER_MARK)) {
    return new DamagedLogError('byte-order-mark', 'the line starts with a byte-order mark (BOM)', { line })
  }
  if (line === 1 && UTF_16.test(text)) {
    const hint = 'An editor or shell probably saved it so. Keep the file, and convert a copy to UTF-8.'
    return new DamagedLogError('invalid-json', 'the file is UTF-16, not UTF-8', { line, hint })
  }
  const position = /in JSON at position (\d+)|after JSON at position (\d+)/.exec(message)
  const column = position ? Number(position[1] ?? position[2]) + 1 : undefined
  return new DamagedLogError('invalid-json', 'the line is not valid JSON', { line, column })
}

/** Runs before parsing, because the parser would build every level first. Nearly all lines fail a cheap test. */
function nestsDeeperThan(text: string, levels: number): boolean {
  if (text.length <= levels || countUpTo(text, '{', levels) + countUpTo(text, '[', levels) <= levels) return false
  let depth = 0
  for (let index = 0; index < text.length && depth <= levels; index++) {
    const character = text[index]
    if (character === '"') index = endOfString(text, index)
    else if (character === '{' || character === '[') depth++
    else if (character === '}' || character === ']') depth--
  }
  return depth > levels
}

/** Stops counting just above `most`. */
function countUpTo(text: string, character: string, most: number): number {
  let count = 0
  for (let index = text.indexOf(character); index >= 0 && count <= most; index = text.indexOf(character, index + 1))
    count++
  return count
}

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0
    while (text[quote - 1 - backslashes] === '\\') backslashes++
    if (backslashes % 2 === 0) return quote
  }
  return text.length
}
