import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { applyBaseline, withoutBaseline } from '../../../src/report/baseline/apply.ts'
import { type BaselineEntry, baselineText, readBaseline } from '../../../src/report/baseline/file.ts'
import { updateBaseline } from '../../../src/report/baseline/update.ts'
import type { Finding, Report } from '../../../src/report/model.ts'
import { causesOf } from '../../../src/report/reporters/causes.ts'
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
    const pinned = updateBaseline(reportOf('run', [failed('a')]), [check], false)
    const report = applyBaseline(reportOf('run', [failed('a'), failed('b'), passed('c')]), pinned)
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
      { ...fixture, command: 'gate', line: 9, pin: expect.any(String) },
      { ...fixture, command: 'gate', id: 'z', reason: 'Why z.', pin: expect.any(String) },
    ])
  })

  test('never expects a malformed fixture', () => {
    expect(updateBaseline(reportOf('gate', [refused('a', {}, { verdict: 'malformed' })]), [fixture], false)).toEqual([])
  })
})

describe('a pin', () => {
  const pinOf = (report: Report) => updateBaseline(report, [], false)
  const run = (finding: Partial<Finding>, details = {}) => reportOf('run', [failed('a', finding, details)])
  const warnings = (report: Report, entries: BaselineEntry[]) =>
    causesOf(applyBaseline(report, entries), 'warning').map(({ occurrences }) => occurrences[0].finding.code)

  test.each([
    ['run', { observed: '3 events' }, { observed: '2 events' }],
    ['run', { observed: 'the first', digest: 'one' }, { observed: 'the first', digest: 'all' }],
    ['edge', { digest: 'one' }, { digest: 'all' }],
    ['gate', { eventType: 'acme/a' }, { eventType: 'acme/b' }],
    ['release', { message: 'It lacks a.' }, { message: 'It lacks a and b.' }],
    ['audit', { seq: 40 }, { seq: 2 }],
    ['migrate', { message: '1 row is lost' }, { message: '5200 rows are lost' }],
  ])('in %s, %j does not stand for %j', (command, known, later) => {
    const report = (finding: Partial<Finding>) => reportOf(command, [refused('a', finding)])
    expect(judged(report(known), pinOf(report(known)))).toEqual({ a: 'expected' })
    expect(judged(report(later), pinOf(report(known)))).toEqual({ a: 'baseline-fails-differently' })
  })

  test('covers a further error with the same code, and a session that no longer opens', () => {
    const twice = { ...failed('a'), findings: [...failed('a').findings, ...failed('a', { seq: 2 }).findings] }
    const audit = (opens: boolean) => reportOf('audit', [failed('a', {}, { opens, resumes: false })])
    expect(judged(reportOf('run', [twice]), pinOf(run({})))).toEqual({ a: 'baseline-fails-differently' })
    expect(judged(audit(false), pinOf(audit(true)))).toEqual({ a: 'baseline-fails-differently' })
  })

  test.each([
    ["ENOENT, open '/home/a/x/log'", "ENOENT, open 'C:\\Users\\b\\log'"],
    ['Error: no\nat put (/a/p.js:1:2)', 'Error: no\nat async put (/b/p.js:9:9)'],
    ['127.0.0.1:40123 after 12 ms', '127.0.0.1:5432 after 7ms'],
    ['inode 12, table t_0c1f2e3daa', 'inode 345, table t_ffeeddccbb'],
  ])('is the same for %j and %j', (here, there) => {
    expect(pinOf(run({ observed: here, after: 'one call' }))).toEqual(pinOf(run({ observed: there, after: 'another' })))
  })

  test("of an edge does not depend on the seed's smallest case", () => {
    const edge = (message: string) => reportOf('edge', [failed('a', { message, digest: 'same' })])
    expect(judged(edge('3 of 90 logs'), pinOf(edge('2 of 60 logs')))).toEqual({ a: 'expected' })
  })

  test('of a skip that verify fails does not depend on its reason', () => {
    const gap = (message: string) => run({ code: 'not-observable', message }, { why: 'not-observable' })
    expect(judged(gap('no signals here'), pinOf(gap('no locks here')))).toEqual({ a: 'expected' })
  })

  test('that is missing gives a warning, until an update adds it and keeps the reason', () => {
    const report = run({ observed: 'Private words' })
    const updated = updateBaseline(report, [check], false)
    expect(judged(report, [check])).toEqual({ a: 'expected' })
    expect(warnings(report, [check])).toEqual(['baseline-not-pinned'])
    expect(updated).toEqual([{ ...check, command: 'run', pin: expect.stringMatching(/^[\da-f]{16}$/) }])
    expect(warnings(report, updated)).toEqual([])
  })

  test('of --exhaustive is kept beside the other', () => {
    const wide = (observed: string) => ({ ...run({ observed }), subject: { name: 'acme', exhaustive: true } })
    const narrow = pinOf(run({ observed: '3' }))
    const both = updateBaseline(wide('30'), narrow, false)
    expect(warnings(wide('30'), narrow)).toEqual(['baseline-not-pinned'])
    expect([run({ observed: '3' }), wide('30'), wide('31')].map((report) => judged(report, both).a)).toEqual([
      'expected',
      'expected',
      'baseline-fails-differently',
    ])
  })

  test('replaces a foreign message that quotes a log', () => {
    const message = 'bad row: my private words'
    const report = reportOf('gate', [refused('a', { message: 'bad row: …' })], {
      subject: { name: 'x', foreign: true },
    })
    const entries = [{ ...fixture, message, reason: message }]
    expect(judged(report, entries)).toEqual({ a: 'expected' })
    expect(JSON.stringify([applyBaseline(report, entries), updateBaseline(report, entries, false)])).not.toContain(
      'private',
    )
  })
})

describe('the file', () => {
  const read = (content: string | Uint8Array) => readBaseline(join(scratch({ 'b.json': content }), 'b.json'))
  const text = JSON.stringify({ schema: 1, entries: [check] }, null, 2)

  test('reads what was written', async () => {
    const pinned = { ...fixture, pin: 'a', exhaustivePin: 'b' }
    expect(await read(baselineText([fixture, pinned]))).toEqual([fixture, pinned])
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
