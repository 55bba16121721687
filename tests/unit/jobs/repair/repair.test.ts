import fs from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { eventsOf } from '../../../../src/contract/api.ts'
import { interpose } from '../../../../src/harness/faults/interpose.ts'
import { after, failing } from '../../../../src/harness/faults/traps.ts'
import { Watch } from '../../../../src/harness/faults/watch.ts'
import { audit, migrate, record, repair } from '../../../../src/jobs/index.ts'
import { systemError } from '../../../../src/logs/bytes/errors.ts'
import { tryFlock } from '../../../../src/logs/bytes/flock.ts'
import { encodeFrame } from '../../../../src/logs/bytes/zstd.ts'
import { JsonlProvider } from '../../../../src/reference/provider/provider.ts'
import { cli } from '../../../support/cli.ts'
import { childLog, snapshotTree } from '../../../support/stores.ts'
import {
  alarms,
  CACHE,
  codes,
  corrections,
  createHome,
  framed,
  outcomes,
  plain,
  putFile,
  S,
  turns,
  withBlankLine,
} from './homes.ts'

interpose()

const [V0, V3, V4] = ['session.jsonl', 'session.v3.jsonl', 'session.v4.jsonl'].map((name) => `${S}/${name}`)
const ZSTD = `${V4}.zstd`
const [ONE, TWO] = [turns(4, 1), turns(4, 2)]
const MOVED = 'sessions/--moved--/s/session.v4.jsonl'
const otherTurn = (log) => ({
  ...log,
  rows: log.rows.map((row, index) => (index < ONE.rows.length ? row : { ...row, time: row.time + 1 })),
})

async function eventsIn(root: string, id = 's') {
  const compression = fs.readdirSync(`${root}/--srv--/${id}`).some((name) => name.endsWith('.zstd')) ? 'zstd' : 'none'
  const provider = new JsonlProvider({ root, compression })
  return provider
    .open(id, 'read')
    .then(async (handle) => eventsOf(await handle.read()))
    .finally(() => provider.dispose())
}

/** The rows with which a second writer closes the turn that is open at `seq`. */
const closers = (seq: number) => [
  { type: 'step/end', seq, time: 9, data: { turn: 1, step: 1 } },
  { type: 'turn/end', seq: seq + 1, time: 9, data: { turn: 1, reason: { kind: 'interrupted' } } },
  { type: 'session/end-seed', seq: seq + 2, time: 9, data: {} },
]
const spliced = (at: number, rows) => plain({ ...TWO, rows: TWO.rows.toSpliced(at, 0, ...rows) })

const STEP_END = TWO.rows.findIndex(({ type }) => type === 'step/end')
const [head, body] = [plain({ ...TWO, rows: [] }), plain(TWO).replace(/^.*\n/, '')]
const inTwoFrames = async (text: string, tail = Buffer.alloc(0)) =>
  Buffer.concat([await encodeFrame(head), await encodeFrame(text), tail])

