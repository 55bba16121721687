import { describe, expect, test } from 'vitest'
import type { Harm, Report } from '../../../src/report/model.ts'
import { rerunCommand } from '../../../src/report/reporters/rerun.ts'
import { describeResult } from '../../../src/report/reporters/result-text.ts'
import { terminal } from '../../../src/report/reporters/terminal/terminal.ts'
import { failed, hostileReport, passed, refused, reportOf, skipped, view } from '../../support/reports.ts'

const show = (report: Report, options = {}) => terminal(report, { ...view, ...options })
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index))

test('is short when all is well', async () => {
  expect(
    await show(
      reportOf(
        'gate',
        many(1200, (index) => passed(`${index}`)),
      ),
    ),
  ).toBe('gate: acme, format v4\n\nPASS 1,200 passed\n')
})

test('a failure says what broke, where, what to do and how to rerun it', async () => {
  const finding = {
    message: 'The kind is unknown.',
    column: 40,
    seq: 1,
    eventType: 'user/message',
    keyPath: ['data', 'content', 0],
    hint: 'Rename it.',
  }
  const report = reportOf('gate', [refused('my logs/session.jsonl', finding)], { args: ['gate', '--target', '3'] })
  expect(await show(report)).toMatchInlineSnapshot(`
    "gate: acme, format v4

    FAIL my logs/session.jsonl
      The kind is unknown.
      at        my logs/session.jsonl:3:40
      event     user/message, seq 1
      key       data.content[0]
      code      unknown-event-type
      hint      Rename it.
      rerun     dsh-conformance gate --target 3 --only 'my logs/session.jsonl'

    FAIL 1 failed
    "
  `)
})

test('repeats are told once, the commonest cause first', async () => {
  const report = reportOf('gate', [refused('rare', { code: 'seq-gap' }), ...many(50, (index) => refused(`f${index}`))])
  const text = await show(report)
  expect(text.match(/^FAIL .*/gm)).toEqual(['FAIL f0 and 49 more', 'FAIL rare', 'FAIL 51 failed'])
  expect(text).toContain('and 45 more; --verbose lists them')
  expect(await show(report, { verbose: true })).toContain('f49:3')
})

test('checks that share a code are still told apart', async () => {
  const report = reportOf('run', [failed('a/raw'), failed('a/zstd'), failed('b/raw', { message: 'Another promise.' })])
  expect((await show(report)).match(/^FAIL .*/gm)).toEqual(['FAIL a/raw and 1 more', 'FAIL b/raw', 'FAIL 3 failed'])
})

test('several faults of one result stand under one heading, with one command', async () => {
  const findings = ['a', 'b', 'c'].flatMap((code) => refused('s', { code }).findings)
  const text = await show(reportOf('gate', [{ ...refused('s'), findings }, refused('t')]))
  expect(text.match(/^FAIL .*|code +\w+$|rerun/gm)!.map((line) => line.replace(/ +/, ' '))).toEqual([
    'FAIL s',
    'code a',
    'code b',
    'code c',
    'rerun',
    'FAIL t',
    'rerun',
    'FAIL 2 failed',
  ])
})

test('a session is described once, however many findings it has', async () => {
  const session = (id: string) => {
    const findings = [{ code: 'a' }, { code: 'a', line: 9 }, { code: 'b' }, { code: 'c', severity: 'warning' as const }]
    const result = refused(id)
    const details = { ...result.details, conversation: { folder: `/home/${id}` } }
    return { ...result, details, findings: findings.flatMap((finding) => refused(id, finding).findings) }
  }
  const text = await show(reportOf('gate', [session('s'), session('t')]))
  expect(text.match(/\/home\/\w/g)).toEqual(['/home/s', '/home/t'])
  expect(describeResult(session('s')).match(/\/home\/\w/g)).toEqual(['/home/s'])
})

