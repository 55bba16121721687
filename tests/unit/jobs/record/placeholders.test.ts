import { expect, test } from 'vitest'
import { step, request, textChunks, userMessage } from '../gate/logs.ts'
import { call, CWD, delta, redacted } from './recording.ts'

const dataOf = async (...rows: object[]) => (await redacted(rows)).map(({ data }) => data)

test('what a plugin wrote is replaced, even where it looks like a word or a count of the formats', async () => {
  const own = { type: 'text', role: 'user', seq: 4821, alice: [-2.5, 4821, 0, true, null, '', ' '] }
  const replaced = { type: '{{name:2}}', role: '{{text:1}}', seq: 1, '{{key:1}}': [-2.5, 1, 0, true, null, '', ' '] }
  expect(
    await redacted([
      { type: 'acme/note', ignorable: true, data: own },
      { type: 'turn/start', data: { turn: 7, acme: own, meta: own, name: 'alice', status: 'hunter2', text: 4821 } },
      {
        type: 'user/message',
        data: { content: [{ type: 'plugin:card', width: 4821 }], source: { kind: 'acme', round: 4821 } },
      },
    ]),
  ).toEqual([
    { type: '{{name:1}}', ignorable: true, data: replaced },
    {
      type: 'turn/start',
      data: { turn: 7, '{{key:2}}': replaced, meta: replaced, name: '{{key:1}}', status: '{{text:2}}', text: 1 },
    },
    {
      type: 'user/message',
      data: { content: [{ type: 'plugin:{{name:3}}', width: 1 }], source: { kind: '{{key:2}}', round: 1 } },
    },
  ])
})

test('arguments stay JSON or not JSON, equal or different', async () => {
  const inputs = [
    '{"path": "a", "n":[7.0,-3e2,false]}',
    '{"path": "\\u0061", "n":[7,-300,false]}',
    '{"path":"a',
    '',
    '9',
  ]
  const [message, ...calls] = await dataOf(userMessage(inputs[0]!), ...inputs.map(call))
  const first = '{"path": "{{text:1}}", "{{key:1}}":[1,-2,false]}'
  expect(calls.map((data) => data.arguments)).toEqual([first, `${first} `, '{{arguments:1}}', '', '3'])
  expect(message.content[0].text).toBe(first)
  expect(calls[0].name).toBe('bash')
})

test('arguments may be nested deeper than a row', async () => {
  const nested = (inner: string) => '['.repeat(50_000) + inner + ']'.repeat(50_000)
  expect((await dataOf(call(nested('"private"'))))[0].arguments).toBe(nested('"{{text:1}}"'))
})

test('fragments join to the token of their whole text, block by block and attempt by attempt', async () => {
  const finish = { type: 'assistant/chunk', data: { turn: 1, step: 1, chunk: { type: 'finish' } } }
  const rows = await dataOf(
    ...step(
      textChunks('Hel', '', 'lo'),
      delta('other', 1),
      userMessage('Hello you'),
      delta(' you'),
      finish,
      delta('other'),
    ),
    delta(4821),
    delta('open at the end'),
  )
  expect(rows[3].content[0].text).toBe('{{text:1}}')
  expect([...rows[1].texts, rows[4].chunk.text]).toEqual(['{{te', '', 'xt:', '1}}'])
  expect([2, 6, 8, 9].map((index) => rows[index].chunk.text)).toEqual(['{{text:2}}', '{{text:2}}', 1, '{{text:3}}'])
})

test('different system prompts stay different, and a tool that a rule may refuse stays an object', async () => {
  const tools = [
    { name: 'mcp__acme', description: 'private', parameters: { secret: 1 }, deferLoading: true },
    { name: 'read' },
    null,
  ]
  const rows = await dataOf(request({ system: 'a', tools }), request({ system: 'b' }), request({ system: 'a' }))
  expect(rows.map(({ header }) => header.system)).toEqual(['{{system}}', '{{system:2}}', '{{system}}'])
  expect(rows[0].header.tools).toEqual([
    { name: '{{name:3}}', description: '', parameters: {}, deferLoading: true },
    { name: 'read' },
    null,
  ])
})

test('the forms that rules demand are kept, and so are their faults', async () => {
  const entry = (name: string) => ({ type: 'subagent/catalog', data: { version: 3, name } })
  const schedule = (id: string, acceptedAt: string) => ({ type: 'schedule/change', data: { id, acceptedAt } })
  const instant = '2026-02-28T08:00:00.000Z'
  expect(
    await dataOf(
      userMessage('scout'),
      entry('scout'),
      entry('Bad name'),
      schedule('s ', instant),
      schedule('s', 'soon'),
      userMessage(CWD),
    ),
  ).toMatchObject([
    { content: [{ text: 'child-1' }] },
    { name: 'child-1' },
    { name: '{{name:1}}' },
    { id: '{{id:1}} ', acceptedAt: instant },
    { id: '{{id:2}}', acceptedAt: '{{text:1}}' },
    { content: [{ text: '{{cwd}}' }] },
  ])
})

test('a title request still quotes its messages, and a text that only looks framed is replaced whole', async () => {
  const framed = (text: string) =>
    `Generate the session title from this JSON array of human messages:\n${JSON.stringify([{ seq: 3, text }])}`
  const content = [{ type: 'text', text: 'one' }, { type: 'image' }, { type: 'text', text: 'two' }]
  const others = [framed('one\ntwo'), '<goal_state>private</goal_state>', '<goal_state>{ }</goal_state>']
  const rows = await dataOf({ type: 'user/message', data: { content } }, ...others.map((text) => userMessage(text)))
  expect(rows.slice(1).map((data) => data.content[0].text)).toEqual([
    framed('{{text:1}}\n{{text:2}}'),
    '{{text:3}}',
    '{{text:4}}',
  ])
})

test('numbers that JSON would change are written as they were', async () => {
  expect(await dataOf({ type: 'acme/note', data: [-0, Infinity, -Infinity] })).toEqual([[-0, Infinity, -Infinity]])
})

test("a plugin's number is replaced under a key that the formats use in another place", async () => {
  const usage = { inputTokens: 4821, order: 4821 }
  expect(
    await redacted([
      { type: 'turn/start', order: 4821, data: { turn: 4821, index: 4821, detail: { status: 4821 } } },
      { type: 'assistant/message', data: { usage, message: { content: [{ type: 'text', width: 4821 }] } } },
    ]),
  ).toEqual([
    { type: 'turn/start', order: 1, data: { turn: 4821, index: 1, detail: { status: 1 } } },
    {
      type: 'assistant/message',
      data: { usage: { ...usage, order: 1 }, message: { content: [{ type: 'text', width: 1 }] } },
    },
  ])
})
