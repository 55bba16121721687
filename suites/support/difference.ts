// Finds the smallest useful difference between two JSON values, and prints values for a failure message.

import { inspect } from 'node:util'

interface Difference {
  /** Such as `[2].data.turn`; empty when the values differ as a whole. */
  path: string
  expected: string
  observed: string
}

const SHOWN_CHARACTERS = 160
const CONTEXT_CHARACTERS = 20

/** Key order and prototypes are ignored, since a provider may rebuild objects as it likes. */
export function difference(observed: unknown, expected: unknown, path = ''): Difference | undefined {
  if (Object.is(observed, expected)) return undefined
  if (typeof observed === 'string' && typeof expected === 'string') return textDifference(observed, expected, path)
  if (Array.isArray(observed) && Array.isArray(expected)) return listDifference(observed, expected, path)
  if (!isRecord(observed) || !isRecord(expected)) return { path, expected: show(expected), observed: show(observed) }

  for (const key of new Set([...Object.keys(expected), ...Object.keys(observed)])) {
    const found = difference(member(observed, key), member(expected, key), `${path}.${key}`)
    if (found) return found
  }
  return undefined
}

function listDifference(observed: unknown[], expected: unknown[], path: string): Difference | undefined {
  if (observed.length !== expected.length) return { path, expected: showList(expected), observed: showList(observed) }
  for (const [index, item] of expected.entries()) {
    const found = difference(observed[index], item, `${path}[${index}]`)
    if (found) return found
  }
  return undefined
}

function textDifference(observed: string, expected: string, path: string): Difference {
  let index = 0
  while (observed[index] === expected[index]) index++
  const from = index < SHOWN_CHARACTERS / 2 ? 0 : index - CONTEXT_CHARACTERS
  return {
    path: from === 0 ? path : `${path} from character ${from}`,
    expected: show(expected.slice(from)),
    observed: show(observed.slice(from)),
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]'
}

const ABSENT = Symbol('absent')

function member(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : ABSENT
}

function showList(list: unknown[]): string {
  const brief = list.map((item) =>
    isRecord(item) && typeof item.type === 'string' ? `${String(item.seq)} ${item.type}` : show(item),
  )
  return list.length === 0 ? 'none' : `${list.length} in all: ${shorten(brief.join(', '))}`
}

/** One line of bounded length. */
export function show(value: unknown): string {
  if (value === ABSENT) return 'no such member'
  if (typeof value === 'string') return shorten(JSON.stringify(value))
  if (value instanceof Error) return `${value.name}: ${value.message}`
  return shorten(inspect(value, { depth: 3, breakLength: Infinity, compact: true, maxStringLength: SHOWN_CHARACTERS }))
}

function shorten(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text
}