describe('a log of two turns comes back whole, with its original kept, and goes back byte for byte', () => {
  test.each<[string, () => Promise<Record<string, any>>, string[]]>([
    ['one frame', async () => ({ [ZSTD]: await encodeFrame(plain(TWO)) }), ['first-frame-not-header']],
    ['plain text named .zstd', async () => ({ [ZSTD]: plain(TWO) }), ['plain-text-named-zstd']],
    ['Zstandard under a plain name', async () => ({ [V4]: await framed(TWO) }), ['invalid-json']],
    ['an older name', async () => ({ [V3]: plain(TWO) }), ['name-version-mismatch']],
    ['a newer name', async () => ({ [`${S}/session.v5.jsonl`]: plain(TWO) }), ['name-version-mismatch']],
    ['zeros', async () => ({ [ZSTD]: Buffer.concat([await framed(TWO), Buffer.alloc(600)]) }), ['invalid-frame']],
    [
      'a last frame with no newline',
      async () => ({ [ZSTD]: await inTwoFrames(body.trimEnd()) }),
      ['frame-ends-mid-line'],
    ],
    [
      "an editor's mark, line ends and blank line",
      async () => ({ [V4]: `\uFEFF${withBlankLine(TWO).replaceAll('\n', '\r\n').trimEnd()}` }),
      ['byte-order-mark', 'blank-line', 'torn-tail'],
    ],
    [
      'a fault and a torn write',
      async () => ({ [V4]: `${withBlankLine(TWO)}{"type":"tur` }),
      ['blank-line', 'torn-tail'],
    ],
    [
      'a fault and last lines that DSH takes for a torn write',
      async () => ({ [V4]: `${withBlankLine(TWO)}{"type":"tur\n\0\0\n` }),
      ['blank-line', 'torn-tail'],
    ],
    [
      'a last frame with no newline, and zeros',
      async () => ({ [ZSTD]: await inTwoFrames(body.trimEnd(), Buffer.alloc(9)) }),
      ['invalid-frame', 'frame-ends-mid-line'],
    ],
    [
      'a fault, and zeros in place of the last newline',
      async () => ({ [V4]: `${withBlankLine(TWO).trimEnd()}\0\0` }),
      ['blank-line', 'torn-tail'],
    ],
    [
      'a fault and a write that is torn just after an inner object',
      async () => ({ [V4]: `${withBlankLine(TWO)}{"type":"\\"}","data":{}` }),
      ['blank-line', 'torn-tail'],
    ],
    [
      "late closers just before the first writer's own",
      async () => ({ [V4]: spliced(STEP_END, closers(STEP_END - 3)) }),
      ['seq-rewind'],
    ],
    ['closers that came first', async () => ({ [V4]: spliced(3, closers(3)) }), ['seq-rewind']],
    ['closers that came late', async () => ({ [V4]: spliced(4, closers(3)) }), ['seq-rewind']],
    ['a shorter plain copy', async () => ({ [ZSTD]: await framed(TWO), [V4]: plain(ONE) }), ['mixed-encodings']],
    ['a longer plain copy', async () => ({ [ZSTD]: await framed(ONE), [V4]: plain(TWO) }), ['mixed-encodings']],
    [
      'a shorter duplicate',
      async () => ({ [V4]: plain(TWO), [MOVED]: plain(turns(4, 1, { cwd: '/moved' })) }),
      ['duplicate-session-id'],
    ],
    ['a copy in the wrong project', async () => ({ [V4]: plain(TWO), [MOVED]: plain(TWO) }), ['duplicate-session-id']],
    [
      'a backup beside a fault',
      async () => ({ [V4]: withBlankLine(TWO), [`${V4}.bak`]: plain(ONE) }),
      ['blank-line', 'log-passed-over'],
    ],
  ])('%s', async (_, filesOf, expected) => {
    const home = createHome(await filesOf())
    const [before, untouched] = [home.files(), snapshotTree(home.home)]

    const plan = await home.plan()
    expect(snapshotTree(home.home)).toEqual(untouched)
    expect([...new Set(outcomes(plan))]).toEqual(['would-repair'])
    expect(corrections(plan).map(({ code }) => code)).toEqual(expected)

    expect(corrections(await home.write())).toEqual(corrections(plan))
    expect(await eventsIn(home.root)).toEqual(await eventsIn(createHome({ [V4]: plain(TWO) }).root))
    expect((await home.audit()).flatMap(({ findings }) => findings)).toEqual([])
    expect(Object.values(home.files())).toEqual(expect.arrayContaining(Object.values(before)))

    const repaired = snapshotTree(home.home)
    expect(outcomes(await home.write())).toEqual(['sound'])
    expect(snapshotTree(home.home)).toEqual(repaired)

    expect(outcomes(await home.undo())).toEqual(['undone'])
    expect(home.files()).toEqual(before)
  })
})

