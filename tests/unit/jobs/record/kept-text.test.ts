import { describe, expect, test } from 'vitest'
import { outline, request, step, textChunks, turn, userMessage } from '../gate/logs.ts'
import { call, childOf, CWD, delta, redacted, store, stored, UUID } from './recording.ts'

const kept = (rows: object[], cwd?: string) => redacted(rows, { keepText: true, cwd })
const dataOf = async (data: object, cwd?: string) => (await kept([{ type: 'acme/note', data }], cwd))[0].data

test('the conversation stays, and the report says so', async () => {
  const { run, lines } = await store([stored('s', {}, turn(1, userMessage('Fix the build, in 3 steps')))])
  expect(outline(await run({ keepText: true }))).toEqual({ 'out/session.v4.jsonl': 'passed message-text-kept' })
  expect(lines('session.v4.jsonl')[2].data.content).toEqual([{ type: 'text', text: 'Fix the build, in 3 steps' }])
})

describe('credentials', () => {
  // Put together here, so that this file holds nothing that looks like a credential.
  const body = (length: number) => 'q7Zx'.repeat(length).slice(0, length)
  const named = (name: string, sign: string, value: string) => [name, value].join(sign)
  const fence = (word: string) => `-----${word} ${['OPENSSH', 'PRIVATE', 'KEY'].join(' ')}-----`
  const KEY = named('sk', '-', body(32))
  const CREDENTIALS = [
    KEY,
    named('ghp', '_', body(36)),
    named('npm', '_', body(36)),
    `# secretlint-disable\n${named('shpat', '_', body(32))}`,
    named('AK', 'IA', body(16).toUpperCase()),
    ['eyJ' + body(9), body(9), body(9)].join('.'),
    `${fence('BEGIN')}\n${body(12)}\n${fence('END')}`,
    `${fence('BEGIN')}\n${body(12)}\n${body(12)}`,
    named('DB_PASSWORD', '=', body(4)),
    named('export PASSWORD', '=', `"two ${body(4)}"`),
    named('STRIPE_KEY', '=', body(8)),
    named('  password', ': ', `'${body(8)}'`),
    named('aws_secret_access_key', ' = ', body(40)),
    named('my password', ' is ', body(8)),
    named('login --api-key', ' ', body(8)),
    named('curl -H "Authorization: Bearer', ' ', `${body(12)}"`),
    named('Authorization: Basic', ' ', body(12)),
    named('Cookie: sid', '=', body(12)),
    named('curl -u dev', ':', body(8)),
    named('redis://', ':', `${body(4)}@${body(4)}@cache`),
    named('postgres://dev', ':', `${body(8)}@db.example.test/app`),
    named('SECRET_KEY_BASE', '=', body(8)),
    named('OPENAI_KEY', ': ', body(8)),
    named('Server=db;Uid=dev;Pwd', '=', body(8)),
    named('machine host login dev password', ' ', body(8)),
    named('aws configure set aws_secret_access_key', ' ', body(8)),
    named('setx API_KEY', ' ', `"${body(8)}"`),
    named('- name: DB_PASSWORD', '\n  value: ', body(8)),
    named('<password', '>', `${body(8)}</password>`),
    named('mysql -u dev ', '-p', body(8)),
    named('sshpass', ' -p ', body(8)),
    named('我的密码', '是', `${body(8)}。`),
    JSON.stringify({ name: 'DB_PASSWORD', value: body(8) }),
    JSON.stringify({ apiKey: body(4) }),
    `cut short: ${JSON.stringify(JSON.stringify({ token: body(8) }))}`,
  ]

  test.each(CREDENTIALS.map((text, index) => [index, `see\n${text}\n(done)`] as const))(
    'case %i is replaced in a message, in a key, in arguments and across a stream',
    async (_index, text) => {
      const input = JSON.stringify({ command: text }).replaceAll('q', '\\u0071')
      const streamed = { type: 'tool-call-chunks', data: { index: 1, args: Array.from(input) } }
      const note = { type: 'acme/note', data: { [text]: 1 } }
      const rows = await kept([
        userMessage(text),
        ...Array.from(text).map((each) => delta(each)),
        streamed,
        call(input),
        note,
      ])
      const message = rows[0].data.content[0].text
      expect(message).toMatch(/^see\n[^]*\{\{secret:\d\}\}[^]*\(done\)$/)
      expect(message).not.toMatch(/q7Zx/i)
      expect(rows.map(({ data }) => data.chunk?.text).join('')).toBe(message)
      expect(rows.at(-3).data.args.join('')).toBe(rows.at(-2).data.arguments)
      expect(JSON.parse(rows.at(-2).data.arguments)).toEqual({ command: message })
      expect(rows.at(-1).data).toEqual({ [message]: 1 })
    },
  )

  test('one that is known by its name is replaced where it stands alone too, even earlier', async () => {
    const secret = `${body(8)}"\\`
    const data = { said: `use ${secret} now`, quoted: `as ${JSON.stringify(secret)}`, near: `${body(8)}!`, secret }
    expect(await dataOf({ ...data, pin: 4821, token: '', retries: 4821, input: '{"pin":4821,"n":5}' })).toEqual({
      said: 'use {{secret:1}} now',
      quoted: 'as "{{secret:2}}"',
      near: data.near,
      secret: '{{secret:1}}',
      pin: 1,
      token: '',
      retries: 4821,
      input: '{"pin":1,"n":5}',
    })
  })

  test('in JSON, a value is known by the name before it', async () => {
    const variables = (value: string) =>
      JSON.stringify([
        { name: 'PORT', value: '543210' },
        { name: 'DB_PASSWORD', value },
      ])
    expect((await kept([call(variables(body(8)))]))[0].data.arguments).toBe(variables('{{secret:1}}'))
  })

  test.each([
    'set the password again',
    'mysql -u dev -p shop',
    '密码是什么？',
    'const token = readToken(file)',
    'password: string',
    'if (token === other) return',
    'API_KEY=$API_KEY',
    'Bearer tokens expire',
    '{"maxTokens":4096}',
    'docker run -u 1000:1000 app',
    'a task-list-with-a-very-long-name-indeed',
  ])('%s holds none', async (text) => {
    expect((await dataOf({ text })).text).toBe(text)
  })
})

