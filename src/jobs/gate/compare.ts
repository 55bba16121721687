// The first differences between two logs, in words that quote no message text.

import { createRequire } from 'node:module'
import { util } from '../../base/builtins.ts'
import { ABSENT, differencesOf, digestOfDifferences } from '../../base/differences.ts'
import { isName, shownName } from '../../base/privacy/names.ts'
import { shorten } from '../../base/shorten.ts'
import { isObject } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import type { KeyPath } from '../../formats/kernel/refusal.ts'
import { describeKind, formatKeyPath, shownKeyPath } from '../../formats/kernel/wording.ts'
import type { Finding } from '../../report/model.ts'
import { plural } from '../../report/reporters/text.ts'

interface LogDifference extends Pick<
  Finding,
  'message' | 'eventType' | 'keyPath' | 'expected' | 'observed' | 'digest'
> {
  /** The position in the expected log. */
  index: number
}

const EVENTS_SHOWN = 3
const MEMBERS_SHOWN = 5
/** Beyond this many insertions and removals, events are paired by position. Aligning them costs the square of it. */
const MAX_EDITS = 500
/** Members whose strings are vocabulary. Any other string may be part of a conversation. */
const VOCABULARY_KEYS = new Set(['type', 'kind', 'role', 'form', 'mode', 'op', 'surfaceOp', 'blockType', 'origin'])

/** Each log is what stands for its header, then its events. The order of keys does not count. */
export function compareLogs(expected: readonly JsonObject[], observed: readonly JsonObject[]): LogDifference[] {
  const differing = align(expected, observed).filter(({ before, after }) => !util.isDeepStrictEqual(before, after))
  // One added event renumbers all that follow it, which would hide the next real difference.
  const telling = differing.filter((pair) => !isOnlyRenumbered(pair))
  const all = telling.length > 0 ? telling : differing
  if (all.length === 0) return []
  const shown = all.slice(0, EVENTS_SHOWN).map(describePair)
  if (all.length > shown.length) shown.at(-1)!.message += `; ${all.length - shown.length} more differ after it`
  const sideOf = (which: 'before' | 'after'): object => all.map((pair) => ({ [pair.index]: pair[which] }))
  const digest = digestOfDifferences(sideOf('before'), sideOf('after'))
  return shown.map((difference) => ({ ...difference, digest }))
}

interface Pair {
  index: number
  before?: JsonObject
  after?: JsonObject
}

/** Pairs the events by their types, so that an added or removed one shows as that. */
function align(expected: readonly JsonObject[], observed: readonly JsonObject[]): Pair[] {
  const { diffArrays } = createRequire(import.meta.url)('diff') as typeof import('diff')
  const typesOf = (log: readonly JsonObject[]): unknown[] => log.map(({ type }) => type)
  const edits = diffArrays(typesOf(expected), typesOf(observed), { maxEditLength: MAX_EDITS }) ?? [
    { count: Math.max(expected.length, observed.length), added: false, removed: false },
  ]
  let index = 0
  let next = 0
  return edits.flatMap(({ count, added, removed }) =>
    Array.from({ length: count }, () => ({
      index,
      before: added ? undefined : expected[index++],
      after: removed ? undefined : observed[next++],
    })),
  )
}

function isOnlyRenumbered({ before, after }: Pair): boolean {
  return before !== undefined && util.isDeepStrictEqual({ ...before, seq: 0 }, { ...after, seq: 0 })
}

function describePair({ index, before, after }: Pair): LogDifference {
  const { type, seq } = after ?? before!
  const eventType = typeof type === 'string' ? shownName(type) : undefined
  const subject = eventType === undefined ? 'the header' : `the ${eventType} event at restored seq ${describeKind(seq)}`
  if (!before || !after) return { index, eventType, message: `${subject} is ${after ? 'new' : 'gone'}` }

  const members = [...differencesOf(before, after, 'by-item')]
  const shown = members.slice(0, MEMBERS_SHOWN)
  const side = (which: 'before' | 'after'): string =>
    shown
      .map((member) => `${formatKeyPath(member.keyPath)}: ${describeMember(member[which], member.keyPath)}`)
      .join('\n')
  const message = `${subject} differs in ${plural(members.length, 'member')}`
  const [expected, observed] = [side('before'), side('after')]
  const sameLength = expected === observed ? ' (other text)' : ''
  return {
    index,
    eventType,
    message,
    keyPath: shownKeyPath(shown[0]!.keyPath),
    expected,
    observed: observed + sameLength,
  }
}

function describeMember(value: unknown, keyPath: KeyPath): string {
  if (value === ABSENT) return 'absent'
  if (Array.isArray(value)) return `a list of ${value.length}`
  if (isObject(value)) return `{${shorten(Object.keys(value).map(shownName).join(', '))}}`
  if (typeof value !== 'string') return JSON.stringify(value)
  const isVocabulary = VOCABULARY_KEYS.has(String(keyPath.at(-1))) && isName(value)
  return isVocabulary ? JSON.stringify(value) : `text of length ${value.length}`
}
