import { execFileSync } from 'node:child_process'
import fs, { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { fixtureIds } from '../../../../src/jobs/gate/plan.ts'
import { gate, refresh } from '../../../../src/jobs/index.ts'
import { encodeLog, toLines } from '../../../../src/logs/bytes/encode.ts'
import { gateConfigSchema } from '../../../../src/project/config/gate.ts'
import { scratch } from '../../../support/scratch.ts'
import {
  cannotRun,
  complete,
  gateFiles,
  gateIn,
  header,
  log,
  outline,
  step,
  textChunks,
  turn,
  unsupported,
  userMessage,
} from './logs.ts'

/** Permissions do not bind root, which containers run as, so a name stands in for them until the test ends. */
function denyWhatIsNamedForbidden() {
  for (const name of ['openSync', 'readdirSync'] as const) {
    const call: any = fs[name]
    vi.spyOn(fs, name).mockImplementation((path: unknown, ...rest: unknown[]) => {
      if (/forbidden(\.jsonl)?$/.test(String(path))) throw Object.assign(new Error('denied'), { code: 'EACCES' })
      return call(path, ...rest)
    })
  }
  onTestFinished(() => void vi.restoreAllMocks())
}

const only = async (content: string | Uint8Array, options = {}, name = 'session.jsonl') =>
  (await gateFiles({ [name]: content }, { paths: [name], ...options })).results[0]!

describe('verdicts', () => {
  test('every file is reported, in order, and none is changed', async () => {
    const files = {
      'c/session.v4.jsonl': log(4),
      'b/session.jsonl': unsupported,
      'a/session.jsonl': `${log()}{"secret`,
    }
    const cwd = scratch(files)
    const progress: unknown[] = []
    const report = await gateIn(cwd, { onProgress: (each) => progress.push(each) })
    expect(report).toMatchObject({
      command: 'gate',
      subject: { name: 'reference', formatVersion: 4 },
      summary: { passed: 1, failed: 2 },
    })
    expect(report.results.map(({ id, details, findings }) => [id, details, findings[0]?.line])).toEqual([
      ['a/session.jsonl', { verdict: 'malformed', sourceVersion: 0 }, 4],
      ['b/session.jsonl', { verdict: 'unsupported', sourceVersion: 0 }, 3],
      ['c/session.v4.jsonl', { verdict: 'restored', sourceVersion: 4, events: 2, inheritedEventCount: 0 }, undefined],
    ])
    expect(JSON.stringify(report)).not.toContain('secret')
    expect(progress.at(-1)).toEqual({ done: 3, total: 3, id: 'c/session.v4.jsonl' })
    for (const [id, text] of Object.entries(files)) expect(readFileSync(join(cwd, id), 'utf8')).toBe(text)
  })

  test('a finding has the line, seq, key path and column of the fixture itself', async () => {
    const wrong = { type: 'plan/mode', data: { active: true, extra: 1 } }
    const text = `\n${log(0, turn(1, ...step(textChunks('a', 'b', 'c')), wrong)).replaceAll('\n', '\r\n\r\n')}`
    expect((await only(text)).findings).toMatchObject([
      {
        file: 'session.jsonl',
        line: 12,
        seq: 6,
        eventType: 'plan/mode',
        keyPath: ['data', 'extra'],
        column: JSON.stringify(wrong).indexOf('"extra"') + 1,
      },
    ])
  })

  test.each([
    ['a blank file', ' \n\n', 'empty-fixture', 1],
    ['a header without a version', '\n{"type":"session"}', 'header-without-version', 2],
    ['a version that is no number', '\n\n{"version":"1"}', 'invalid-header', 3],
  ])('%s is malformed', async (_file, text, code, line) => {
    const { details, findings } = await only(text)
    expect(details).toEqual({ verdict: 'malformed' })
    expect(findings).toMatchObject([{ code, line }])
  })

  test('a header alone, CRLF, blank lines and no final newline are fine, and a byte-order mark warns', async () => {
    const files = {
      'a/session.jsonl': log(0, []),
      'b/session.jsonl': ` \r\n ${log().replaceAll('\n', '\r\n\t\r\n')}`,
      'c/session.jsonl': log().trimEnd(),
      'd/session.jsonl': `\uFEFF${log()}`,
    }
    expect(Object.values(outline(await gateFiles(files)))).toEqual([
      'passed',
      'passed',
      'passed',
      'passed skipped-byte-order-mark',
    ])
  })

  test('a named Zstandard log is restored, unless it is torn', async () => {
    const bytes = await encodeLog(header(4), [complete(turn())], 'zstd')
    expect(await only(bytes, {}, 'session.v4.jsonl.zstd')).toMatchObject({
      status: 'passed',
      findings: [],
      details: { events: 2 },
    })
    expect((await only(bytes.subarray(0, -2), {}, 'session.v4.jsonl.zstd')).findings).toMatchObject([
      { code: 'torn-fixture' },
    ])
  })

  test("another kernel's errors are told apart by name, and an outcome that is no artifact fails", async () => {
    const answering = (finish: () => unknown) => ({
      catalog: { currentVersion: 7, createRestore: () => ({ decodeRow() {}, finish }) },
    })
    const throwing = (name: string) =>
      answering(() => {
        throw Object.assign(new Error('refused at seq 1'), { name })
      })
    expect(await only(log(), throwing('SessionFormatUnsupportedMigrationError'))).toMatchObject({
      details: { verdict: 'unsupported' },
      findings: [{ message: 'refused at seq 1', line: 3 }],
    })
    expect((await only(log(), throwing('TypeError'))).details.verdict).toBe('malformed')
    expect(
      await only(
        log(),
        answering(() => ({})),
      ),
    ).toMatchObject({ status: 'failed' })
    expect(
      await only(
        log(),
        answering(() => undefined),
      ),
    ).toMatchObject({ status: 'failed' })
  })
})

describe('names', () => {
  test.each([
    ['session.2.v3.jsonl', 'passed'],
    ['session.jsonl', 'failed name-disagrees-with-header'],
    ['session.1.v2.jsonl', 'failed name-disagrees-with-header'],
    ['session.v2.expected.jsonl', 'failed name-disagrees-with-header'],
    ['session.v03.jsonl', 'failed misspelt-generation'],
    ['session.V3.jsonl', 'failed misspelt-generation'],
    ['session.v0.jsonl', 'failed misspelt-generation'],
    ['session.v3.1.jsonl', 'failed misspelt-generation'],
    ['session.expected.jsonl', 'passed irregular-name'],
    ['session.01.v3.jsonl', 'passed irregular-name'],
    ['sessions.jsonl', 'passed irregular-name'],
    ['seed.v9.jsonl', 'passed'],
  ])('a v3 log named %s: %s', async (name, expected) => {
    const report = await gateFiles({ [name]: log(3) }, { paths: [name] })
    expect(outline(report)).toEqual({ [name]: expected })
    expect(report.results[0]!.details.verdict).toBe('restored')
  })
})

describe('discovery', () => {
  const names = ['a/session.jsonl', 'a/b/session.1.jsonl', 'z/session.jsonl']
  const ignored = [
    'a/seed.jsonl',
    'a/session.jsonl.zstd',
    'lib/session.jsonl',
    'a/dist/session.jsonl',
    'node_modules/p/session.jsonl',
  ]
  const corpus = () => scratch(Object.fromEntries([...names, ...ignored].map((name) => [name, log()])))

  test('takes session*.jsonl, outside build folders and without following links', async () => {
    const cwd = corpus()
    symlinkSync(cwd, join(cwd, 'a/cycle'), 'junction')
    symlinkSync(join(cwd, 'a/session.jsonl'), join(cwd, 'session.jsonl'))
    symlinkSync('session.2.jsonl', join(cwd, 'session.2.jsonl'))
    expect(await fixtureIds({ cwd })).toEqual(names.toSorted())
    await expect(fixtureIds({ cwd, paths: ['session.2.jsonl'] })).rejects.toMatchObject({ name: 'CannotRunError' })
  })

  test('takes overlapping paths and globs once', async () => {
    expect(await fixtureIds({ cwd: corpus(), paths: ['z', '*/session.jsonl', 'a/b/'] })).toEqual(
      [...names, 'lib/session.jsonl'].toSorted(),
    )
  })

  test("spells ids from the config's folder, and prefers given paths to the config's", async () => {
    const dir = corpus()
    const options = { cwd: join(dir, 'z'), config: { dir, gate: { paths: ['a'], exclude: ['**/b'] } } }
    expect(await gate(options)).not.toHaveProperty('selection')
    expect(await fixtureIds(options)).toEqual(['a/session.jsonl'])
    expect(await fixtureIds({ ...options, paths: ['../a/b'] })).toEqual(['a/b/session.1.jsonl'])
    expect(await gate({ ...options, paths: ['.'] })).toMatchObject({
      selection: { within: ['z'] },
      results: [{ id: 'z/session.jsonl' }],
    })
  })

  test('starts from the working directory', async () => {
    const cwd = vi.spyOn(process, 'cwd').mockReturnValue(corpus())
    const [ids, report] = await Promise.all([fixtureIds(), gate()]).finally(() => cwd.mockRestore())
    expect(report.results.map(({ id }) => id)).toEqual(ids)
    expect(ids).toHaveLength(3)
  })

  test('shards share the fixtures out', async () => {
    const cwd = corpus()
    const shards = await Promise.all([1, 2].map((index) => fixtureIds({ cwd, shard: { index, count: 2 } })))
    expect(shards.flat().sort()).toEqual(names.toSorted())
  })

  test.each([
    [{ paths: ['nowhere'] }, /no file or folder nowhere/],
    [{ paths: ['node_modules/p', 'nowhere/*'] }, /no file or folder nowhere/],
    [{ settings: { exclude: ['a', 'z'] } }, /no session\*\.jsonl fixture/],
    [{ only: ['q'] }, /Nothing is selected/],
  ])('cannot run with %j', async (options, message) => {
    await expect(gateIn(corpus(), options)).rejects.toMatchObject(cannotRun(message))
  })
})

describe('what cannot be judged fails, and the rest goes on', () => {
  test('a file or folder that cannot be read', async () => {
    const cwd = scratch({ 'forbidden/session.jsonl': log(), 'session.forbidden.jsonl': log(), 'session.jsonl': log() })
    denyWhatIsNamedForbidden()
    const report = await gateIn(cwd)
    expect(outline(report)).toEqual({
      forbidden: 'failed unreadable',
      'session.forbidden.jsonl': 'failed unreadable',
      'session.jsonl': 'passed',
    })
    expect(report.results[0]!.details.verdict).toBe('not-judged')
    expect(outline(await refresh({ cwd, scenarios: ['forbidden'] }))).toEqual({ forbidden: 'failed unreadable' })
  })

  test.skipIf(process.platform === 'win32')('a pipe', async () => {
    const cwd = scratch()
    execFileSync('mkfifo', [join(cwd, 'session.jsonl')])
    expect((await gateIn(cwd)).results).toMatchObject([{ status: 'failed', details: { verdict: 'not-judged' } }])
  })

  test('two million nested arrays', async () => {
    const { details, findings } = await only(`${log()}{"data":${'['.repeat(2e6)}${']'.repeat(2e6)}}`)
    expect(details.verdict).toBe('not-judged')
    expect(findings).toMatchObject([
      { line: 4, message: expect.stringContaining('limit'), hint: expect.stringContaining('--max-nesting') },
    ])
  })

  test('a limit that the options set', async () => {
    const text = log(0, turn(1, ...step(userMessage('x'.repeat(500)))))
    expect((await only(text, { limits: { maxLineBytes: 400 } })).findings).toMatchObject([
      { code: 'line-size-limit', line: 4 },
    ])
    expect((await only(text, { limits: { maxLineBytes: 800 } })).status).toBe('passed')
  })

  test('an endless range is refused without being expanded', async () => {
    const { details } = await only(log(0, turn(1, { ...userMessage('a'), sourceEventSeqs: [[0, 9007199254740990]] })))
    expect(details.verdict).toBe('malformed')
  })

  test('an interruption is no verdict', async () => {
    const interruption = new AbortController()
    const { sessionFormatCatalog } = referenceCatalog(1)
    const createScan: any = (...args: [any, any]) => (interruption.abort(), sessionFormatCatalog.createScan(...args))
    const long = log(0, turn(1, userMessage('x'.repeat(600_000))))
    const options = { catalog: { ...sessionFormatCatalog, createScan }, signal: interruption.signal }
    await expect(only(long, options)).rejects.toMatchObject({ name: 'AbortError' })
  })
})

describe('the unversioned list', () => {
  const toy = `${toLines([{ type: 'session', id: 'toy' }])}not even JSON`
  test('a listed file must lack a version and have a v0 name, and is not restored', async () => {
    const files = {
      'a/session.1.jsonl': toy,
      'a/session.v2.jsonl': toy,
      'a/session.jsonl': log(),
      'a/session.2.jsonl': '{',
      'session.jsonl': toy,
    }
    expect(outline(await gateFiles(files, { settings: { unversioned: ['a/*', 'gone/session.jsonl'] } }))).toEqual({
      'a/session.1.jsonl': 'skipped unversioned',
      'a/session.2.jsonl': 'failed invalid-json',
      'a/session.jsonl': 'failed unversioned-has-version',
      'a/session.v2.jsonl': 'failed unversioned name-disagrees-with-header',
      'gone/session.jsonl': 'failed unversioned-names-nothing',
      'session.jsonl': 'failed header-without-version',
    })
  })

  test('an entry outside the given paths is not judged', async () => {
    const settings = { unversioned: ['gone/session.jsonl', './a/session.jsonl'] }
    expect(outline(await gateFiles({ 'a/session.jsonl': toy }, { settings, paths: ['a'] }))).toEqual({
      'a/session.jsonl': 'skipped unversioned',
    })
  })
})

test('a scenario has a parent and no gap in its roles, whatever their generations', async () => {
  const files = {
    's/whole/session.jsonl': log(),
    's/whole/session.1.v4.jsonl': log(4),
    's/whole/session.2.jsonl': log(),
    's/whole/session.2.v4.jsonl': log(4),
    's/whole/below/session.5.jsonl': log(),
    's/orphans/session.1.jsonl': log(),
    's/orphans/session.2.jsonl': log(),
    '[gap]/session.jsonl': log(),
    '[gap]/session.2.jsonl': log(),
    '[gap]/session.expected.jsonl': log(),
    'elsewhere/session.3.jsonl': log(),
  }
  const report = await gateFiles(files, { settings: { scenarios: ['./s/*/', '[gap]'] } })
  expect(Object.entries(outline(report)).filter(([, outcome]) => outcome.startsWith('failed'))).toEqual([
    ['[gap]/session.2.jsonl', 'failed role-gap'],
    ['s/orphans/session.1.jsonl', 'failed missing-parent'],
  ])
})

test('the config section refuses a misspelt key', () => {
  expect(gateConfigSchema.safeParse({ paths: ['a'], snapshots: 'b' }).success).toBe(true)
  expect(gateConfigSchema.safeParse({ path: ['a'] }).success).toBe(false)
})

describe('workers', () => {
  test('give the results of a single thread', async () => {
    const cwd = scratch(
      Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}/session.jsonl`, n % 3 ? log() : unsupported])),
    )
    const slow = `import { isMainThread } from 'node:worker_threads'
      import { referenceCatalog } from 'dsh-session-conformance'
      const real = referenceCatalog().createSessionFormatCatalogWithChildren([])
      const pause = () => isMainThread && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60)
      export const sessionFormatCatalog = { ...real, createScan: (...args) => (pause(), real.createScan(...args)) }`
    const catalog = join(scratch({ 'slow.mjs': slow }), 'slow.mjs')
    expect((await gateIn(cwd, { catalog, jobs: 3 })).results).toEqual((await gateIn(cwd)).results)
  })

  test('load the chosen catalog and keep the limits', async () => {
    const serveItems = vi.fn()
    vi.doMock('../../../../src/base/threads/serve.ts', () => ({ serveItems }))
    await import('../../../../src/jobs/gate/judge.entry.ts')
    const path = join(scratch({ 'session.v2.jsonl': log(2) }), 'session.v2.jsonl')
    const verdictWith = async (setup: object) =>
      (await (await serveItems.mock.calls[0]![0](setup))({ id: 'a', path })).details.verdict
    expect(await verdictWith({ choice: { kind: 'reference', target: 1 } })).toBe('unsupported')
    expect(await verdictWith({ choice: { kind: 'reference' }, limits: { maxLineBytes: 9 } })).toBe('not-judged')
  })
})