describe('nothing is written for', () => {
  const flipped = (bytes: Buffer) => bytes.map((byte, index) => (index === bytes.length - 1 ? byte ^ 1 : byte))
  test.each<[string, () => Promise<Record<string, any>>, string, boolean]>([
    ['a frame that fails its checksum', async () => ({ [ZSTD]: flipped(await framed(TWO)) }), 'damaged-frame', false],
    [
      'zeros with bytes behind them',
      async () => ({ [ZSTD]: Buffer.concat([await framed(ONE), Buffer.alloc(64), await encodeFrame('{}\n')]) }),
      'invalid-frame',
      false,
    ],
    ['a lost row', async () => ({ [V4]: plain({ ...TWO, rows: TWO.rows.toSpliced(2, 1) }) }), 'seq-gap', false],
    ...['{"type":"user/mes\n{"type":"x"}\n', '{"type":"user/mes\n{"type":"x"}', '{"type":user/message"}\n'].map(
      (end): any => [
        `the end ${JSON.stringify(end)}`,
        async () => ({ [V4]: withBlankLine(ONE) + end }),
        'invalid-json',
        false,
      ],
    ),
    ['two branches with messages', async () => ({ [V4]: spliced(5, TWO.rows.slice(2, 5)) }), 'seq-rewind', false],
    [
      'a fault that hides a wrong place',
      async () => ({ [`${MOVED}.zstd`]: await encodeFrame(plain(TWO)) }),
      'misplaced-log',
      false,
    ],
    [
      'a newer format beside an older log',
      async () => ({
        [V3]: plain(turns(3, 2)),
        [`${S}/session.v5.jsonl`]: plain({ header: { ...ONE.header, version: 5 }, rows: [] }),
      }),
      'newer-format',
      false,
    ],
    ['rows with no newlines', async () => ({ [ZSTD]: head + body.replaceAll('\n', '\r') }), 'invalid-json', false],
    [
      'rows with no newlines before zeros',
      async () => ({ [ZSTD]: await inTwoFrames(body.replaceAll('\n', ''), Buffer.alloc(9)) }),
      'invalid-json',
      false,
    ],
    [
      'a duplicate whose older generation has more, though under a wrong name',
      async () => ({
        [V4]: plain(TWO),
        [MOVED]: plain(turns(4, 1, { cwd: '/moved' })),
        [MOVED.replace('v4', 'v3')]: await framed(turns(3, 3, { cwd: '/moved' })),
      }),
      'duplicate-session-id',
      true,
    ],
    ['an empty file', async () => ({ [V4]: '' }), 'header-incomplete', false],
    ['a lost header', async () => ({ [V4]: plain(TWO).replace(/^.*\n/, '') }), 'header-lost', true],
    [
      'encodings that each have a turn',
      async () => ({ [ZSTD]: await framed(TWO), [V4]: plain(otherTurn(TWO)) }),
      'mixed-encodings',
      true,
    ],
    [
      'generations that both grew',
      async () => ({ [V3]: plain(turns(3, 2)), [V4]: plain(otherTurn(TWO)) }),
      'stale-successor',
      true,
    ],
    [
      'equal logs in two projects',
      async () => ({ [V4]: plain(TWO), [MOVED]: plain(turns(4, 2, { cwd: '/moved' })) }),
      'duplicate-session-id',
      true,
    ],
  ])('%s', async (_, filesOf, code, needsDecision) => {
    const home = createHome(await filesOf())
    const before = home.files()
    const report = await home.write()
    for (const result of report.results) {
      expect(result).toMatchObject({ status: 'failed', details: { outcome: 'not-repairable', needsDecision } })
    }
    expect(codes(report)).toContain(code)
    expect(home.files()).toEqual(before)
    expect(await home.marked()).toEqual([])
  })

  test('a sound session, not even a lock, though it is older and torn', async () => {
    const home = createHome({ [V0]: `${plain(turns(0, 1))}{"type`, [CACHE]: '{}' })
    const before = snapshotTree(home.home)
    expect(outcomes(await home.write())).toEqual(['sound'])
    expect(outcomes(await home.undo())).toEqual([undefined])
    expect(snapshotTree(home.home)).toEqual(before)
  })

  test('a session that is held, and the run does not pass', async () => {
    const home = createHome({ [V4]: withBlankLine(ONE) })
    const before = home.files()
    const lock = fs.openSync(home.path(`${S}/session.lock`), 'w')
    expect(tryFlock(lock)).toBe(true)
    const error: any = await repair({ root: home.root, target: 4, write: true }).catch((thrown) => thrown)
    expect([error.message, outcomes(error.report)]).toEqual([expect.stringContaining('run repair again'), ['held']])
    expect(home.files()).toEqual(before)

    fs.closeSync(lock)
    await home.write()
    const again = fs.openSync(home.path(`${S}/session.lock`), 'w')
    tryFlock(again)
    expect(outcomes(await home.undo())).toEqual(['held'])
    fs.closeSync(again)
  })

  test('a log that grows meanwhile, under a DSH that takes no lease', async () => {
    const home = createHome({ [V3]: withBlankLine(turns(3, 1)) })
    const grow = after({ operation: 'sync', path: /\.tmp$/ }, 'grow', () => fs.appendFileSync(home.path(V3), '{}\n'))
    const { outcome } = await new Watch(home.home, [grow]).during(home.write)
    expect([outcomes(await outcome), Object.keys(home.files())]).toEqual([['held'], [V3]])
  })

  test.each([V4, `${S}/session.lock`])('a link in place of %s', async (name) => {
    const home = createHome({ [V4]: withBlankLine(ONE), elsewhere: withBlankLine(ONE) })
    fs.rmSync(home.path(name), { force: true })
    fs.symlinkSync(home.path('elsewhere'), home.path(name))
    const before = home.files()
    expect([codes(await home.write()), home.files()]).toEqual([['linked-file'], before])
  })

  test.each([
    ['a log that DSH could not append to', V4, fs, 'accessSync', 'not-writable'],
    ['a cache entry that cannot be moved', `${CACHE}/..`, fs.promises, 'access', 'repair-failed'],
  ])('%s', async (_, name, owner: any, method, code) => {
    const home = createHome({ [V4]: withBlankLine(ONE), [CACHE]: '{}' })
    const before = home.files()
    // No mode stops the superuser, who may be running this.
    const access = vi.spyOn(owner, method).mockImplementation((path) => {
      if (path === home.path(name)) throw systemError('EACCES', 'denied')
    })
    const report = await home.write().finally(() => access.mockRestore())
    expect([codes(report), home.files()]).toEqual([[code], before])
  })

  test('a root with a SQLite store', async () => {
    const home = createHome({ [V4]: withBlankLine(ONE), 'sessions/.segments/sessions.sqlite': '' })
    for (const run of [home.plan, home.write, home.undo]) await expect(run()).rejects.toThrow(/SQLite/)
  })
})

