import { expect, it } from 'vitest'
import { ABSENT, differencesOf, digestOfDifferences } from '../../../src/base/differences.ts'

it('finds every difference, with uneven lists whole or by item', () => {
  const [before, after] = [
    { a: { b: 1 }, list: [1, 2], gone: undefined },
    { list: [1], a: { b: 2 } },
  ]
  expect([...differencesOf(before, after)]).toEqual([
    { keyPath: ['a', 'b'], before: 1, after: 2 },
    { keyPath: ['list'], before: [1, 2], after: [1] },
    { keyPath: ['gone'], before: undefined, after: ABSENT },
  ])
  expect([...differencesOf(before, after, 'by-item')][1]).toEqual({ keyPath: ['list', 1], before: 2, after: ABSENT })
})

it('walks values that are too deep for the stack', () => {
  const nested = (leaf: number) => JSON.parse(`${'['.repeat(50_000)}${leaf}${']'.repeat(50_000)}`)
  expect(Array.from(differencesOf(nested(1), nested(2)), ({ keyPath }) => keyPath.length)).toEqual([50_000])
})

it('gives a digest that a further loss changes, and other values do not', () => {
  const log = (time: number) => ['one', 'two'].map((text) => ({ time: time * 1e9, text }))
  const digest = digestOfDifferences(log(1), log(2))
  expect(digestOfDifferences(log(3), log(4))).toBe(digest)
  expect(digestOfDifferences(log(1), log(2).slice(0, 1))).not.toBe(digest)
  expect(digestOfDifferences(log(1), log(2).with(1, { time: 2e9, text: 't' }))).not.toBe(digest)
})

it('keeps a count in the digest, but not a fraction, which may be drawn or measured', () => {
  const digest = (value) => digestOfDifferences({ value: 0 }, { value })
  expect(digest(0.25)).toBe(digest(0.75))
  expect(digest(1)).not.toBe(digest(2))
})
