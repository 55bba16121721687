import { execFileSync } from 'node:child_process'
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { MOST_FAULTS } from '../../../../src/formats/kernel/quota.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { audit, type AuditOptions } from '../../../../src/jobs/audit/audit.ts'
import { plantLog, toLines } from '../../../../src/logs/bytes/encode.ts'
import type { Result } from '../../../../src/report/model.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { CHAT, chatLog, childLog, createStore, foreignCatalog, logOf, turn } from '../../../support/stores.ts'

const gist = ({ details, findings }: Result) => [
  details.state,
  details.opens,
  ...findings.map(({ code, line }) => (line ? `${code}:${line}` : code)),
]

async function gists(root: string, options: AuditOptions = {}) {
  const { results } = await audit({ root, ...(!options.catalog && { target: 4 }), ...options })
  return Object.fromEntries(results.map((result) => [result.id.replace('--srv--/', ''), gist(result)]))
}

const unknown = (seq: number) => ({ type: 'acme/note', seq, time: 1, data: {} })
const rowOf = (log: { rows: any[] }, type: string) => log.rows.find((row) => row.type === type)

describe('a log', () => {
  test('of each version has its state', async () => {
    const store = createStore('zstd')
    for (const version of [0, 1, 2, 3, 4]) await store.plant(chatLog(version, { id: `v${version}` }))
    await store.plant(logOf(5, [], { id: 'v5' }))
    const old = ['migration-required', true]
    expect(await gists(store.root)).toEqual({
      v0: old,
      v1: old,
      v2: old,
      v3: old,
      v4: ['current', true],
      v5: ['needs-newer-harness', false, 'newer-format:1'],
    })
  })

  test('of a later release is corrupt to this one, and yet intact', async () => {
    const store = createStore()
    const entry = { version: 2, childId: 'c', childCreatedAt: 1, mode: 'external' }
    const rows = [
      { ...unknown(0), type: 'job/registered' },
      { ...unknown(1), type: 'subagent/catalog', data: entry },
    ]
    await store.plant(logOf(4, rows))
    const [result] = (await audit({ root: store.root, target: 4 })).results
    expect(gist(result)).toEqual(['damaged', false, 'unknown-event-type:2', 'invalid-child-entry:3'])
    expect(result.findings.map(({ intact }) => intact)).toEqual([true, true])
    expect(await gists(store.root, { target: 'latest' })).toEqual({ s: ['current', true] })
  })

  test.each([0, 4])('at v%i shows every fault, and the rows that recovery would drop', async (version) => {
    const store = createStore()
    const [start, end] = turn(1)
    appendFileSync(
      await store.plant(logOf(version, [start])),
      `{"text":"private"x\n${toLines([{ ...end, seq: 2 }, unknown(3), unknown(9), unknown(10)])}`,
    )
    const report = await audit({ root: store.root, target: 4 })
    expect(gist(report.results[0])).toEqual([
      'damaged',
      false,
      'invalid-json:3',
      'unknown-event-type:5',
      'dropped-rows:6',
    ])
    expect(JSON.stringify(report)).not.toContain('private')
  })

  test.each([0, 4])('at v%i opens with a warning when recovery drops complete rows', async (version) => {
    const store = createStore()
    await store.plant(logOf(version, [...turn(1), turn(3)[0], unknown(5)]))
    const [result] = (await audit({ root: store.root, target: 4 })).results
    expect(result).toMatchObject({ status: 'passed', details: { opens: true, events: 2 } })
    expect(result.findings).toMatchObject([
      {
        severity: 'warning',
        code: 'dropped-rows',
        line: 4,
        seq: 4,
        message: expect.stringContaining('and the 1 after it'),
      },
    ])
  })

  test('with a damaged frame shows the faults before it, and none that the lost part may explain', async () => {
    const store = createStore('zstd')
    appendFileSync(await store.plant(logOf(4, [unknown(0)], { isSeeded: true })), Buffer.alloc(8))
    expect((await gists(store.root)).s).toEqual(['damaged', false, 'unknown-event-type:2', 'invalid-frame:3'])
  })

  test('that opens but cannot be resumed is told apart', async () => {
    const store = createStore()
    const log = chatLog(3)
    rowOf(log, 'assistant/message').data.message.content[0].text = 'edited'
    await store.plant(log)
    const [{ details, findings }] = (await audit({ root: store.root, target: 4 })).results
    expect([details.opens, details.resumes, findings]).toMatchObject([
      true,
      false,
      [{ severity: 'error', code: 'stream-disagrees' }],
    ])
  })

  test('is judged with the facts of its children, also when they are not selected', async () => {
    const store = createStore()
    await store.plant(chatLog(3, { scenes: [CHAT, { kind: 'child', id: 'child', createdAt: 2, label: 'helper' }] }))
    expect((await gists(store.root)).s).toEqual(['migration-required', true])
    await store.plant(childLog(3))
    expect(await gists(store.root, { only: ['*/s'] })).toEqual({
      s: ['unsupported', false, expect.stringContaining('child')],
    })
  })

  test('under a wrong name still has its rows judged', async () => {
    const store = createStore('zstd')
    const path = await plantLog(store.root, logOf(0, [unknown(0)]), 'none')
    renameSync(path, join(store.directory, 'session.jsonl.zstd'))
    expect((await gists(store.root)).s).toEqual(['damaged', false, 'plain-text-named-zstd:1', 'unknown-event-type:2'])
    renameSync(`${path}.zstd`, join(store.directory, 'session.v4.jsonl'))
    expect((await gists(store.root)).s).toEqual(['damaged', false, 'name-version-mismatch:1', 'unknown-event-type:2'])
  })

  test('with thousands of one fault lists the first thousand', async () => {
    const store = createStore()
    await store.plant(
      logOf(
        0,
        Array.from({ length: 1200 }, (_, seq) => unknown(seq)),
      ),
    )
    const { findings } = (await audit({ root: store.root, target: 4 })).results[0]
    expect([findings.length, findings.at(-1)?.message]).toEqual([1001, expect.stringContaining('200 more')])
  })

  test('with more faults than are looked for says so, and a corrupt event after them still decides', async () => {
    const store = createStore()
    const stray = { type: 'step/end', seq: MOST_FAULTS + 5, time: 0, data: { turn: 1, step: 1 } }
    await store.plant(logOf(4, [...Array.from({ length: stray.seq }, (_, seq) => unknown(seq)), stray]))
    const { details, findings } = (await audit({ root: store.root, target: 4 })).results[0]
    expect(details.state).toBe('damaged')
    expect(findings.at(-1)).toMatchObject({ code: 'more-findings', message: expect.stringContaining('limit of 20000') })
  })

  test.for([
    [3, '', 'dropped-rows'],
    [4, '', 'dropped-rows'],
    [0, '{"type":"turn/end","seq":2,"time":0,"data":{}}\n', 'invalid-json'],
    [4, '{"type":"turn/end","seq":2,"time":0,"data":{}}\n', 'invalid-json'],
  ] as const)('in v%i, lists the faults that come before endless junk, and the junk', async ([version, end, code]) => {
    const store = createStore()
    appendFileSync(await store.plant(logOf(version, [unknown(0), unknown(1)])), 'x\n{x}\n'.repeat(MOST_FAULTS) + end)
    const { findings } = (await audit({ root: store.root, target: 4 })).results[0]
    expect(findings.slice(0, 3).map((each) => `${each.code}:${each.line}`)).toEqual([
      'unknown-event-type:2',
      'unknown-event-type:3',
      `${code}:4`,
    ])
  })

  test('saved with CRLF is as good as before, and one with a byte-order mark is told why it is not', async () => {
    const store = createStore()
    const path = await store.plant(chatLog(0))
    const text = readFileSync(path, 'utf8')
    writeFileSync(path, text.replaceAll('\n', '\r\n'))
    expect((await gists(store.root)).s).toEqual(['migration-required', true])
    writeFileSync(path, `\uFEFF${text}`)
    expect((await gists(store.root)).s).toEqual(['damaged', false, 'byte-order-mark:1'])
  })

  test('past a limit is not judged, until the limit is raised', async () => {
    const store = createStore()
    await store.plant(
      logOf(4, [{ ...unknown(0), ignorable: true, data: JSON.parse('['.repeat(1000) + ']'.repeat(1000)) }]),
    )
    expect((await gists(store.root)).s).toEqual(['not-judged', null, 'nesting-limit:2'])
    expect((await cli(['audit', store.root, '--max-nesting', '1001'])).status).toBe(0)
  })

  test('from Windows is judged as it would be there, where case does not count', async () => {
    const store = createStore()
    const project = dirname(dirname(await store.plant(logOf(0, turn(1), { cwd: 'C:\\Code' }))))
    renameSync(project, join(store.root, '--c-code--'))
    for (const catalog of [referenceCatalog(), foreignCatalog(4)]) {
      expect(await gists(store.root, { catalog, platform: 'windows' })).toEqual({
        '--c-code--/s': ['migration-required', true, 'windows-session'],
      })
    }
  })

  test('that grew after its successor did too is found at the first event that was lost', async () => {
    const store = createStore()
    const source = await store.plant(logOf(0))
    const handle = await store.mount().open('s', 'write')
    await handle.append(turn(2))
    await handle.close()
    expect((await gists(store.root)).s).toEqual(['current', true])
    appendFileSync(source, toLines(turn(2).map((event) => ({ ...event, time: 99 }))))
    expect((await gists(store.root)).s).toEqual(['current', true, 'stale-successor:4'])
    writeFileSync(source, '{"type":"turn/end"\n')
    expect((await gists(store.root)).s).toEqual(['current', true])
  })
})

