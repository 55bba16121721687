// Finds the smallest useful difference between two JSON values, and prints values for a failure message.

import { inspect } from 'node:util'
import { ABSENT, differencesOf, isRecord } from '../../src/base/differences.ts'
import { shorten } from '../../src/base/shorten.ts'

interface Difference {
  /** Such as `[2].data.turn`; empty when the values differ as a whole. */
  path: string
  expected: string
  observed: string
}

const SHOWN_CHARACTERS = 160
const CONTEXT_CHARACTERS = 20

/** Key order and prototypes are ignored, since a provider may rebuild objects as it likes. */
export function difference(observed: unknown, expected: unknown): Difference | undefined {
  const [first] = differencesOf(expected, observed)
  if (!first) return undefined
  const { keyPath, before, after } = first
  const path = keyPath.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('')
  if (typeof before === 'string' && typeof after === 'string') return textDifference(after, before, path)
  if (Array.isArray(before) && Array.isArray(after))
    return { path, expected: showList(before), observed: showList(after) }
  return { path, expected: show(before), observed: show(after) }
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
