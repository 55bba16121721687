import { describe, expect, it } from 'vitest'
import { diagnose } from '../../../src/harness/execution/diagnosis.ts'
import type { CheckFailure } from '../../../src/harness/failure.ts'
import { failFor, type Trip } from '../../../suites/conversations/trips.ts'
import { refuses, same } from '../../../suites/support/expect.ts'
import { logLosses, losesNothing } from '../../../suites/support/losses.ts'

const OWN_HINT = "the check's own hint"
const event = (seq: number, data: unknown = {}) => ({ type: 'turn/start', seq, time: 1, data })
const log = (events: unknown[], inheritedEventCount = 0): any => ({ header: { id: 's' }, inheritedEventCount, events })

async function diagnosisOf(observe: () => unknown, cited = ['HND-13'], plainFaults?: Parameters<typeof diagnose>[2]) {
  const [ending] = await Promise.allSettled([(async () => observe())()])
  return diagnose(((ending as PromiseRejectedResult).reason as CheckFailure).failure, cited, plainFaults)
}

const changed = (before: unknown, after: unknown) => () =>
  same('events', [event(0, after)], [event(0, before)], OWN_HINT)

describe('the hint follows from the difference', () => {
  it.each([
    ['a\0b', 'ab', 'U+0000'],
    ['a\ud800', 'a\ufffd', 'lone surrogate'],
    [' a ', 'a', 'white space'],
    ['abcdef', 'abc', 'never cut it'],
    ['a中', 'a\ufffd\ufffd', 'one decoder'],
    ['e\u0301', '\u00e9', 'normalize'],
    ['a\r\nb', 'a\nb', 'CR and LF'],
    ['a😀b', 'a?b', 'four bytes'],
    ['1', 1, 'the type that it had'],
    [true, 1, 'the type that it had'],
    [2 ** 31, -(2 ** 31), 'every digit'],
    [{ a: null }, {}, 'value is null'],
    [{}, { a: null }, 'Leave out'],
    ['one', 'another', OWN_HINT],
  ])('%j comes back as %j', async (before, after, words) => {
    expect(await diagnosisOf(changed(before, after))).toMatchObject({
      hint: expect.stringContaining(words),
      harm: 'loses-data',
    })
  })

  it.each([
    [[0, 2, 1], 'events are out of order'],
    [[0, 1, 1], 'events come back twice'],
    [[0, 1], 'events are missing (HND-13)'],
  ])('the seqs %j come back', async (seqs, cause) => {
    const events = (each: number[]) => each.map((seq) => event(seq))
    expect(await diagnosisOf(() => same('events', events(seqs), events([0, 1, 2])))).toMatchObject({ cause })
  })

  it('a right refusal with the wrong name is no matter of data', async () => {
    const refusal = () => refuses(Promise.reject(new Error('busy')), 'SessionAlreadyOwnedError', OWN_HINT)
    expect(await diagnosisOf(refusal, ['API-8'])).toMatchObject({
      harm: 'wrong-error',
      hint: expect.stringContaining('`name`'),
    })
  })

  it('the inherited count is blamed only if the events are whole', async () => {
    const hintFor = async (events: unknown[]) =>
      (await diagnosisOf(() => losesNothing(log(events, 0), log([event(0)], 1), OWN_HINT))).hint
    expect([await hintFor([event(0)]), await hintFor([])]).toEqual([expect.stringContaining('inherited'), OWN_HINT])
  })

  it('migration is blamed only if an appended log is whole', async () => {
    const losses = logLosses(log([event(0)]), log([event(0, { a: 1 })]))
    const ruleFor = async (...routes: Trip['route'][]) => {
      const mishaps = routes.map((route) => ({ trip: { route, label: route, log: log([]) }, losses }))
      return (await diagnosisOf(() => failFor(mishaps))).rule
    }
    expect([await ruleFor('planted', 'appended'), await ruleFor('planted')]).toEqual(['HND-13', 'STO-1'])
  })
})

describe('one fault is one cause', () => {
  it('in whichever member and under whichever rule it shows', async () => {
    const first = await diagnosisOf(changed({ a: null }, {}), ['HND-13'])
    const second = await diagnosisOf(changed([{ b: null }], [{}]), ['STO-1'])
    expect([second.cause, first.rule, second.rule]).toEqual([first.cause, 'HND-13', 'STO-1'])
  })

  it('and a check is not blamed for what also fails in plain use', async () => {
    const plain = { name: 'events are missing', rule: 'HND-13', hint: 'start there' }
    const found = await diagnosisOf(() => same('events', [], [event(0)], OWN_HINT), ['CAN-1'], [plain])
    expect(found).toMatchObject({ rule: 'HND-13', cause: plain.name, hint: plain.hint })
  })
})