describe('one bad entry', () => {
  async function storeWith(spoil: (path: string) => unknown, options?: AuditOptions) {
    const store = createStore()
    await store.plant(logOf(0, turn(1), { id: 'old' }))
    await store.plant(logOf(4, turn(1), { id: 'new' }))
    await spoil(await store.plant(logOf(3)))
    return gists(store.root, options)
  }
  const unaffected = { old: ['migration-required', true], new: ['current', true] }
  const noListing = { ...unaffected, old: ['migration-required', false, 'blocked-by-store'] }
  const nothingOpens = { ...noListing, new: ['current', false, 'blocked-by-store'] }
  const replacedBy = (make: (path: string) => unknown) => (path: string) => [rmSync(path), make(path)]

  test.each([
    ['an empty log', (path) => writeFileSync(path, ''), unaffected, ['damaged', false, 'header-incomplete:1']],
    [
      'a dangling link',
      replacedBy((path) => symlinkSync('nowhere', path)),
      unaffected,
      ['damaged', false, 'not-a-log-file'],
    ],
    [
      'a pipe',
      replacedBy((path) => execFileSync('mkfifo', [path])),
      unaffected,
      ['not-judged', null, 'not-a-regular-file'],
    ],
    ['a renamed log', (path) => renameSync(path, `${path}.bak`), unaffected, ['not-judged', null, 'no-generation']],
    ['a link cycle', replacedBy((path) => symlinkSync(path, path)), noListing, ['damaged', false, 'not-a-log-file']],
    ['a directory', replacedBy(mkdirSync), noListing, ['damaged', false, 'not-a-log-file']],
    [
      'a misplaced log',
      (path) => writeFileSync(path, toLines([logOf(3, [], { cwd: '/x' }).header])),
      noListing,
      ['damaged', false, 'misplaced-log:1'],
    ],
    [
      'a retired field',
      (path) => writeFileSync(path, toLines([logOf(3, [], { sandboxMode: 1 }).header])),
      noListing,
      ['damaged', false, 'retired-header-field:1'],
    ],
    ['a second encoding', (path) => cpSync(path, `${path}.zstd`), nothingOpens, ['damaged', false, 'mixed-encodings']],
  ] satisfies [string, (path: string) => unknown, object, unknown[]][])(
    'such as %s is one finding, and does to the others what it does in DSH',
    async (_what, spoil, others, own) => {
      expect(await storeWith(spoil)).toEqual({ ...others, s: own })
    },
  )

  test('such as a flat log stops everything', async () => {
    const found = await storeWith((path) => renameSync(path, `${dirname(path)}.jsonl`))
    expect(found).toEqual({ ...nothingOpens, 's.jsonl': ['damaged', false, 'flat-log'] })
  })

  test('that stops the listing stops no migration before v4', async () => {
    expect((await storeWith(replacedBy(mkdirSync), { target: 3 })).old).toEqual(unaffected.old)
  })

  test('that vanishes during the audit is one finding', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    await store.plant(chatLog(4, { id: 'larger' }))
    const catalog = foreignCatalog(4)
    const createRestore = (...args: [any, any]) => {
      rmSync(store.directory, { recursive: true, force: true })
      return catalog.createRestore(...args)
    }
    expect(await gists(store.root, { catalog: { ...catalog, createRestore } })).toEqual({
      larger: ['current', true],
      s: ['not-judged', null, 'vanished'],
    })
  })

  test('that is a linked directory is passed over, or opened without being listed', async () => {
    const [store, outside] = [createStore(), createStore()]
    await store.plant(logOf(4, [], { id: 'real' }))
    await outside.plant(logOf(4))
    symlinkSync(outside.directory, store.directory)
    symlinkSync(dirname(outside.directory), join(store.root, 'project'))
    symlinkSync('nowhere', join(store.root, 'dangling'))
    expect(await gists(store.root)).toEqual({
      real: ['current', true],
      s: ['current', true, 'linked-directory'],
      project: ['not-judged', null, 'linked-directory'],
      dangling: ['not-judged', null, 'dangling-link'],
    })
  })

  test('that is a directory without permission takes the store with it', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    await store.plant(logOf(4, [], { id: 'other' }))
    await gists(store.root)
    chmodSync(dirname(store.root), 0o755)
    chmodSync(store.directory, 0)
    // No permission restrains a superuser.
    const isSuperuser = process.geteuid?.() === 0
    if (isSuperuser) process.seteuid!(65_534)
    onTestFinished(() => {
      if (isSuperuser) process.seteuid!(0)
      chmodSync(store.directory, 0o700)
    })
    expect(await gists(store.root)).toEqual({
      other: ['current', false, 'blocked-by-store'],
      s: ['not-judged', null, 'unreadable'],
    })
  })
})

