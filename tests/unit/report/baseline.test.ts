import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { applyBaseline, withoutBaseline } from '../../../src/report/baseline/apply.ts'
import { type BaselineEntry, readBaseline, writeBaseline } from '../../../src/report/baseline/file.ts'
import { updateBaseline } from '../../../src/report/baseline/update.ts'
import type { Report } from '../../../src/report/model.ts'
import { failed, passed, refused, reportOf, skipped } from '../../support/reports.ts'
import { scratch } from '../../support/scratch.ts'

const check = { id: 'a', code: 'rule-broken', reason: 'Known.' }
const fixture = { id: 'a', code: 'unknown-event-type', sourceVersion: 2, line: 3, reason: 'Known.' }

/** Each result's status, or for a failure its last code. */
function judged(report: Report, entries: BaselineEntry[]) {
  const { results } = applyBaseline(report, entries)
  return Object.fromEntries(
    results.map(({ id, status, findings }) => [id, status === 'failed' ? findings.at(-1)?.code : status]),
  )
}

describe('applying', () => {
  test('a known failure is expected, keeps its findings and carries the reason', () => {
    const report = applyBaseline(reportOf('run', [failed('a'), failed('b'), passed('c')]), [check])
    expect(report.summary).toEqual({ passed: 1, failed: 1, expected: 1, skipped: 0 })
    expect(report.results[0]).toEqual({ ...failed('a'), status: 'expected', details: { expectedBecause: 'Known.' } })
  })

  test.each([
    ['passes', passed('a'), 'baseline-no-longer-fails'],
    ['is skipped', skipped('a', 'not-applicable'), 'baseline-no-longer-fails'],
    ['has another code', failed('a', { code: 'timeout' }), 'baseline-fails-differently'],
    [
      'has a further error',
      { ...failed('a'), findings: [...failed('a').findings, ...failed('a', { code: 'crash' }).findings] },
      'baseline-fails-differently',
    ],
  ])('an entry whose check %s fails the run', (_, result, code) => {
    expect(judged(reportOf('run', [result]), [check])).toEqual({ a: code })
  })

  test('one of two expected errors going away fails the run', () => {
    expect(judged(reportOf('run', [failed('a')]), [check, { ...check, code: 'crash' }])).toEqual({
      a: 'baseline-fails-differently',
    })
  })

  test('an entry that names nothing fails the run', () => {
    expect(judged(reportOf('run', [passed('b')]), [check])).toEqual({ b: 'passed', a: 'baseline-names-nothing' })
  })

  test.each([
    ['the same refusal', refused('a'), 'expected'],
    ['other wording', refused('a', { message: 'Reworded.' }), 'expected'],
    ['another line', refused('a', { line: 4 }), 'baseline-fails-differently'],
    ['another source version', refused('a', {}, { sourceVersion: 3 }), 'baseline-fails-differently'],
    ['a malformed fixture', refused('a', {}, { verdict: 'malformed' }), 'baseline-not-allowed'],
    ['a fixture past a limit', refused('a', {}, { verdict: 'not-judged' }), 'baseline-not-allowed'],
  ])('in the gate, %s', (_, result, outcome) => {
    expect(judged(reportOf('gate', [result]), [fixture])).toEqual({ a: outcome })
  })

  test("a foreign catalog's message is pinned", () => {
    const foreign = (message: string) =>
      reportOf('gate', [refused('a', { message })], { subject: { name: 'x', foreign: true } })
    const entries = updateBaseline(foreign('one'), [], false)
    expect(judged(foreign('one'), entries)).toEqual({ a: 'expected' })
    expect(judged(foreign('two'), entries)).toEqual({ a: 'baseline-fails-differently' })
  })

  test.each([
    ['--only', { only: ['b'] }],
    ['the paths', { within: ['b'] }],
    ['this shard', { shard: { index: 1, count: 2, ids: ['a', 'b'] } }],
  ])('an entry outside %s is not judged, and survives an update', (_, selection) => {
    const report = reportOf('run', [passed('b')], { selection })
    expect(judged(report, [check])).toEqual({ b: 'passed' })
    expect(updateBaseline(report, [check], false)).toEqual([check])
  })

  test('of the shards, the first alone reports an entry that names nothing', () => {
    const shard = (index: number) => reportOf('run', [], { selection: { shard: { index, count: 2, ids: ['b', 'c'] } } })
    expect([judged(shard(1), [check]), judged(shard(2), [check])]).toEqual([{ a: 'baseline-names-nothing' }, {}])
  })

  test('entries for another command or subject are left alone', () => {
    const entries = [{ ...check, command: 'edge' }, { ...check, command: 'run', subject: 'other' }, fixture]
    expect(judged(reportOf('run', [passed('a')]), entries)).toEqual({ a: 'passed' })
  })

  test('an entry for a skip, which verify needs, does not disturb run', () => {
    const entries = [{ ...check, code: 'needs-hook' }]
    const report = reportOf('run', [skipped('a', 'needs-hook')])
    expect(judged(report, entries)).toEqual({ a: 'skipped' })
    expect(updateBaseline(report, entries, false)).toEqual(entries)
  })

  test('can be undone', () => {
    const report = reportOf('run', [
      failed('a'),
      passed('b'),
      skipped('c', 'not-applicable'),
      failed('d', { code: 'crash' }),
      { ...passed('e', { declared: true, expectedBecause: 'An exception to a law.' }), status: 'expected' },
    ])
    const entries = ['a', 'b', 'c', 'd', 'gone'].map((id) => ({ ...check, id }))
    expect(withoutBaseline(applyBaseline(report, entries))).toEqual(report)
  })
})

