import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { sessions } from '../../../../src/generators/index.ts'
import { columnOf } from '../../../../src/jobs/gate/fixtures/column.ts'
import { loadFixture } from '../../../../src/jobs/gate/fixtures/read.ts'
import { fixtureText } from '../../../../src/jobs/gate/fixtures/write.ts'
import { restoreFixture } from '../../../../src/jobs/gate/restore.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { header, request, textChunks } from './logs.ts'

const load = (...lines: unknown[]) => loadFixture(Buffer.from(toLines(lines)))
const catalog = catalogFor(referenceCatalog(), [])

describe('envelopes', () => {
  test('a projected row gets the number of events before it', async () => {
    const { rows } = await load(
      header(),
      { type: 'a' },
      textChunks('x', 'y', 'z'),
      { type: 'tool-call-chunks', data: { args: ['1', '2'], texts: [] } },
      { type: 'reasoning-chunks', data: { texts: [] } },
      { type: 'text-chunks', data: { texts: 'no list' } },
      { type: 'text-chunks', data: null },
      { type: 'b', data: { stream: [textChunks('x', 'y')] } },
      { type: 'c' },
    )
    expect(rows.map((row) => row.seq0 ?? row.seq)).toEqual([0, 1, 4, 6, 7, 8, 9, 10])
    expect(rows[0]).toEqual({ type: 'a', seq: 0, time: 0 })
    expect(rows[1]).toEqual({ ...textChunks('x', 'y', 'z'), seq0: 1, time0: 0 })
  })

  test('complete rows keep their values, whatever they are', async () => {
    const rows = [
      { type: 'a', seq: null, time: 5 },
      { ...textChunks('x'), seq0: 9, time0: 6 },
    ]
    expect((await load(header(), ...rows)).rows).toEqual(rows)
  })

  test.each([
    ['half-envelope', /seq and time/, [{ type: 'a' }, { type: 'a', seq: 1 }]],
    ['half-envelope', /seq0 and time0/, [{ type: 'a' }, { ...textChunks('x'), time0: 1 }]],
    ['mixed-envelopes', /this row has/, [{ type: 'a' }, { type: 'a', seq: 1, time: 1 }]],
    ['mixed-envelopes', /this row omits/, [{ type: 'a', seq: 0, time: 1 }, { type: 'a' }]],
    ['line-not-object', /object/, [{ type: 'a' }, []]],
  ])('%s: %s', async (code, message, rows) => {
    await expect(load(header(), ...rows)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
      details: { line: 3 },
    })
  })
})

describe('tokens and defaults', () => {
  test.each([
    ['{{cwd}}', '/dsh-snapshot-cwd'],
    ['{{cwd}}/a', '/dsh-snapshot-cwd/a'],
    ['{{cwd}}a', '{{cwd}}a'],
    [7, 7],
  ])('cwd %j becomes %j', async (cwd, expected) => {
    expect((await load({ cwd })).header.cwd).toBe(expected)
  })

  test('only a v0 header gets a default depth', async () => {
    expect((await load({ version: 0 })).header).toEqual({ version: 0, delegationDepth: 0 })
    expect((await load({ version: 0, delegationDepth: null })).header.delegationDepth).toBeNull()
    expect((await load({ version: 1 })).header).toEqual({ version: 1 })
  })

  test.each([
    ['{{tools}}', {}],
    [['a'], { tools: [{ name: 'a', description: '', parameters: {} }] }],
    [[], { tools: [] }],
    [['a', ''], { tools: ['a', ''] }],
    [['a', {}], { tools: ['a', {}] }],
    ['{{other}}', { tools: '{{other}}' }],
  ])('tools %j becomes %j', async (tools, members) => {
    const { rows } = await load(header(), request({ system: '{{system}}', tools }))
    expect(rows[0]!.data).toStrictEqual(request({ system: '{{system}}', ...members }).data)
  })
})

