// Half of a character, which no model API takes.

import { leavesOf, valueAt } from '../../../../conversation/leaves.ts'
import type { Edit } from '../edit.ts'
import { mapStrings, startsWith, withValueAt } from '../values.ts'
import { rewriteFragments, withStreamedBlocks } from './streams.ts'

/** A whole pair, then a half, then any other escape, so that an escaped backslash starts none. */
const ESCAPE = /\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(\\ud[89a-f][\da-f]{2})|\\./gi

/** Keeps the length. Arguments are JSON, where an escape may name a half. */
function wellFormed(text: string, key: string): string {
  const whole = text.toWellFormed()
  return key === 'arguments' ? whole.replace(ESCAPE, (all, half) => (half ? String.raw`\ufffd` : all)) : whole
}

export const replaceHalves: Edit = (event, { keyPath }) => {
  const place = keyPath.slice(0, keyPath.indexOf('content') + 1)
  const dropped = leavesOf([withValueAt(event, ['data', 'stream'], undefined)]).flatMap((leaf) => {
    const { value, key } = leaf
    if (typeof value !== 'string' || !startsWith(leaf.keyPath, place)) return []
    const mended = wellFormed(value, key)
    return mended === value ? [] : [{ keyPath: leaf.keyPath, value: differing(value, mended) }]
  })
  if (dropped.length === 0) return undefined
  const changed = withValueAt(event, place, mapStrings(valueAt(event, place), wellFormed))
  const streamed = withStreamedBlocks(changed, (parts) => {
    rewriteFragments(parts, wellFormed)
    for (const part of parts) if (part.block) part.block = mapStrings(part.block, wellFormed)
  })
  return { event: streamed, dropped }
}

/** The old code units, each with its offset. */
function differing(before: string, after: string): [offset: number, unit: string][] {
  const units: [number, string][] = []
  for (let offset = 0; offset < before.length; offset++) {
    if (before[offset] !== after[offset]) units.push([offset, before[offset]!])
  }
  return units
}