describe("the user's DSH", () => {
  const installed = (version?: string) => {
    const manifest = version && { 'profiles/node_modules/@deepseek-ai/dsh/package.json': JSON.stringify({ version }) }
    const home = createHome({ [V4]: withBlankLine(ONE), ...manifest })
    vi.stubEnv('DSH_HOME', home.home)
    return { cwd: home.home, root: home.root, target: undefined }
  }

  test('is found in its home', async () => {
    const options = installed('0.2.2')
    const report = await repair(options)
    expect([outcomes(report), report.subject.description]).toEqual([
      ['would-repair'],
      expect.stringContaining('DSH 0.2.2'),
    ])
    expect((await audit(options)).results[0].details.repairArgs).toEqual(['repair', options.root, '--target', '0.2.2'])
  })

  test.each([
    [undefined, undefined, /must know which DSH/],
    ['0.1.5-rc.2', undefined, /writes v3/],
    ['0.1.1-rc.2', undefined, /writes v0/],
    ['0.9.0', undefined, /not known/],
    ['0.2.2', 3, /writes v3/],
    ['0.2.2', 5, /not known/],
  ])('%s with the target %s is refused', async (version, target, message) => {
    await expect(repair({ ...installed(version), target, write: true })).rejects.toThrow(message)
  })

  test("is not overruled by the audit's command while it writes an older format", async () => {
    const options = installed('0.1.1-rc.2')
    expect((await audit(options)).results[0].details.repairArgs).toEqual(['repair', options.root])
  })
})

