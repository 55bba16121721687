import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { sessionFamilies } from '../../../../src/generators/index.ts'
import { record } from '../../../../src/jobs/index.ts'
import { redact } from '../../../../src/jobs/record/redact.ts'
import { plantLog, toLines } from '../../../../src/logs/bytes/encode.ts'
import { scratch } from '../../../support/scratch.ts'
import {
  cannotRun,
  complete,
  gateIn,
  header,
  outline,
  request,
  step,
  textChunks,
  turn,
  userMessage,
} from '../gate/logs.ts'

const CWD = '/home/dev/project'
const UUID = '3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b'

const stored = (id: string, members = {}, rows: object[] = turn(), version = 4) => ({
  id,
  version,
  header: header(version, { id, cwd: CWD, ...members }),
  rows: complete(rows),
})
const childOf = (parentSession: string, createdAt: number) => ({
  parentSession,
  createdAt,
  origin: 'subagent',
  delegationDepth: 1,
})

async function store(logs: any[], compression: 'none' | 'zstd' = 'none') {
  const cwd = scratch()
  const paths = await Promise.all(logs.map((each) => plantLog(join(cwd, 'sessions'), each, compression)))
  const run = (options = {}) => record({ cwd, root: 'sessions', session: logs[0].id, scenario: 'out', ...options })
  const lines = (name: string) =>
    readFileSync(join(cwd, 'out', name), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
  return { cwd, paths, run, lines }
}

describe('recording', () => {
  test('writes a session and its descendants by age, each in its stored format, and says that text is kept', async () => {
    const { run, lines } = await store(
      [
        stored('top'),
        stored('a-late', childOf('top', 9)),
        stored('b-early', { ...childOf('top', 2), cwd: '/srv/other' }, turn(), 0),
        stored('grandchild', { ...childOf('b-early', 5), cwd: `${CWD}/sub` }),
        stored('fork', { parentSession: 'top' }),
        stored('stranger', childOf('someone-else', 1)),
      ],
      'zstd',
    )
    expect(outline(await run())).toEqual({
      'out/session.v4.jsonl': 'passed message-text-kept',
      'out/session.1.jsonl': 'passed',
      'out/session.2.v4.jsonl': 'passed',
      'out/session.3.v4.jsonl': 'passed',
    })
    expect(lines('session.v4.jsonl')).toEqual([header(4), ...turn()])
    expect(lines('session.1.jsonl')[0]).toMatchObject({
      id: '{{session:2}}',
      parentSession: '{{session:1}}',
      cwd: '{{cwd}}/elsewhere-1',
    })
    expect(lines('session.2.v4.jsonl')[0]).toMatchObject({ parentSession: '{{session:2}}', cwd: '{{cwd}}/sub' })
  })

  test.each([0, 1, 2, 3, 4])('any v%i family restores and opens afterwards, without its ids', async (version) => {
    const out = scratch()
    for (const [index, { parent, children }] of fc
      .sample(sessionFamilies(version), { seed: 3, numRuns: 4 })
      .entries()) {
      const { cwd, run } = await store([parent, ...children])
      const { results } = await run({ scenario: join(out, `${index}`) })
      expect(results.map(({ status }) => status)).toEqual([parent, ...children].map(() => 'passed'))
      const text = results.map(({ id }) => readFileSync(join(cwd, id), 'utf8')).join('')
      for (const { id } of [parent, ...children]) expect(text).not.toContain(JSON.stringify(id))
    }
    expect((await gateIn(out, { through: 'reference' })).results.flatMap(({ findings }) => findings)).toEqual([])
  })

  test("takes a log, a session's folder, or an id in DSH's own store", async () => {
    const { cwd, paths, run } = await store([stored('top'), stored('child', childOf('top', 2))])
    expect((await run({ session: paths[0], scenario: 'a' })).summary.passed).toBe(2)
    expect(
      (await run({ session: dirname(paths[0]!), scenario: 'b', config: { dir: join(cwd, 'b') } })).results[0]!.id,
    ).toBe('session.v4.jsonl')
    vi.stubEnv('DSH_HOME', cwd)
    const report = await record({ session: 'top', scenario: join(cwd, 'c'), target: 4 }).finally(vi.unstubAllEnvs)
    expect(report.summary.passed).toBe(2)
  })

  test('takes an unzipped export, even one from Windows', async () => {
    const text = ({ header, rows }: any) => toLines([header, ...rows])
    const cwd = scratch({
      'export/session.v4.jsonl': text(stored('top', { cwd: 'C:\\work\\app' })),
      'export/subagents/child/session.v4.jsonl': text(stored('child', { ...childOf('top', 2), cwd: undefined })),
      'export/subagents/again/session.v4.jsonl': text(stored('top', childOf('child', 3))),
    })
    expect((await record({ cwd, session: 'export', scenario: 'out' })).summary).toMatchObject({ passed: 2, failed: 0 })
  })

  test('warns of a torn tail, and of a log that might be a child', async () => {
    const { paths, run } = await store([stored('top'), stored('blank')])
    appendFileSync(paths[0]!, '{"type":"tur')
    writeFileSync(paths[1]!, '')
    expect(outline(await run())).toEqual({
      'out/session.v4.jsonl': 'passed message-text-kept possible-child-unreadable torn-tail-left-out',
    })
  })

  test.each([
    ['a gap, which projecting would hide', '{"type":"turn/start","seq":7,"time":1,"data":{"turn":2}}\n', 'seq-gap'],
    ['invalid JSON', '{\n', 'invalid-json'],
  ])('writes nothing when a child has %s', async (_fault, tail, code) => {
    const { cwd, paths, run } = await store([stored('top'), stored('child', childOf('top', 2))])
    appendFileSync(paths[1]!, tail)
    expect((await run({ signal: new AbortController().signal })).results).toMatchObject([
      { status: 'failed', id: expect.stringContaining('child/session.v4.jsonl'), findings: [{ code, line: 4 }] },
    ])
    expect(existsSync(join(cwd, 'out'))).toBe(false)
  })

  test('writes nothing that would not restore with its tokens', async () => {
    const real = referenceCatalog().createSessionFormatCatalogWithChildren([])
    const createScan = (physical: any, options: any) =>
      real.createScan({ ...physical, ...(physical.id !== 'top' && { id: 7 }) }, options)
    const { cwd, run } = await store([stored('top')])
    expect((await run({ catalog: { ...real, createScan } })).results[0]!.findings[0]!.message).toContain(
      'no longer restore',
    )
    expect(existsSync(join(cwd, 'out'))).toBe(false)
  })

  test('cannot run on an id that is missing or ambiguous, or into a folder that cannot be written', async () => {
    const { cwd, run } = await store([stored('top'), stored('twice'), stored('twice', { cwd: '/elsewhere' })])
    await expect(run({ session: 'absent' })).rejects.toMatchObject(cannotRun(/neither a stored session nor/))
    await expect(run({ session: 'twice' })).rejects.toMatchObject(cannotRun(/is both/))
    mkdirSync(join(cwd, 'out/session.v4.jsonl'), { recursive: true })
    await expect(run({ force: true })).rejects.toMatchObject(cannotRun(/Cannot write/))
    expect(readdirSync(join(cwd, 'out'))).toEqual(['session.v4.jsonl'])
    await expect(run()).rejects.toMatchObject(cannotRun(/Cannot read/))
    symlinkSync('cycle', join(cwd, 'sessions/cycle'))
    await expect(run()).rejects.toMatchObject(cannotRun(/Cannot look for sessions/))
  })
})

describe('recording again', () => {
  test('replaces only the current generation, only when forced, and removes nothing', async () => {
    const { cwd, run } = await store([
      stored('top'),
      stored('child', childOf('top', 2)),
      stored('later', {}, [...turn(1), ...turn(2)]),
    ])
    await run()
    const snapshot = () => readdirSync(join(cwd, 'out')).map((name) => readFileSync(join(cwd, 'out', name), 'utf8'))
    const [child, parent] = snapshot()
    expect((await run()).results.map(({ title }) => title)).toEqual(['unchanged', 'unchanged'])
    expect(outline(await run({ session: 'later' }))).toEqual({ 'out/session.v4.jsonl': 'failed fixture-exists' })
    expect(snapshot()).toEqual([child, parent])
    await run({ session: 'later', force: true })
    expect(snapshot()).toEqual([child, expect.stringContaining('"turn":2')])
  })

  test('never replaces an older generation, and then holds the other roles back', async () => {
    const { cwd, run } = await store([stored('top', {}, turn(), 0), stored('child', childOf('top', 2))])
    mkdirSync(join(cwd, 'out'))
    writeFileSync(join(cwd, 'out/session.jsonl'), 'older')
    expect(outline(await run({ force: true }))).toEqual({
      'out/session.jsonl': 'failed fixture-exists',
      'out/session.1.v4.jsonl': 'failed held-back',
    })
    expect(readdirSync(join(cwd, 'out'))).toEqual(['session.jsonl'])
  })
})

describe('tokens', () => {
  function redacted(rows: object[], cwd = CWD): any[] {
    const log = structuredClone({ header: header(0, { id: `session-${UUID}`, cwd }), rows }) as any
    redact([log])
    return log.rows
  }
  const dataOf = (data: object, cwd?: string) => redacted([{ type: 'acme/note', data }], cwd)[0].data

  test('ids are typed and numbered, and one id has one token everywhere', () => {
    const rows = redacted([
      userMessage('see message-0042 and m1', 'message-0042'),
      userMessage(`from session-${UUID}.jsonl`, 'm1'),
      { type: 'approval/asked', data: { id: 'a', callId: 'call' } },
      { type: 'approval/decided', data: { id: 'a' } },
      {
        type: 'x',
        data: {
          rpcId: 'r',
          retryId: 't',
          runId: 'w',
          sourceCommandId: 'c',
          childId: 'k',
          blockedBy: ['a'],
          emptyId: '',
        },
      },
      {
        type: 'x',
        data: {
          id: 'interrupted-tool-result-call-7',
          attachmentId: 'sha256:00ff00ff',
          note: `job ${UUID.replace('3', '4')}`,
        },
      },
    ])
    expect(rows.map(({ data }) => data)).toMatchObject([
      { id: '{{message:1}}', content: [{ text: 'see {{message:1}} and m1' }] },
      { id: '{{message:2}}', content: [{ text: 'from {{session:1}}.jsonl' }] },
      { id: '{{approval:1}}', callId: '{{id:1}}' },
      { id: '{{approval:1}}' },
      {
        rpcId: '{{rpc:1}}',
        retryId: '{{retry:1}}',
        runId: '{{workflow:1}}',
        sourceCommandId: '{{command:1}}',
        childId: '{{session:2}}',
        blockedBy: ['{{approval:1}}'],
        emptyId: '',
      },
      { id: 'interrupted-tool-result-{{id:1}}-7', attachmentId: 'sha256:00ff00ff', note: 'job {{id:2}}' },
    ])
  })

  test.each([
    [CWD, `${CWD}/src/a.ts`, '{{cwd}}/src/a.ts'],
    [`${CWD}/`, `cd ${CWD} && ls`, 'cd {{cwd}} && ls'],
    [CWD, `${CWD}2/a`, '{{path:1}}'],
    [CWD, `${CWD}-private/a`, '{{path:1}}'],
    [CWD, '/var/folders/My Files/spill.txt', '{{path:1}}'],
    [CWD, '{"path":"/mnt/Acme Corp/Q3 - plan (old).txt","n":1}', '{"path":"{{path:1}}","n":1}'],
    [CWD, String.raw`{"command":"cat \"/mnt/Acme Corp/a b\" x"}`, String.raw`{"command":"cat \"{{path:1}}\" x"}`],
    [CWD, "cp '/mnt/Client Files/*.txt' b", "cp '{{path:1}}' b"],
    [CWD, `{"file_path": "/Acme Corp/Bob's Cafe\u0301 [2] #1/"}`, '{"file_path": "{{path:1}}"}'],
    [CWD, String.raw`cat /mnt/Acme\ \&\ Sons/plan\ \(old\).txt.`, 'cat {{path:1}}.'],
    [CWD, '{"command":"/mnt/bin/run manage.py && npm test"}', '{"command":"{{path:1}} manage.py && npm test"}'],
    [CWD, `{"note":"${CWD} is clean"}`, '{"note":"{{cwd}} is clean"}'],
    [CWD, String.raw`{"path":"D:\\Acme Corp\\a b"}`, '{"path":"{{path:1}}"}'],
    [CWD, String.raw`ls /mnt/Acme\ Corp/a\ b here`, 'ls {{path:1}} here'],
    [CWD, `{"command":"/bin/ls -l ${CWD}/a"}`, '{"command":"{{path:1}} -l {{cwd}}/a"}'],
    [CWD, `{"command":"/bin/ls ${CWD}/a"}`, '{"command":"{{path:1}} {{cwd}}/a"}'],
    [CWD, `{"path":"${CWD}/My Notes/a"}`, '{"path":"{{cwd}}/My Notes/a"}'],
    [CWD, 'cat /tmp/a/b, then file:///tmp/a/b.', 'cat {{path:1}}, then file://{{path:1}}.'],
    [CWD, String.raw`{"command":"x\n/opt/tool/run"}`, String.raw`{"command":"x\n{{path:1}}"}`],
    [CWD, 'in --home-dev-project-- it is', 'in {{cwd}} it is'],
    [
      CWD,
      'https://example.invalid/a/b tool/call src/a/b /compact',
      'https://example.invalid/a/b tool/call src/a/b /compact',
    ],
    ['/app', 'src/app and /app/x', 'src/app and {{cwd}}/x'],
    ['/', 'a / b', 'a / b'],
    ['/root', '/root/a', '{{cwd}}/a'],
    ['C:\\Users\\dev\\my app', String.raw`{"path":"C:\\Users\\dev\\my app\\a"}`, String.raw`{"path":"{{cwd}}\\a"}`],
    ['C:\\Users\\dev\\my app', String.raw`see D:\data\x and \\server\share\y`, 'see {{path:1}} and {{path:2}}'],
  ])('from %s, %s becomes %s', (cwd, value, expected) => {
    expect(dataOf({ value }, cwd).value).toBe(expected)
  })

  test('message text keeps what it alone says, but not what is known to be of this machine', () => {
    const text = `/usr/bin/env, /home/dev/.ssh, ${CWD}/a and /srv/seen/elsewhere`
    expect(dataOf({ text, path: '/srv/seen/elsewhere' }).text).toBe(
      '/usr/bin/env, {{home}}/.ssh, {{cwd}}/a and {{path:1}}',
    )
  })

  test.each([
    String.raw`print("\nHello world\n")`,
    String.raw`printf("\nTotal is %d\n", n)`,
    "sed '/debug line/d' f",
    "test('/users returns 404 for a/b', f)",
  ])('the code %s is no path', (content) => {
    const value = JSON.stringify({ content })
    expect(dataOf({ value }).value).toBe(value)
  })

  test.each([
    ['D:\\Acme Corp\\plan', String.raw`{"command":"type D:\\Acme Corp\\plan"}`, /Acme|plan/],
    ['/bin/ls ~', 'run /bin/ls ~/clients/acme now', /clients|acme/],
    ['/usr/bin/docker logs 1', `run /usr/bin/docker logs 1${UUID.slice(1)} now`, UUID.slice(-12)],
  ])('knowing %s, nothing of %s is left bare', (known, value, secret) => {
    expect(dataOf({ known, value }).value).not.toMatch(secret)
  })

  test('a known path with spaces is replaced whole, wherever it stands', () => {
    const [path, other] = ['/mnt/Acme Corp/secret plan.txt', '/mnt/Acme Inc/a']
    const text = `See /a/b,${path} and ${other}, but not /opt/a b.`
    expect(dataOf({ path, other, text }).text).toBe('See /a/b,{{path:1}} and {{path:2}}, but not /opt/a b.')
  })

  test('a name of many megabytes is no path', () => {
    const value = `/${'é中'.repeat(5e6)}`
    expect(dataOf({ value }).value === value).toBe(true)
  })

  test('keys are replaced too, in their order', () => {
    const data = JSON.parse(`{ "__proto__": 1, "${CWD}/a": "${CWD}", "z": 3 }`)
    expect(JSON.stringify(dataOf(data))).toBe('{"__proto__":1,"{{cwd}}/a":"{{cwd}}","z":3}')
  })

  test('a path that a stream cut into pieces is found, and the pieces still join to the message', () => {
    const delta = (text: string) => ({
      type: 'assistant/chunk',
      data: { chunk: { type: 'text-delta', index: 0, text } },
    })
    const rows = redacted([
      ...step(textChunks('in /ho', 'me/d', 'ev/pro'), delta('ject/a ok')),
      ...step(delta('/home/dev/project'), delta('2')),
    ])
    expect([...rows[1].data.texts, rows[2].data.chunk.text]).toEqual(['in {{cwd}}', '', '', '/a ok'])
    expect([rows[5], rows[6]].map(({ data }) => data.chunk.text).join('')).toBe('{{home}}/project2')
  })

  test('prompts and tool schemas', () => {
    const tools = [{ name: 'bash', description: 'private', parameters: {} }]
    const rows = [
      request({ system: 'private', tools, messagePrefix: [{ text: 'private' }] }),
      request({ system: '', tools: [] }),
      { type: 'system/message', data: { message: { content: [{ text: 'private' }, { text: '' }] } } },
      { type: 'session/title-llm-request', data: { system: 'private' } },
    ]
    expect(redacted(rows).map(({ data }) => data)).toMatchObject([
      { header: { system: '{{system}}', tools: '{{tools}}', messagePrefix: ['{{messagePrefix}}'] } },
      { header: { system: '', tools: [] } },
      { message: { content: [{ text: '{{system}}' }, { text: '' }] } },
      { system: '{{system}}' },
    ])
    expect(redacted([...rows, { type: 'developer/message' }])[0].data.header.tools).toEqual(['bash'])
  })
})

test('a path from the home directory is replaced, and one below an oddly named working directory stays relative', async () => {
  const cwd = '/srv/my app (1)'
  const note = { type: 'acme/note', ignorable: true, data: { files: [`${cwd}/src/a.ts`, 'see ~/taxes/2026.pdf'] } }
  const { run, lines } = await store([stored('s', { cwd }, turn(1, note))])
  await run()
  expect(lines('session.v4.jsonl')[2].data.files).toEqual(['{{cwd}}/src/a.ts', 'see {{path:1}}'])
})

test('blank lines at the end of a log are passed over, but not before a row', async () => {
  const { run, paths } = await store([stored('s')])
  appendFileSync(paths[0]!, '\n\r\n')
  expect(outline(await run())).toEqual({ 'out/session.v4.jsonl': 'passed message-text-kept' })
  appendFileSync(paths[0]!, '{}\n')
  expect((await run()).results[0]!.findings).toMatchObject([{ code: 'blank-line', line: 4 }])
})