describe("with the user's own catalog", () => {
  async function judged(log: ReturnType<typeof logOf>, catalog: AuditOptions['catalog']) {
    const store = createStore()
    await store.plant(log)
    return (await gists(store.root, { catalog })).s
  }

  test('ours supplies every fault', async () => {
    expect(await judged(logOf(0, [unknown(0), unknown(1)]), foreignCatalog(4))).toEqual([
      'unsupported',
      false,
      'unknown-event-type:2',
      'unknown-event-type:3',
    ])
  })

  test('its verdict counts when the two disagree, and the report says that they do', async () => {
    const theirs = foreignCatalog(4)
    const reading = (decodeRow: () => void) => ({
      ...theirs,
      createRestore: (...args: [any, any]) => ({ ...theirs.createRestore(...args), decodeRow }),
    })
    const strict = reading(() => {
      throw Object.assign(new Error('not here'), { name: 'SessionFormatUnsupportedMigrationError' })
    })
    expect(await judged(logOf(0), strict)).toEqual(['unsupported', false, 'foreign-refusal:2', 'catalogs-disagree'])
    expect(
      await judged(
        logOf(0, [unknown(0)]),
        reading(() => {}),
      ),
    ).toEqual(['migration-required', true, 'catalogs-disagree', 'unknown-event-type:2'])
  })

  test('rules that its provider would not apply do not count', async () => {
    expect(await judged(logOf(3, [{ ...turn(1)[1], seq: 0 }]), foreignCatalog(3))).toEqual(['current', true])
  })
})