describe('generations', () => {
  test('an older log that grew replaces its successor, even one that was only opened', async () => {
    const home = createHome({ [V3]: plain(turns(3, 1)) })
    await migrate({ root: home.root, through: 'reference', target: 4 })
    const seq = (await eventsIn(home.root)).length
    fs.appendFileSync(home.path(V4), `${JSON.stringify({ type: 'session/end-seed', seq, time: 99, data: {} })}\n`)
    putFile(home.path(V3), plain(turns(3, 2)))
    expect(corrections(await home.write())).toMatchObject([
      { code: 'stale-successor', file: '--srv--/s/session.v3.jsonl' },
    ])
    expect(await eventsIn(home.root)).toEqual(await eventsIn(createHome({ [V3]: plain(turns(3, 2)) }).root))
  })

  test('rows that a repair dropped do not make its source look newer, until that grows', async () => {
    const withOverlap = (count) =>
      plain({ ...turns(3, count), rows: turns(3, count).rows.toSpliced(3, 0, ...closers(3)) })
    const home = createHome({ [V3]: withOverlap(1) })
    await home.write()
    expect(alarms(await home.audit())).toEqual([])
    putFile(home.path(V3), withOverlap(2))
    expect(alarms(await home.audit())).toMatchObject([{ code: 'stale-successor' }])
    expect(outcomes(await home.write())).toEqual(['repaired'])
    expect(await eventsIn(home.root)).toEqual(await eventsIn(createHome({ [V3]: plain(turns(3, 2)) }).root))
  })

  test('where both grew, the newer is still repaired, and the warning stays', async () => {
    const home = createHome({ [V3]: plain(turns(3, 2)), [V4]: withBlankLine(otherTurn(TWO)) })
    const report = await home.write()
    expect([outcomes(report), codes(report)]).toEqual([['repaired'], ['stale-successor']])
    expect(alarms(await home.audit())).toMatchObject([{ code: 'stale-successor' }])
  })

  test("a session in the other encoding is written in the store's", async () => {
    const other = { 'sessions/--srv--/t/session.v4.jsonl.zstd': await framed(turns(4, 1, { id: 't' })) }
    const home = createHome({ [V0]: plain(turns(0, 1)), [V3]: plain(turns(3, 0)).replace(/\n[^]*/, '\n'), ...other })
    expect(outcomes(await home.write())).toEqual(['repaired', 'sound'])
    expect(alarms(await home.audit())).toEqual([])
    expect(await eventsIn(home.root)).toEqual(await eventsIn(createHome({ [V0]: plain(turns(0, 1)) }).root))
  })
})