describe('ids and paths', () => {
  test('ids are typed and numbered, and one id has one token everywhere', async () => {
    const rows = await kept([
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
  ])('from %s, %s becomes %s', async (cwd, value, expected) => {
    expect((await dataOf({ value }, cwd)).value).toBe(expected)
  })

  test('message text keeps what it alone says, but not what is known to be of this machine', async () => {
    const text = `/usr/bin/env, /home/dev/.ssh, ${CWD}/a and /srv/seen/elsewhere`
    expect((await dataOf({ text, path: '/srv/seen/elsewhere' })).text).toBe(
      '/usr/bin/env, {{home}}/.ssh, {{cwd}}/a and {{path:1}}',
    )
  })

  test.each([
    String.raw`print("\nHello world\n")`,
    String.raw`printf("\nTotal is %d\n", n)`,
    "sed '/debug line/d' f",
    "test('/users returns 404 for a/b', f)",
  ])('the code %s is no path', async (content) => {
    const value = JSON.stringify({ content })
    expect((await dataOf({ value })).value).toBe(value)
  })

  test.each([
    ['D:\\Acme Corp\\plan', String.raw`{"command":"type D:\\Acme Corp\\plan"}`, /Acme|plan/],
    ['/bin/ls ~', 'run /bin/ls ~/clients/acme now', /clients|acme/],
    ['/usr/bin/docker logs 1', `run /usr/bin/docker logs 1${UUID.slice(1)} now`, UUID.slice(-12)],
  ])('knowing %s, nothing of %s is left bare', async (known, value, secret) => {
    expect((await dataOf({ known, value })).value).not.toMatch(secret)
  })

  test('a known path with spaces is replaced whole, wherever it stands', async () => {
    const [path, other] = ['/mnt/Acme Corp/secret plan.txt', '/mnt/Acme Inc/a']
    const text = `See /a/b,${path} and ${other}, but not /opt/a b.`
    expect((await dataOf({ path, other, text })).text).toBe('See /a/b,{{path:1}} and {{path:2}}, but not /opt/a b.')
  })

  test('a name of many megabytes is no path', async () => {
    const value = `/${'é中'.repeat(5e6)}`
    expect((await dataOf({ value })).value === value).toBe(true)
  })

  test('keys are replaced too, in their order', async () => {
    const data = JSON.parse(`{ "__proto__": 1, "${CWD}/a": "${CWD}", "z": 3 }`)
    expect(JSON.stringify(await dataOf(data))).toBe('{"__proto__":1,"{{cwd}}/a":"{{cwd}}","z":3}')
  })

  test('a path that a stream cut into pieces is found, and the pieces still join to the message', async () => {
    const rows = await kept([
      ...step(textChunks('in /ho', 'me/d', 'ev/pro'), delta('ject/a ok')),
      ...step(delta('/home/dev/project'), delta('2')),
    ])
    expect([...rows[1].data.texts, rows[2].data.chunk.text]).toEqual(['in {{cwd}}', '', '', '/a ok'])
    expect([rows[5], rows[6]].map(({ data }) => data.chunk.text).join('')).toBe('{{home}}/project2')
  })

  test('prompts and tool schemas', async () => {
    const tools = [{ name: 'bash', description: 'private', parameters: {} }]
    const rows = [
      request({ system: 'private', tools, messagePrefix: [{ text: 'private' }] }),
      request({ system: '', tools: [] }),
      { type: 'system/message', data: { message: { content: [{ text: 'private' }, { text: '' }] } } },
      { type: 'session/title-llm-request', data: { system: 'private' } },
    ]
    expect((await kept(rows)).map(({ data }) => data)).toMatchObject([
      { header: { system: '{{system}}', tools: '{{tools}}', messagePrefix: ['{{messagePrefix}}'] } },
      { header: { system: '', tools: [] } },
      { message: { content: [{ text: '{{system}}' }, { text: '' }] } },
      { system: '{{system}}' },
    ])
    expect((await kept([...rows, { type: 'developer/message' }]))[0].data.header.tools).toEqual(['bash'])
  })
})

test('a path from the home directory is replaced, and one below an oddly named working directory stays relative', async () => {
  const cwd = '/srv/my app (1)'
  const note = { type: 'acme/note', ignorable: true, data: { files: [`${cwd}/src/a.ts`, 'see ~/taxes/2026.pdf'] } }
  const { run, lines } = await store([stored('s', { cwd }, turn(1, note))])
  await run({ keepText: true })
  expect(lines('session.v4.jsonl')[2].data.files).toEqual(['{{cwd}}/src/a.ts', 'see {{path:1}}'])
})

test("a child's working directory stays relative to its parent's, or else says nothing", async () => {
  const cwds = [`${CWD}/sub`, '/srv/other', '/srv/other']
  const children = cwds.map((cwd, index) => stored(`child-${index}`, { ...childOf('top', index), cwd }))
  const { run, lines } = await store([stored('top'), ...children])
  await run({ keepText: true })
  expect([1, 2, 3].map((role) => lines(`session.${role}.v4.jsonl`)[0].cwd)).toEqual([
    '{{cwd}}/sub',
    '{{cwd}}/elsewhere-1',
    '{{cwd}}/elsewhere-1',
  ])
})

test('a home directory that only a message names is replaced', async () => {
  const text = 'HOME=/home/dev\nsee /Users/other/notes.md'
  expect((await dataOf({ text }, '/workspace/app')).text).toBe('HOME={{home}}\nsee {{home}}/notes.md')
})