test('a catalog that loops is stopped, and the session is named', async () => {
  const store = createStore()
  await store.plant(logOf(4))
  const catalog = `export default {
    currentVersion: 4,
    readHeader: (header) => ({ status: 'current', storedVersion: 4, targetVersion: 4, header }),
    createRestore() { for (;;); },
  }`
  const cwd = scratch({ 'catalog.mjs': catalog })
  await expect(audit({ root: store.root, cwd, catalog: './catalog.mjs', timeoutMs: 3000 })).rejects.toThrow(
    /made no progress .* on --srv--\/s/,
  )
})

test.each(['none', 'zstd'] as const)('each log that DSH passes over is named, with compression %s', async (kind) => {
  const store = createStore(kind)
  const log = await store.plant(logOf(4))
  const copies = ['loose.bak', '--srv--/loose.old', '--srv--/other/log', 'backup/--srv--/s/session.jsonl']
  for (const copy of [...copies, '--srv--/s/session (conflict).jsonl']) cpSync(log, join(store.root, copy))
  writeFileSync(join(store.root, 'edited'), `\uFEFF\r\n${JSON.stringify(logOf(0).header, null, 0)}`)
  writeFileSync(join(store.root, 'notes.jsonl'), '{"type":"note","id":1}\n')
  writeFileSync(join(store.root, 'empty'), '')
  writeFileSync(join(store.root, 'broken.zstd'), Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 13, 0, 0, 255]))
  execFileSync('mkfifo', [join(store.directory, 'pipe')])
  symlinkSync('nowhere', join(store.directory, 'dangling'))
  const { results } = await audit({ root: store.root, target: 4 })
  expect(results.flatMap(({ findings }) => findings.map(({ severity, code, file }) => [severity, code, file]))).toEqual(
    [...copies, 'edited', '--srv--/s/session (conflict).jsonl']
      .sort()
      .map((file) => ['warning', 'log-passed-over', file]),
  )
})