describe('the encoding of a store', () => {
  const other = (id: string) => ({ [`sessions/--srv--/${id}/session.v4.jsonl`]: plain(turns(4, 1, { id })) })
  const logs = (home) => Object.keys(home.files()).filter((name) => /\.jsonl(\.zstd)?$/.test(name))

  test.each([
    ['zstd', '.zstd'],
    ['none', '.jsonl'],
  ] as const)('is asked for when plain logs have a small majority, and can be %s', async (compression, suffix) => {
    const home = createHome({ [ZSTD]: await framed(ONE), [V4]: plain(ONE), ...other('t') })
    const before = home.files()
    expect([codes(await home.write()), await home.marked(), home.files()]).toEqual([['encoding-unknown'], [], before])

    expect((await home.write({ compression })).summary.failed).toBe(0)
    expect(logs(home).map((name) => name.endsWith(suffix))).toEqual([true, true])
    expect(alarms(await home.audit())).toEqual([])
  })

  test('is plain where nearly all logs are', async () => {
    const home = createHome({ [ZSTD]: await framed(ONE), ...other('t'), ...other('u') })
    expect([outcomes(await home.write()), logs(home)]).toEqual([
      ['repaired', 'sound', 'sound'],
      expect.arrayContaining([V4]),
    ])
  })
})

describe('a narrowed run', () => {
  test('shows what it does to a duplicate elsewhere, and takes that back', async () => {
    const home = createHome({ [V4]: withBlankLine(TWO), [MOVED]: plain(turns(4, 1, { cwd: '/moved' })) })
    const [before, root] = [home.files(), home.path('sessions/--moved--')]
    const done = corrections(await home.write({ root }))
    expect(done.map(({ code }) => code)).toEqual(['duplicate-session-id', 'blank-line'])
    expect([outcomes(await home.plan({ root, undo: true })), home.files()]).toEqual([['undone'], before])
  })

  const [T, OLDER] = ['sessions/--srv--/t/session.v4.jsonl', 'sessions/--srv--/t/session.v3.jsonl']
  test.each<[string, () => Promise<Record<string, any>>]>([
    ['sound', async () => ({ [ZSTD]: await framed(ONE), [T]: plain(turns(4, 1, { id: 't' })) })],
    ['repaired', async () => ({ [ZSTD]: plain(ONE), [T]: plain(turns(4, 1, { id: 't' })) })],
    ['sound', async () => ({ [V3]: plain(turns(3, 1)), [OLDER]: plain(turns(4, 1, { id: 't' })) })],
  ])('does not pass for a %s session that another entry keeps from opening', async (outcome, filesOf) => {
    const home = createHome(await filesOf())
    const report = await home.write({ only: ['--srv--/s'] })
    expect([outcomes(report), codes(report), report.summary.failed]).toEqual([[outcome], ['blocked-by-store'], 1])
    expect(codes(await home.write())).toEqual([])
  })
})

describe('children', () => {
  const CHILD = 'sessions/--srv--/z/session.v3.jsonl'
  const entries = async (root) => (await eventsIn(root)).filter(({ type }) => type === 'subagent/catalog')

  test('come first, so that their parent knows them', async () => {
    const child = childLog(3, 'z')
    const home = createHome({ [V3]: withBlankLine(turns(3, 1)), [CHILD]: `\uFEFF${plain(child)}` })
    expect(outcomes(await home.plan())).toEqual(['would-repair', 'would-repair'])
    expect(outcomes(await home.write())).toEqual(['repaired', 'repaired'])
    const known = await entries(createHome({ [V3]: plain(turns(3, 1)), [CHILD]: plain(child) }).root)
    expect(known).toMatchObject([{ data: { childId: 'z', label: 'helper' } }])
    expect(await entries(home.root)).toEqual(known)
  })

  test('that stay unread keep their parent waiting', async () => {
    const home = createHome({ [V3]: withBlankLine(turns(3, 1)), [CHILD]: withBlankLine(childLog(3, 'z')) })
    const before = home.files()
    const report = await home.write({ only: ['--srv--/s'] })
    expect([codes(report), report.results[0].details.needsDecision, home.files()]).toEqual([
      ['child-unread'],
      true,
      before,
    ])
  })
})

