// JSON inside a string, as a tool's arguments are. It is changed in place, so its depth and spelling do not matter.

import { createRequire } from 'node:module'
import type { Span } from './spans.ts'

const { createScanner } = createRequire(import.meta.url)('jsonc-parser') as typeof import('jsonc-parser')

const BEFORE_COLON = /\s*:/y

export interface JsonScalar {
  value: string | number
  isKey: boolean
  /** The key directly before a value, or else empty. */
  name: string
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    // A SyntaxError.
    return false
  }
}

/** The replacements that give each key, string and number of valid JSON the value that `change` returns for it. */
export function jsonReplacements(json: string, change: (scalar: JsonScalar) => string | number): Span[] {
  const replacements: Span[] = []
  const scanner = createScanner(json, true)
  let name = ''
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()]
    const first = json[start]!
    if (first === ':') continue
    BEFORE_COLON.lastIndex = end
    const isKey = BEFORE_COLON.test(json)
    if (first === '"' || /[\d-]/.test(first)) {
      const value = JSON.parse(json.slice(start, end)) as string | number
      const changed = change({ value, isKey, name })
      if (changed !== value) replacements.push({ start, end, text: JSON.stringify(changed) })
    }
    name = isKey ? scanner.getTokenValue() : ''
  }
  return replacements
}
