// The comparison of two logs alone, as the gate uses it: with no edge to try again, and perhaps no times to follow.

import { describe, expect, test } from 'vitest'
import { conversationDamage, describeDamage } from '../../../src/conversation/compare.ts'
import { renumbering } from '../../../src/formats/renumber.ts'
import { toEvent } from '../../../src/formats/seq-lists.ts'
import { talks } from '../../../src/generators/talks.ts'
import { DAMAGE_TO_VALUES, OTHER_DAMAGE, RESTRUCTURING } from '../jobs/edge/rewrites.ts'

const logs = talks(4)
  .filter(({ name }) => !/many (steps|lines)/.test(name))
  .map(({ rows }) => rows.map((row, seq) => ({ ...toEvent(row, seq), time: 0 })))

function rewritten(events, rewrite) {
  const seqs = renumbering()
  const cut = events.findLastIndex(({ type }) => type === 'session/end-seed')
  return rewrite(events, cut).flatMap((heirs, seq) => seqs.replace(events[seq], [heirs].flat()))
}

describe('where every time is 0', () => {
  test.for(Object.entries({ ...DAMAGE_TO_VALUES, ...OTHER_DAMAGE }))('what %s is damage', ([, rewrite]) => {
    expect(logs.some((events) => conversationDamage(events, rewritten(events, rewrite)).length > 0)).toBe(true)
  })

  test.for(Object.entries(RESTRUCTURING))('what %s is not taken for a lost or changed value', ([, rewrite]) => {
    const damage = logs.flatMap((events) => conversationDamage(events, rewritten(events, rewrite)))
    const certain = damage.filter(({ kind, doubt }) => !doubt && (kind === 'lost' || kind === 'altered'))
    expect(certain.map(describeDamage)).toEqual([])
  })

  test('an event that is added in the same format, as a repair adds one, is no damage', () => {
    const closing = { type: 'step/end', time: 0, data: { turn: 1, step: 1 } }
    const adding = (events) => events.map((event) => (event.type === 'step/start' ? [event, closing] : event))
    expect(logs.flatMap((events) => conversationDamage(events, rewritten(events, adding)))).toEqual([])
  })
})

test('damage is described by its place, without its text', () => {
  const before = [{ type: 'feedback/record', seq: 0, time: 0, data: { text: 'my secret' } }]
  const damage = conversationDamage(before, [{ ...before[0]!, data: { text: 'my' } }])
  expect(damage).toMatchObject([{ kind: 'altered', before: 'my secret', after: 'my' }])
  expect(describeDamage(damage[0]!)).toBe('data.text of the feedback/record at seq 0 has another value')
})