describe('in a report of several jobs', () => {
  const parts = [
    { prefix: 'run/one/', command: 'run', subject: { name: 'first' } },
    { prefix: 'run/two/', command: 'run', subject: { name: 'second' } },
    { prefix: 'gate/', command: 'gate', subject: { name: 'reference' } },
  ]
  const report = reportOf('verify', [failed('run/one/a'), passed('run/two/a'), refused('gate/a')], { parts })

  test("entries have the job's own ids, so that its command can share them", () => {
    const entries = updateBaseline(report, [], true)
    expect(entries).toMatchObject([
      { command: 'gate', id: 'a', line: 3 },
      { command: 'run', subject: 'first', id: 'a' },
    ])
    expect(judged(report, entries)).toEqual({ 'run/one/a': 'expected', 'run/two/a': 'passed', 'gate/a': 'expected' })
    expect(judged(reportOf('gate', [refused('a')]), entries)).toEqual({ a: 'expected' })
  })

  test('an entry for an adapter that is gone names nothing, while one for audit is left alone', () => {
    const entries = [
      { ...check, command: 'run', subject: 'third' },
      { ...check, command: 'audit' },
    ]
    expect(Object.entries(judged(report, entries)).slice(3)).toEqual([['run/third/a', 'baseline-names-nothing']])
  })
})

describe('updating', () => {
  test('keeps written reasons, adds new failures, and drops what is no longer true', () => {
    const report = reportOf('gate', [refused('z', { message: 'Why z.' }), refused('a', { line: 9 }), passed('fixed')])
    const entries = [fixture, { ...fixture, id: 'fixed' }, { ...fixture, id: 'gone' }]
    expect(updateBaseline(report, entries, false)).toEqual([
      { ...fixture, command: 'gate', line: 9 },
      { ...fixture, command: 'gate', id: 'z', reason: 'Why z.' },
    ])
  })

  test('never expects a malformed fixture', () => {
    expect(updateBaseline(reportOf('gate', [refused('a', {}, { verdict: 'malformed' })]), [fixture], false)).toEqual([])
  })
})

describe('the file', () => {
  const read = (content: string | Uint8Array) => readBaseline(join(scratch({ 'b.json': content }), 'b.json'))
  const text = JSON.stringify({ schema: 1, entries: [check] }, null, 2)

  test('reads what was written', async () => {
    const file = join(scratch(), 'new/folder/b.json')
    await writeBaseline(file, [fixture])
    expect(await readBaseline(file)).toEqual([fixture])
  })

  test('a byte-order mark and CRLF change nothing', async () => {
    expect(await read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual([check])
  })

  test.each([
    ['', 'it is empty'],
    ['{\n  "schema": 1,\n  "entries": [],\n}', /not valid JSON: .* at line 4, column 1/],
    ['['.repeat(200_000), 'nested too deeply'],
    [Buffer.from(`\uFEFF${text}`, 'utf16le'), 'not UTF-8'],
    ['{"schema":1,"entries":[{"command":"Gate","id":"a","code":"b","reason":"c"}]}', 'entries[0].command'],
    ['{"schema":2,"entries":[]}', 'schema: expected 1'],
    ['{"schema":1,"entries":[{"id":"a","code":"b"}]}', 'entries[0].reason: expected string, but it is missing'],
    ['{"schema":1,"entries":[{"id":"a","code":"b","reason":"c","lines":1}]}', 'Unrecognized key: "lines"'],
  ])('a bad one is refused with the cause (%#)', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message)
  })
})