test('no text of a header reaches the report', async () => {
  const store = createStore()
  const path = await store.plant(logOf(4))
  const prose = 'my marked words'
  for (const members of [{ cwd: `/home/${prose}` }, { id: prose }, { id: prose, version: 9 }]) {
    writeFileSync(path, toLines([logOf(4, [], members).header]))
    const report = await audit({ root: store.root, target: 4 })
    expect([report.summary.failed, JSON.stringify(report).includes('marked')]).toEqual([1, false])
  }
})

describe('the command', () => {
  test('takes the store from DSH_HOME, and gives the same report on any number of threads', async () => {
    const store = createStore('zstd')
    const long = chatLog(0, { scenes: Array(40).fill(CHAT) })
    for (let index = 0; index < 60; index++)
      await store.plant({ ...long, id: `s${index}`, header: { ...long.header, id: `s${index}` } })
    const env = { DSH_HOME: dirname(store.root) }
    const [one, two] = await Promise.all(['1', '2'].map((jobs) => cliReport(['audit', '--jobs', jobs], { env })))
    expect([one.status, one.report.summary.passed]).toEqual([0, 60])
    expect(two).toEqual(one)
  })

  test.each([
    ['missing', 'does not exist'],
    ['file/below', 'cannot be read as a directory'],
    ['file', 'A log starts with a session header'],
    ['home/sessions', 'No sessions were found'],
    ['home', `Did you mean ${join('home', 'sessions')}?`],
  ])('cannot run on the root "%s"', async (root, message) => {
    expect(
      await cli(['audit', root], {
        cwd: scratch({
          file: '',
          'home/sessions/.keep': '',
        }),
      }),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    })
  })
})

test('a project, a session or a log is judged within its store', async () => {
  const store = createStore('none')
  const sound = chatLog(3)
  const logs = [
    ['a', '/p'],
    ['ab', '/p'],
    ['c', '/q'],
  ].map(([id, cwd]) => ({ ...sound, id: id!, header: { ...sound.header, id, cwd } }))
  const [path] = await Promise.all(logs.map((log) => plantLog(store.root, log, 'none')))
  const idsAt = async (root: string) => (await audit({ root, target: 4 })).results.map(({ id }) => id)
  expect(await idsAt(path!)).toEqual(['--p--/a'])
  expect(await idsAt(dirname(path!))).toEqual(['--p--/a'])
  expect(await idsAt(dirname(dirname(path!)))).toEqual(['--p--/a', '--p--/ab'])

  writeFileSync(join(store.root, '--q--/old.jsonl'), '')
  expect(Object.values(await gists(path!))).toEqual([['migration-required', false, 'blocked-by-store']])
  expect(await idsAt(join(store.root, '--q--/old.jsonl'))).toEqual(['--q--/old.jsonl'])
})

test('a store of nothing but flat logs is judged', async () => {
  expect(Object.values(await gists(scratch({ '--p--/old.jsonl': '' })))).toEqual([['damaged', false, 'flat-log']])
})

test('what an editor did to a log is named, and blank lines at its end raise no alarm', async () => {
  const store = createStore('none')
  const path = await plantLog(store.root, chatLog(4), 'none')
  const text = readFileSync(path, 'utf8')
  const findingsIn = async (content: string | Buffer) => {
    writeFileSync(path, content)
    return (await audit({ root: store.root, target: 4 })).results[0]!.findings
  }
  expect(await findingsIn(`${text}\r\n\n`)).toMatchObject([
    { severity: 'note', message: expect.stringMatching(/blank/) },
  ])
  expect(await findingsIn(`${text}{\n`)).toMatchObject([
    { message: expect.stringMatching(/drops this row, the last:/) },
  ])
  expect(await findingsIn(`${text}\n{}\n`)).toMatchObject([{ code: 'dropped-rows' }])
  const utf16 = Buffer.from(`\uFEFF${text}`, 'utf16le')
  for (const bytes of [utf16, utf16.subarray(2), Buffer.from(utf16).swap16()])
    expect(await findingsIn(bytes)).toMatchObject([{ message: 'the file is UTF-16, not UTF-8' }])
})
