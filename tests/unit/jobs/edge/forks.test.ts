// Edges as forks write them: with vocabularies, events and retirements of their own.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { DELIVERY } from '../../../../src/formats/delivery.ts'
import { checkEdge } from '../../../../src/jobs/edge/check.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { edit } from '../../../support/project.ts'
import { idsWith } from '../../../support/reports.ts'
import { scratch } from '../../../support/scratch.ts'
import { log } from '../gate/logs.ts'
import { codesIn, mapping, sound, trusting } from './edges.ts'

const check = (module, only, settings = {}, options = {}) =>
  checkEdge({ edge: { module, ...settings }, target: 4, only, ...options })

describe('the vocabulary', () => {
  const undeclared = { ...sound, eventTypes: undefined }

  test('is not taken from an export that only looks like one', async () => {
    const report = await check({ ...undeclared, REMOVED_V5_EVENT_TYPES: new Set([DELIVERY]) }, ['history'])
    expect(idsWith(report, 'passed')).toEqual(['history'])
    expect(report.subject.description).toContain('event types from v4 and what the edge emits')
  })

  test('may have any name that the config gives, which the report repeats', async () => {
    const edge = { ...undeclared, TYPES: [...sound.eventTypes, 'job/started'] }
    const { subject, results } = await check(edge, ['plugin-events/new-names'], { vocabulary: 'TYPES' })
    expect(subject.description).toContain('event types from the export TYPES')
    expect(results[0]!.findings).toMatchObject([{ eventType: 'job/started' }])
    await expect(check(edge, [], { vocabulary: 'TYPOS' })).rejects.toThrow('exports no list or set TYPOS')
  })
})

describe('an edge that retires the delivery marker', () => {
  const laws = ['dormant-delivery', '*-refusals/delivery-*']
  const retiring = mapping((event) => (event.type === DELIVERY ? { ...event, ignorable: true } : event), trusting)

  test.for([
    ['declared', [...sound.eventTypes].filter((type) => type !== DELIVERY)],
    ['undeclared', undefined],
  ])('passes with its vocabulary %s', async ([, eventTypes]) => {
    const report = await check({ ...retiring, eventTypes }, laws)
    expect([idsWith(report, 'passed'), idsWith(report, 'failed')]).toEqual([['dormant-delivery'], []])
  })

  test('fails if the new format still knows it', async () => {
    expect(idsWith(await check(retiring, laws), 'failed')).toContain('dormant-delivery')
  })
})

describe("a fixture with the fork's own v4 event", () => {
  const files = { 'a/session.v4.jsonl': log(4, [{ type: 'graph/node', data: { text: 'A node' } }]) }
  const emptying = mapping((event) => (event.type === 'graph/node' ? { ...event, data: {} } : event), trusting)

  test.for([
    ['the config', emptying, { sourceEventTypes: ['graph/node'] }],
    ['the new vocabulary', { ...emptying, eventTypes: [...sound.eventTypes, 'graph/node'] }, {}],
  ])('is judged if %s has its type', async ([, edge, settings]) => {
    const { results } = await check(edge, ['conversation'], settings, { cwd: scratch(files), paths: ['a'] })
    expect(results[0]!.findings).toMatchObject([{ code: 'undeclared-loss', file: 'a/session.v4.jsonl' }])
  })

  test('is otherwise left out with a warning that names the type', async () => {
    const cwd = scratch({ ...files, 'b/session.v4.jsonl': log(4) })
    const { results } = await check(sound, ['dense-seqs'], {}, { cwd, paths: ['a', 'b'] })
    expect(results[0]!.findings).toMatchObject([
      { severity: 'warning', code: 'fixtures-left-out', message: expect.stringContaining('(graph/node)') },
    ])
  })
})

test('a missing source codec fails the metadata, and hides no other law', async () => {
  const { results } = await check({ ...trusting, sourceCodec: undefined }, ['dense-seqs', 'dormant-delivery'])
  expect(results.map((result) => `${result.id} ${result.status} ${codesIn(result)}`)).toEqual([
    'metadata failed metadata-untrue',
    'dense-seqs passed ',
    'dormant-delivery failed delivery-activated',
  ])
})

test('a second init edge leads on from the first, whose events it may add to and give rules', async () => {
  const cwd = scratch()
  await cli(['init', 'edge'], { cwd })
  const second = await cli(['init', 'edge'], { cwd })
  expect(second.stdout).toContain('./session-format-v5-to-v6/conformance/catalog.ts')
  const source = join(cwd, 'session-format-v5-to-v6/src')
  expect(readFileSync(join(source, 'renumber.ts'), 'utf8').match(/from '.*'/g)).toEqual(["from './previous.ts'"])

  edit(join(source, 'events.ts'), 'new Set(sourceEventTypes)', "new Set([...sourceEventTypes, 'turn/budget'])")
  const adding =
    "if (event.type === 'turn/start') return [event, { ...event, type: 'turn/budget', data: { tokens: 1 } }]"
  edit(join(source, 'events.ts'), 'if (sourceEventTypes.has', `${adding}\n  if (sourceEventTypes.has`)
  const only = ['imports', 'history', 'references', 'dense-seqs', 'inherited-cut/known'].flatMap((id) => ['--only', id])
  const judged = () => cliReport(['edge', 'session-format-v5-to-v6', ...only], { cwd })
  const { report } = await judged()
  expect([report.subject.formatVersion, idsWith(report, 'failed'), report.summary.passed]).toEqual([6, [], 7])

  edit(join(source, 'payloads.ts'), '>([])', ">([['turn/budget', { tokens: (value) => value === 2 }]])")
  const [refusal] = (await judged()).report.results.find(({ id }) => id === 'history').findings
  expect(refusal).toMatchObject({
    code: 'output-refused',
    message: expect.stringContaining('data.tokens of the turn/budget'),
  })
})
