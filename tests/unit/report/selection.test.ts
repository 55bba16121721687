import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { idMatcher, patternsBelow, scopeOf, select } from '../../../src/report/selection.ts'

const pick = (ids: string[], options: Parameters<typeof select>[2]) => select(ids, (id) => id, options).selected
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `case-${index}/session.jsonl`)

describe('only', () => {
  test.each([
    ['torn-tail/resumes/raw', 'torn-tail/resumes/raw', true],
    ['torn-tail', 'torn-tail/resumes/raw', true],
    ['torn-tail/', 'torn-tail/resumes/raw', true],
    ['./torn-tail', 'torn-tail/resumes/raw', true],
    ['torn', 'torn-tail/resumes/raw', false],
    ['torn-tail/*', 'torn-tail/resumes/raw', true],
    ['**/zstd', 'torn-tail/resumes/raw', false],
    ['{torn-tail,handles}/**', 'handles/a', true],
    ['**/*.jsonl', '../../elsewhere/.hidden/session.jsonl', true],
    ['../elsewhere/*', '../elsewhere/a/session.jsonl', true],
    ['odd [1] (x)/{a}!', 'odd [1] (x)/{a}!', true],
    ['!negated', 'anything', false],
    ['', 'anything', false],
  ])('%s against %s: %s', (pattern, id, matches) => {
    expect(idMatcher([pattern])(id)).toBe(matches)
  })

  test('keeps the order of the items, and records the patterns', () => {
    expect(select(['b/1', 'c/1', 'a/1'], (id) => id, { only: ['a', 'b'] })).toEqual({
      selected: ['b/1', 'a/1'],
      selection: { only: ['a', 'b'] },
    })
  })

  test('selecting nothing cannot run, and the message shows an id', () => {
    expect(() => pick(['a/1'], { only: ['z'] })).toThrow('no id matches z. Ids look like a/1')
    expect(() => pick([], {})).toThrow('nothing to run')
  })

  test.each([
    ['run', ['**']],
    ['run/acme/handles/*', ['handles/*']],
    ['run/*/handles', ['handles']],
    ['run/other/handles', []],
    ['gate/**', []],
    ['**/zstd', ['**/zstd']],
  ])('below run/acme/, %s leaves %j', (pattern, left) => {
    expect(patternsBelow('run/acme/', pattern)).toEqual(left)
  })
})

describe('shard', () => {
  test('every id is in one shard, and sizes differ by one at most', () => {
    const property = fc.property(
      fc.uniqueArray(fc.string(), { minLength: 1 }),
      fc.integer({ min: 1, max: 9 }),
      (ids, count) => {
        const shares = Array.from({ length: count }, (_, index) =>
          pick(ids, { shard: { index: index + 1, count, mayBeEmpty: true } }),
        )
        const sizes = shares.map((share) => share.length)
        expect(shares.flat().toSorted()).toEqual(ids.toSorted())
        expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1)
      },
    )
    fc.assert(property, { seed: 1 })
  })

  test('does not depend on the order of discovery, and a new id moves few others', () => {
    const shard = { index: 2, count: 4 }
    const share = pick(numbered(400), { shard })
    expect(pick(numbered(400).toReversed(), { shard }).toReversed()).toEqual(share)
    const grown = new Set(pick(['a-new-one', ...numbered(400)], { shard }))
    expect(share.filter((id) => !grown.has(id)).length).toBeLessThanOrEqual(1)
  })

  test('an empty shard cannot run', () => {
    expect(() => pick(['a'], { shard: { index: 2, count: 2 } })).toThrow('Shard 2/2 is empty')
  })
})

test.each([
  ['snapshots', 'snapshots/a/session.jsonl', true],
  ['snapshots', 'snapshots-old/session.jsonl', false],
  ['a/session.jsonl', 'a/session.jsonl', true],
  ['', 'a/session.jsonl', true],
  ['.', '../a/session.jsonl', false],
  ['..', 'a/session.jsonl', true],
  ['..', '../a/session.jsonl', true],
  ['..', '../../a/session.jsonl', false],
  ['../..', '../a/session.jsonl', true],
])('a search of "%s" covers %s: %s', (folder, id, covered) => {
  expect(scopeOf({ within: [folder] })(id)).toBe(covered)
})
