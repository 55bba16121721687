import { copyFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { skip } from '../../../src/report/skip.ts'
import { difference } from '../../../suites/support/difference.ts'
import { failureOf, refuses, rejectionOf, rejects, sameLog } from '../../../suites/support/expect.ts'
import { snapshot, unchanged } from '../../../suites/support/snapshot.ts'
import { scratch } from '../../support/scratch.ts'

describe('difference', () => {
  test('ignores key order and prototypes', () => {
    expect(difference(Object.assign(Object.create(null), { b: [1], a: 2 }), { a: 2, b: [1] })).toBeUndefined()
  })

  test.each([
    ['a missing member', [{}], [{ a: null }], { path: '[0].a', expected: 'null', observed: 'no such member' }],
    ['an undefined member', { a: undefined }, {}, { path: '.a', expected: 'no such member', observed: 'undefined' }],
    ['a lost __proto__ key', {}, JSON.parse('{"__proto__":{}}'), { path: '.__proto__' }],
    ['a number as text', '1', 1, { expected: '1', observed: '"1"' }],
    ['a date for an object', new Date(0), {}, { expected: '{}' }],
    ['a missing event', [], [{ seq: 0, type: 'turn/start' }], { expected: '1 in all: 0 turn/start', observed: 'none' }],
  ])('finds %s', (_, observed, expected, found) => {
    expect(difference(observed, expected)).toMatchObject(found)
  })

  test('shows only the surroundings of a change in a long text', () => {
    const text = 'x'.repeat(100_000)

    expect(difference(`${text}a`, `${text}b`)).toEqual({
      path: ' from character 99980',
      expected: `"${'x'.repeat(20)}b"`,
      observed: `"${'x'.repeat(20)}a"`,
    })
  })
})

describe('refusals', () => {
  test('a rejection with undefined is still a rejection', async () => {
    await expect(rejects(Promise.reject(undefined), 'hint')).resolves.toBeDefined()
  })

  test('success and another error fail differently', async () => {
    const codeOf = async (call) => (await failureOf(refuses(call, 'TypeError', 'hint')))?.code

    expect(await codeOf(Promise.resolve())).toBe('not-refused')
    expect(await codeOf(Promise.reject(new RangeError('no')))).toBe('wrong-error')
    expect(await codeOf(Promise.reject(new TypeError('no')))).toBeUndefined()
  })

  test("a skip is never taken for the provider's refusal", async () => {
    const call = Promise.resolve().then(() => skip('not-applicable', 'why'))

    await expect(rejectionOf(call)).rejects.toMatchObject({ name: 'CheckSkipped' })
  })
})

describe('snapshots', () => {
  const changes: Record<string, [(file: string) => void, string]> = {
    removal: [(file) => rmSync(file), 'log: absent'],
    'a new file': [(file) => writeFileSync(`${file}.bak`, 'x'), 'log.bak: a file of 1 bytes'],
    'other bytes': [(file) => writeFileSync(file, 'abd'), 'different ones'],
    'a touch': [(file) => utimesSync(file, 1, 1), 'new modification time'],
    'a copy in its place': [(file) => (copyFileSync(file, `${file}~`), renameSync(`${file}~`, file)), 'another inode'],
  }

  test.each(Object.entries(changes))('notice %s', (_, [change, observed]) => {
    const root = scratch({ 'session/log': 'abc' })
    const before = snapshot(root)

    change(join(root, 'session/log'))

    expect(() => unchanged(before, 'hint')).toThrow(observed)
  })

  test('notice a lock file only when asked to', () => {
    const root = scratch({ log: 'abc' })
    const [without, withLocks] = [snapshot(root), snapshot(root, { locks: true })]

    writeFileSync(join(root, 'session.lock'), '')

    expect(() => unchanged(without, 'hint')).not.toThrow()
    expect(() => unchanged(withLocks, 'hint')).toThrow('session.lock')
  })
})

test('a failed comparison has a digest, which a further loss behind the first one changes', () => {
  const log = (...texts: string[]): any => ({ header: { id: 's' }, inheritedEventCount: 0, events: texts })
  const digestOf = (observed) => {
    try {
      return sameLog(observed, log('one', 'two'), 'hint')
    } catch (error: any) {
      return error.failure.digest
    }
  }
  const known = log('', 'two')
  const digests = [known, log('', ''), { ...known, inheritedEventCount: 1 }, { ...known, header: {} }].map(digestOf)
  expect(new Set(digests).size).toBe(4)
  expect(digestOf({ ...known, header: { id: 's', more: 1 } })).toBe(digests[0])
})
