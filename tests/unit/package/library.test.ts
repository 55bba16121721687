import { expect, test } from 'vitest'
import * as library from '../../../src/index.ts'
import { LOGS } from '../../support/reports.ts'
import { scratch } from '../../support/scratch.ts'

const JOBS = 'runSuites listChecks gate record refresh checkEdge release audit repair migrate verify'.split(' ')
const call = (name: string, options: unknown) =>
  (library as unknown as Record<string, (options: unknown) => Promise<unknown>>)[name]!(options)

test.each(JOBS)('%s refuses an option that it does not have', async (name) => {
  const rejection = call(name, { maxLineBytes: 10 })
  await expect(rejection).rejects.toThrow(library.CannotRunError)
  await expect(rejection).rejects.toThrow(`${name}: there is no options.maxLineBytes`)
})

test.each([
  ['gate', { limits: { maxLines: 1 } }, 'there is no options.limits.maxLines'],
  ['gate', { limits: { maxNesting: Number.NaN } }, 'options.limits.maxNesting must be a number'],
  ['migrate', { dryrun: true }, 'Did you mean dryRun?'],
  ['gate', { only: 'a' }, 'options.only must be an array of strings'],
  ['gate', { shard: { index: 0, count: 2 } }, 'options.shard.index must be a whole number, 1 or more'],
  ['gate', { shard: { index: 3, count: 2 } }, 'must not be more than its count'],
  ['gate', { config: { dir: '.', gates: {} } }, 'there is no options.config.gates'],
  ['gate', 'snapshots', 'options must be an object'],
  [
    'audit',
    { target: '4' },
    'options.target must be a format version such as 4, a DSH release such as "0.2.2", or "latest"',
  ],
  ['migrate', { dryRun: 'yes' }, 'options.dryRun must be true or false'],
  ['runSuites', { adapter: { kind: 'reference', version: 2 } }, 'there is no options.adapter.version'],
  ['runSuites', { adapter: { kind: 'Exec' } }, 'options.adapter.kind must be'],
  ['checkEdge', { edge: { module: 'm', loses: {} } }, 'there is no options.edge.loses'],
  ['verify', undefined, 'options.config is missing'],
])('%s refuses %j', async (name, options, message) => {
  await expect(call(name, options)).rejects.toThrow(message)
})

test('functions that are no job refuse one too', async () => {
  const misspelt = { root: scratch(), projections: [], timeout: 1 }
  expect(() => library.referenceProjectionCache(misspelt)).toThrow('there is no options.timeout')
  await expect(library.loadConfig('.', undefined, misspelt)).rejects.toThrow('Did you mean timeoutMs?')
})

test('a job that judged nothing rejects, and the error has the report', async () => {
  const cwd = scratch({ 'a/session.jsonl': '{"type":"session"}\n', 'b/session.jsonl': LOGS.restored })
  const options = { cwd, config: { dir: cwd, gate: { unversioned: ['a/session.jsonl'] } } }
  await expect(library.gate({ ...options, only: ['a'] })).rejects.toMatchObject({
    name: 'CannotRunError',
    report: { summary: { skipped: 1 } },
  })
  expect(library.outcomeOf(await library.gate(options))).toBe('passed')
})