describe('writing a fixture', () => {
  test.each([0, 1, 2, 3, 4])('any v%i session restores to as many events without its envelopes', async (version) => {
    const restores = fc.asyncProperty(sessions(version), async ({ header, rows }) => {
      const stored = await restoreFixture(Buffer.from(toLines([header, ...rows])), catalog, {})
      const text = fixtureText(header, rows)
      expect(text).not.toMatch(/^\{"type":"[^"]*","(seq|time)/m)
      const { outcome } = await restoreFixture(Buffer.from(text), catalog, {})
      expect(outcome).toMatchObject({ verdict: 'restored', eventCount: (stored.outcome as any).eventCount })
    })
    await fc.assert(restores, { seed: 1, numRuns: 15 })
  })

  test('ranges are spelled out from v2 on', () => {
    const row = { type: 'a', seq: 9, time: 1, sourceEventSeqs: [1, [3, 5]] }
    expect(fixtureText({ version: 1 }, [row])).toContain('{"type":"a","sourceEventSeqs":[1,[3,5]]}')
    expect(fixtureText({ version: 2 }, [row])).toContain('{"type":"a","sourceEventSeqs":[1,3,4,5]}')
  })
})

describe('the column of a key', () => {
  const line = String.raw` { "a" : "},\"b\":\\", "b": [ 1, {"c": {}}, [] ], "\u0064": 1, "e": 1, "e": 2 }`
  test.each([
    [['b'], '"b": ['],
    [['b', 1], '{"c"'],
    [['b', 1, 'c'], '"c"'],
    [['b', 1, 'c', 'missing'], '"c"'],
    [['b', 2, 0], '[] ]'],
    [['a', 'inside-a-string'], '"a"'],
    [['d'], '"\\u0064"'],
    [['e'], '"e": 2'],
  ])('%j', (keyPath, text) => {
    expect(columnOf(line, keyPath)).toBe(line.indexOf(text) + 1)
  })

  test('is absent when the line has nothing of the path', () => {
    expect(columnOf(line, ['seq'])).toBeUndefined()
    expect(columnOf('', ['seq'])).toBeUndefined()
  })

  test('is found ahead of a value of any depth', () => {
    expect(columnOf(`{"seq":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, ['seq'])).toBe(2)
  })
})

describe('fuzzing', () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(12),
    fc.oneof(fc.string(), fc.json({ maxDepth: 2 }), fc.constantFrom('\n', '\r\n', '"', '\0', '\uFEFF')),
  )
  const editedText = fc
    .tuple(fc.nat(4).chain(sessions), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([{ header, rows }, edits]) =>
      edits.reduce(
        (text, [at, length, insert]) =>
          text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length),
        fixtureText(header, rows),
      ),
    )
  const type = fc.constantFrom('text-chunks', 'tool-call-chunks', 'request/header', 'turn/start', 'constructor', null)
  const value = fc.jsonValue({ maxDepth: 2 })
  const data = fc.oneof(
    value,
    fc.record({ texts: value, args: value, header: fc.oneof(value, fc.record({ tools: value })) }),
  )
  const oddRow = fc.record({ type, data, seq: value, time0: value }, { requiredKeys: ['type'] })
  const oddText = fc.tuple(fc.nat(4), fc.array(oddRow)).map(([version, rows]) => toLines([header(version), ...rows]))

  test.each([
    ['edited sessions', editedText.map((text) => Buffer.from(text))],
    ['odd rows', oddText.map((text) => Buffer.from(text))],
    ['any bytes', fc.uint8Array().map((bytes) => Buffer.from(bytes))],
  ])('%s always get a verdict, and a refusal its line', async (_input, inputs) => {
    const judged = fc.asyncProperty(inputs, async (bytes) => {
      const { outcome } = await restoreFixture(bytes, catalog, {})
      expect(outcome.verdict).toMatch(/^(restored|unsupported|malformed)$/)
      if (outcome.verdict === 'restored') return
      expect(outcome.finding.line).toBeGreaterThan(0)
      expect(outcome.finding.code).not.toBe('foreign-refusal')
    })
    await fc.assert(judged, { seed: 2, numRuns: 250 })
  })
})
