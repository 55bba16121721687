import fc from 'fast-check'
import { expect, test } from 'vitest'
import { errnoOf, ifPresent, LimitError, LogError } from '../../../../src/logs/bytes/errors.ts'
import { resolveLimits } from '../../../../src/logs/bytes/limits.ts'
import { checkLimits, parseRow } from '../../../../src/logs/bytes/rows.ts'

function failureOf(call: () => unknown) {
  try {
    call()
  } catch (error) {
    return error as LogError
  }
  throw new Error('it did not fail')
}

const depthOf = (value: unknown): number =>
  typeof value === 'object' && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0

test('a CR at the end of a line changes nothing', () => {
  expect(parseRow('{"a":1}\r', 1)).toEqual({ a: 1 })
})

test.each([
  ['', 'blank-line', undefined],
  [' \r', 'blank-line', undefined],
  ['\uFEFF{"text":"secret"}', 'byte-order-mark', undefined],
  ['{"text":"secret",}', 'invalid-json', 18],
  ['{"text":"secret"} x', 'invalid-json', 19],
  ['secret', 'invalid-json', undefined],
  ['{"text":"secret', 'invalid-json', 16],
])('%j is refused as %s without being quoted', (text, code, column) => {
  const error = failureOf(() => parseRow(text, 7))
  expect([error.name, error.code, error.details.line, error.details.column]).toEqual([
    'DamagedLogError',
    code,
    7,
    column,
  ])
  expect(JSON.stringify([error.message, error.details, error.cause])).not.toContain('secret')
})

test('two million nested arrays are past a limit, which can be raised', () => {
  const error = failureOf(() => parseRow('['.repeat(2e6) + ']'.repeat(2e6), 3))
  expect(error).toBeInstanceOf(LimitError)
  expect(error).toMatchObject({
    code: 'nesting-limit',
    message: expect.stringContaining('limit of 1000'),
    details: { line: 3 },
  })
  expect(parseRow('['.repeat(1001) + ']'.repeat(1001), 3, resolveLimits({ maxNesting: 1001 }))).toHaveLength(1)
})

test('exactly the rows that nest deeper than the limit are refused, whatever their strings hold', () => {
  const noise = fc.string({ unit: fc.constantFrom('[', '{', '"', '\\', ']', '}') })
  const property = fc.property(fc.jsonValue({ maxDepth: 5 }), noise, fc.nat(5), (value, text, maxNesting) => {
    const row = [text, value, text]
    const parse = () => parseRow(JSON.stringify(row), 1, resolveLimits({ maxNesting }))
    if (depthOf(row) > maxNesting) expect(parse).toThrow(LimitError)
    else expect(parse).not.toThrow()
  })
  fc.assert(property, { seed: 2, numRuns: 500 })
})

test('brackets in a string that never ends are damage, not nesting', () => {
  expect(failureOf(() => parseRow(`"${'['.repeat(2000)}`, 1)).code).toBe('invalid-json')
})

test('a writer can ask whether a line will be readable', () => {
  const limits = resolveLimits({ maxLineBytes: 8, maxNesting: 2 })
  expect(() => checkLimits('[["ab"]]', limits)).not.toThrow()
  expect(failureOf(() => checkLimits('"开发开"', limits)).code).toBe('line-size-limit')
  expect(failureOf(() => checkLimits('[[[]]]', limits)).code).toBe('nesting-limit')
})

test('only ENOENT means that a path is absent, and our own codes are no errnos', async () => {
  await expect(ifPresent(Promise.reject({ code: 'ENOENT' }))).resolves.toBeUndefined()
  await expect(ifPresent(Promise.reject({ code: 'EIO' }))).rejects.toEqual({ code: 'EIO' })
  expect([null, { code: 20 }, new LimitError('nesting-limit', '')].map(errnoOf)).toEqual([
    undefined,
    undefined,
    undefined,
  ])
})