describe('what is kept', () => {
  test('the projection cache is moved beside the original, and an undo drops the new one', async () => {
    const home = createHome({ [V4]: withBlankLine(ONE), [CACHE]: 'old' })
    await home.write()
    expect(Object.entries(home.files()).filter(([, bytes]) => bytes === 'old')).toEqual([
      [expect.stringMatching(/^sessions\/--srv--\/s\/projection-cache\.json\.[\da-f]{16}\.orig$/), 'old'],
    ])
    putFile(home.path(CACHE), 'new')
    await home.undo()
    expect(home.files()[CACHE]).toBe('old')

    fs.rmSync(home.path(CACHE))
    await home.write()
    putFile(home.path(CACHE), 'new')
    await home.undo()
    expect(home.files()[CACHE]).toBeUndefined()
  })

  test("the cache of the store beside it is not a copy's", async () => {
    const home = createHome({ [V4]: plain(ONE), [V4.replace('sessions', 'copy')]: withBlankLine(ONE), [CACHE]: 'live' })
    expect([outcomes(await home.write({ root: home.path('copy') })), home.files()[CACHE]]).toEqual([
      ['repaired'],
      'live',
    ])
  })

  test.each([
    [V4, ONE, 0o640, 0o640],
    [V3, turns(3, 1), 0o444, 0o644],
  ])('the owner and mode of %s', async (name, log, mode, newMode) => {
    const home = createHome({ [name]: withBlankLine(log) })
    const uid = process.getuid!() || 4321
    const gid = process.getuid!() ? process.getgid!() : 8765
    for (const path of [S, name]) fs.chownSync(home.path(path), uid, gid)
    fs.chmodSync(home.path(name), mode)
    fs.utimesSync(home.path(name), 1000, 1000)
    await home.write()
    for (const each of fs.readdirSync(home.path(S)))
      expect(fs.statSync(home.path(`${S}/${each}`))).toMatchObject({ uid, gid })
    expect(fs.statSync(home.path(V4)).mode & 0o777).toBe(newMode)
    await home.undo()
    expect(fs.statSync(home.path(name))).toMatchObject({ uid, gid, mode: 0o100000 | mode, mtimeMs: 1e6 })
  })

  test('the record has what was dropped, and the report only names it', async () => {
    const home = createHome({ [V4]: spliced(3, closers(3)) })
    const report = await home.write()
    expect(corrections(report)).toMatchObject([{ lines: [5, 6, 7], drops: [expect.any(String)] }])
    expect(JSON.stringify(report)).not.toContain('interrupted')
    const { version, corrections: recorded } = JSON.parse(home.files()[`${S}/repair.1.json`])
    expect([version, recorded.map(({ dropped }) => dropped[0].value)]).toEqual([1, closers(3)])
  })

  test('confuses neither migrate nor record', async () => {
    const home = createHome({ [V4]: withBlankLine(TWO), [MOVED]: plain(turns(4, 1, { cwd: '/moved' })) })
    await home.write()
    const options = { root: home.root, target: 4, cwd: home.home }
    expect((await migrate({ ...options, through: 'reference' })).results).toMatchObject([
      { title: 'already-current', findings: [] },
    ])
    expect((await record({ ...options, session: 's', scenario: 'snapshots/s' })).summary).toMatchObject({
      failed: 0,
      passed: 1,
    })
  })
})

