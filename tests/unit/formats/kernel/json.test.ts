import { runInNewContext } from 'node:vm'
import { describe, expect, test } from 'vitest'
import { shorten } from '../../../../src/base/shorten.ts'
import { isLosslessJson, snapshotJson } from '../../../../src/formats/kernel/json.ts'
import {
  describeKind,
  describeValue,
  formatKeyPath,
  identify,
  quoteName,
} from '../../../../src/formats/kernel/wording.ts'

const cycle: any = { list: [] }
cycle.list.push(cycle)
const holed = [1, 2]
Reflect.deleteProperty(holed, 0)

describe('lossless JSON', () => {
  test.each([
    ['scalars', [null, true, '', '\ud800', 0, -1.5, 2 ** 60]],
    ['a scalar alone', 'a'],
    ['empty containers', [[], {}]],
    ['an object without a prototype', Object.assign(Object.create(null), { a: 1 })],
    ['values of another realm', runInNewContext('({ list: [{ a: 1 }] })')],
    ['an own __proto__ key', JSON.parse('{"__proto__":{"a":1},"b":2}')],
  ])('keeps %s', (_, value) => {
    expect(JSON.stringify(snapshotJson(value))).toBe(JSON.stringify(value))
  })

  test.each([
    ['undefined', undefined],
    ['-0', -0],
    ['NaN', Number.NaN],
    ['an infinity', Infinity],
    ['a bigint', 1n],
    ['a symbol', Symbol('s')],
    ['a function', () => 1],
    ['a class instance', new Date(0)],
    ['an object that inherits from a bare one', Object.create(Object.create(null))],
    ['an array subclass', new (class extends Array {})()],
    ['a hole', holed],
    ['an extra key on an array', Object.assign([1], { extra: 1 })],
    ['a hole hidden by an extra key', Object.assign(holed.slice(), { extra: 1 })],
    ['a symbol key', { [Symbol('s')]: 1 }],
    ['a hidden key', Object.defineProperty({}, 'a', { value: 1 })],
    ['a cycle', cycle],
  ])('refuses %s, at any depth', (_, value) => {
    expect([isLosslessJson(value), isLosslessJson({ a: [value] })]).toEqual([false, false])
    expect(snapshotJson(value)).toBeUndefined()
  })

  test('a snapshot is frozen, detached, copies a shared value at each use and reads a getter once', () => {
    let reads = 0
    const shared = { n: 1 }
    const copy: any = snapshotJson({
      a: shared,
      b: [shared],
      get c() {
        return ++reads
      },
    })
    shared.n = 2

    expect(copy).toEqual({ a: { n: 1 }, b: [{ n: 1 }], c: 1 })
    expect(copy.a).not.toBe(copy.b[0])
    expect([copy, copy.a, copy.b].every(Object.isFrozen)).toBe(true)
  })

  test('depth is no limit', () => {
    expect(isLosslessJson(JSON.parse('['.repeat(50_000) + ']'.repeat(50_000)))).toBe(true)
  })
})

describe('wording', () => {
  test('a key path reads like code, and an odd key stays on one line', () => {
    expect(formatKeyPath(['data', 'a/b', 0, 'a\nb'])).toBe('data["a/b"][0]["…"]')
    expect(formatKeyPath(['a\nb'], shorten)).toBe('["a\\nb"]')
  })

  test('only what looks like an identifier is quoted', () => {
    expect(['demo/kind', 'my private words', 7].map(describeValue)).toEqual(['"demo/kind"', 'a string', '7'])
    expect(['', [], [1], {}, null, undefined, -0].map(describeKind).join()).toBe(
      'an empty string,an empty array,an array,an object,null,absent,-0',
    )
  })

  test('a thing is named by its id, or by what stands in its place', () => {
    expect(['call_1|fc_2', 3, 'my private words', undefined].map((id) => identify('call', id))).toEqual([
      'call "call_1|fc_2"',
      'call 3',
      'a call whose id is free text',
      'a call whose id is absent',
    ])
  })

  test('what is too long for a name is left out', () => {
    expect(quoteName('x'.repeat(5000))).toBe('"…"')
  })
})