test('the cause that harms most comes first, and none that endangers data is hidden', async () => {
  const kind = (harm: Harm, index: number) => failed(`${harm}/${index}`, { harm, cause: `${harm} ${index}` })
  const common = many(3, (index) => failed(`common/${index}`, { harm: 'wrong-error', cause: 'one name' }))
  const results = [...common, ...many(22, (index) => kind('risks-data', index)), kind('loses-data', 0)]
  const text = await show(reportOf('run', results))
  expect(text.match(/(?<=^FAIL )[a-z-]+/gm)).toEqual(['loses-data', ...many(22, () => 'risks-data')])
  expect(text).toContain('1 more kind of error')
})

test('the subject takes one line, and a job does not repeat its name', async () => {
  const subject = { name: 'reference/v0-to-v1', formatVersion: 1, description: 'from v0' }
  expect(await show(reportOf('edge', [passed('a')], { subject }))).toMatch(
    /^edge: reference\/v0-to-v1, format v1 \(from v0\)\n\n/,
  )
  const parts = [{ prefix: 'edge/v0-to-v1/', command: 'edge', subject }]
  expect(await show(reportOf('verify', [passed('edge/v0-to-v1/a')], { parts }))).toMatch(/- {2}format v1, from v0\n/)
})

test('says how many snapshots were written', async () => {
  const findings = [{ severity: 'note' as const, code: 'snapshot-written', message: '' }]
  expect(await show(reportOf('gate', [{ ...passed('a'), findings }, passed('b')]))).toContain('Wrote 1 snapshot.')
})

test('a flood of different causes is cut short', async () => {
  const text = await show(
    reportOf(
      'gate',
      many(25, (index) => refused(`f${index}`, { code: `code-${index}` })),
    ),
  )
  expect(text).toContain('5 more kinds of error')
})

test('a run ends by naming the hooks that would unlock more', async () => {
  const lacking = (id: string, ...hooks: string[]) => skipped(id, 'needs-hook', { hooks })
  const results = [
    passed('a', { states: 1500, tried: { cuts: 1498, faults: 2 } }),
    lacking('b', 'live'),
    lacking('c', 'plant'),
    lacking('d', 'plant'),
    skipped('e', 'not-applicable', { declared: true }),
  ]
  expect(await show(reportOf('run', results))).toMatchInlineSnapshot(`
    "run: acme, format v4

    Tried 1,498 cuts, 2 faults.
    Skipped: 3 needs-hook, 1 not-applicable as the adapter declares.
    PASS 1 passed, 4 skipped

    Add to the adapter to unlock more checks
      member  checks
      plant        2
      live         1
    "
  `)
})

test('a run of nothing but skips does not look like a pass', async () => {
  expect(await show(reportOf('run', [skipped('a', 'not-applicable')]))).toContain('NOT JUDGED 1 skipped')
})

describe('an audit', () => {
  const healthy = [
    passed('p/a', { state: 'current', opens: true, sourceVersion: 4 }),
    {
      ...passed('p/b', { state: 'migration-required', opens: true, sourceVersion: 0 }),
      findings: [{ severity: 'note' as const, code: 'torn-tail', message: 'Torn.' }],
    },
  ]

  test('of a healthy store raises no alarm', async () => {
    const text = await show(reportOf('audit', healthy))
    expect(text).toContain('2 of 2 sessions will open.\nPASS')
    expect(text).not.toMatch(/Torn|WARN|FAIL/)
  })

  test('sets apart what was not judged, and says what stops the whole listing', async () => {
    const breaker = (id: string) => failed(id, {}, { state: 'damaged', opens: false, breaksListing: true })
    const results = [...healthy, breaker('p/c'), breaker('p/d'), passed('p/e', { state: 'not-judged', opens: null })]
    expect(await show(reportOf('audit', results))).toContain(
      '2 of 4 sessions will open; 1 not judged.\nDSH will list no session at all because of p/c and 1 more.',
    )
  })

  test('counts by state and generation, then gives each cause with its next step', async () => {
    const finding = {
      code: 'unknown-source-kind',
      file: 'p/c/session.jsonl',
      line: 4,
      intact: true,
      plugin: 'notes',
      hint: 'Keep the file.',
    }
    const blocked = failed('p/c', finding, { state: 'unsupported', opens: false, sourceVersion: 0 })
    expect(await show(reportOf('audit', [blocked, ...healthy]))).toMatchInlineSnapshot(`
      "audit: acme, format v4

      Sessions
        state               v0  v4  all  meaning
        current              -   1    1  already in this DSH's format
        migration-required   1   -    1  older; DSH migrates it and keeps the original
        unsupported          1   -    1  readable, but refused by this DSH

      FAIL p/c
        A rule is broken.
        at        p/c/session.jsonl:4
        plugin    notes
        data      intact
        code      unknown-source-kind
        hint      Keep the file.
        rerun     dsh-conformance audit --only p/c

      2 of 3 sessions will open.
      FAIL 2 passed, 1 failed
      "
    `)
  })
})