describe('an undo changes nothing', () => {
  const RECORD = `${S}/repair.1.json`
  const kept = (home) => home.path(Object.keys(home.files()).find((name) => name.endsWith('.orig')))
  const edit = (change) => (home) => putFile(home.path(RECORD), change(home.files()[RECORD]))
  test.each<[string, string, (home: any) => void, string]>([
    ['once the session has gone on', V4, (home) => putFile(home.path(V4), plain(TWO)), 'session-went-on'],
    ['once a successor has gone on', V3, (home) => fs.appendFileSync(home.path(V4), '{}\n'), 'session-went-on'],
    ['under a later generation', V4, (home) => putFile(home.path(`${S}/session.v5.jsonl`), ''), 'session-went-on'],
    ['without the kept original', V4, (home) => fs.rmSync(kept(home)), 'original-missing'],
    ['with a changed original', V4, (home) => fs.appendFileSync(kept(home), ' '), 'original-missing'],
    ['without the older log', V3, (home) => fs.rmSync(home.path(V3)), 'original-missing'],
    ['with a record that is cut short', V4, edit((text) => text.slice(0, 99)), 'record-unusable'],
    ['with an edited record', V4, edit((text) => text.replace('"replaced"', '"was"')), 'record-unusable'],
    [
      "with a later version's record",
      V4,
      edit((text) => text.replace('"version": 1', '"version": 2')),
      'record-unusable',
    ],
  ])('%s', async (_, name, change, code) => {
    const home = createHome({ [name]: withBlankLine(name === V4 ? ONE : turns(3, 1)) })
    await home.write()
    change(home)
    const before = home.files()
    const report = await home.undo()
    expect([outcomes(report), codes(report), home.files()]).toEqual([['not-repairable'], [code], before])
  })

  test('in a directory that cannot be read, and fails', async () => {
    const home = createHome({ [V4]: withBlankLine(ONE) })
    await home.write()
    const unreadable = failing({ operation: 'list', path: home.path(S) }, 'EIO')
    const { outcome } = await new Watch(home.home, [unreadable]).during(home.undo)
    expect([codes(await outcome), (await outcome).summary.failed]).toEqual([['repair-failed'], 1])
  })

  test('behind the last repair, if the session went on between two', async () => {
    const home = createHome({ [V4]: withBlankLine(ONE) })
    await home.write()
    putFile(home.path(V4), withBlankLine(TWO))
    const before = home.files()
    await home.write()
    const report = await home.undo()
    expect([outcomes(report), codes(report), home.files()]).toEqual([['undone'], ['session-went-on'], before])
  })
})

test('progress counts each session in the audit, and then in the repair', async () => {
  const home = createHome({
    [V4]: withBlankLine(ONE),
    'sessions/--srv--/t/session.v4.jsonl': plain(turns(4, 1, { id: 't' })),
  })
  const seen: string[] = []
  await home.write({ onProgress: ({ pass = 'repair', done, total }) => seen.push(`${pass} ${done}/${total}`) })
  expect(seen).toEqual(['audit 1/2', 'audit 2/2', 'repair 1/2', 'repair 2/2'])
})

test('the audit gives the command, and the plan gives the next one', async () => {
  const home = createHome({ [`it's ${V4}`]: withBlankLine(ONE), "it's sessions/--srv--/t/session.v4.jsonl": '' })
  const run = (...args) => cli([...args, "it's sessions", '--target', '0.2.2'], { cwd: home.home })
  const quoted = String.raw`'it'\''s sessions' --target 0.2.2`

  const audited = await run('audit')
  expect(audited.stdout).toContain('1 session can be repaired')
  expect(audited.stdout).toContain(` repair ${quoted}\n`)
  const { status, stdout } = await run('repair')
  expect(status).toBe(1)
  expect(stdout).toMatch(/Would repair --srv--\/s.*\n.*\n +2 +blank-line +remove the blank line/)
  expect(stdout).toContain('Can be brought back: 1 session.\nCannot be repaired: 1 session.')
  expect(stdout).toMatch(/repair +cannot do it/)
  expect(stdout).toContain(` repair --write ${quoted}\n`)
  expect(stdout).not.toContain('private')
})

test('a log of a newer format is not counted as beyond repair', async () => {
  const { home } = createHome({ 'sessions/--srv--/s/session.v99.jsonl': '{"type":"session","version":99,"id":"s"}\n' })
  const { stdout } = await cli(['repair', 'sessions', '--target', '4'], { cwd: home })
  expect(stdout).toContain('Needs a newer DSH: 1 session.')
  expect(stdout).not.toContain('Cannot be repaired')
})