test('an edge shows the members that it changed', async () => {
  const changes = [
    {
      eventType: 'turn/end',
      events: 12,
      counts: { added: 12, changed: 0, removed: 5 },
      added: ['data.a', 'data.b'],
      changed: [],
      removed: ['data.c'],
    },
  ]
  expect(await show(reportOf('edge', [passed('law', { changes })]))).toMatch(
    /turn\/end +12 +added +data.a, data.b\n +turn\/end +5 +removed +data.c/,
  )
})

test('list gives rules and needs, and a writer names its files', async () => {
  const check = { ...skipped('a/b', undefined, { rules: ['API-1'], needs: ['files'] }), title: 'it holds' }
  expect(await show(reportOf('list', [check]))).toBe('a/b\n  it holds\n  rules: API-1; needs: files\n\n1 check\n')
  expect(await show(reportOf('init', [{ ...passed('adapter.ts'), title: 'written' }]))).toContain('written  adapter.ts')
})

test('of many steps, those around the fault are shown', () => {
  const steps = many(40, (index) => ({ operation: 'write', path: `f${index}`, ...(index === 20 && { fault: 'EIO' }) }))
  const text = describeResult(failed('a', { steps }))
  expect(text).toMatch(/\(14 earlier\)\n +write f14\n[^]*write f20 {2}<- EIO\n[^]*write f26\n +\(13 later\)/)
})

test('a narrow terminal gets wrapped text, and commands that are still whole', async () => {
  const words = '会话 and a good many other words '.repeat(6)
  const sessions = [
    failed('p/a', { message: words, hint: words }, { state: 'migration-required', opens: true, sourceVersion: 0 }),
  ]
  const lines = (await show(reportOf('audit', sessions), { columns: 40 })).split('\n')
  const width = (line: string) => line.replace(/\p{Script=Han}/gu, '..').length
  expect(lines.filter((line) => width(line) > 40)).toEqual(['  rerun     dsh-conformance audit --only p/a'])
})

test('colour is the only escape that reaches the terminal', async () => {
  const plain = await show(hostileReport(), { verbose: true })
  expect(plain.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\u202e]/u)
  expect(plain).toContain('\\u001b[31m')
  expect(plain).not.toMatch(/^\s*::|##\[/m)
  expect(await show(reportOf('run', [failed('a')]), { colour: true })).toContain('\u001b[31mFAIL')
})

describe('the rerun command', () => {
  const rerun = (id: string, platform: NodeJS.Platform, args = ['gate']) =>
    rerunCommand(reportOf('gate', [], { args }), id, ['x'], platform)

  test.each([
    ['a/b.jsonl', 'linux', 'x gate --only a/b.jsonl'],
    ["it's $HOME", 'linux', String.raw`x gate --only 'it'\''s $HOME'`],
    ['--srv--/s1', 'linux', 'x gate --only=--srv--/s1'],
    ['a\nb', 'linux', String.raw`x gate --only $'a\u000ab'`],
    ['my logs/a&b', 'win32', 'x gate --only "my logs/a&b"'],
    ["it's $HOME", 'win32', "x gate --only 'it''s $HOME'"],
  ] as const)('quotes %j for %s', (id, platform, command) => {
    expect(rerun(id, platform)).toBe(command)
  })

  test('puts its option before the end of options', () => {
    expect(rerun('a', 'linux', ['gate', '--', '-odd'])).toBe('x gate --only a -- -odd')
  })
})
