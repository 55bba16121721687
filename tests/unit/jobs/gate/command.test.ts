import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { complete, header, log, turn } from './logs.ts'

test('invalid JSON is exit 1 with its place, and a missing path is exit 2 with one line', async () => {
  const cwd = scratch({ 'session.jsonl': `${log()}{"text":"private" oops}\n` })
  const [invalid, missing] = await Promise.all([cli(['gate'], { cwd }), cli(['gate', 'nowhere'], { cwd })])
  expect(invalid).toEqual({ status: 1, stderr: '', stdout: expect.stringContaining('session.jsonl:4:19') })
  expect(invalid.stdout).not.toContain('private')
  expect(missing).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/^.*no file or folder nowhere.*\n$/) })
})

test('an unzipped export is ordinary input, and a flag lowers a limit', async () => {
  const stored = (members: object) => toLines([header(4, { cwd: '/work', ...members }), ...complete(turn())])
  const cwd = scratch({
    'session.v4.jsonl': stored({ id: 'a' }),
    'subagents/b/session.v4.jsonl': stored({ id: 'b', parentSession: 'a', origin: 'subagent', delegationDepth: 1 }),
    'media/picture.png': '',
  })
  expect(await cliReport(['gate'], { cwd })).toMatchObject({ status: 0, report: { summary: { passed: 2 } } })
  expect(await cliReport(['gate', '--max-nesting', '2'], { cwd })).toMatchObject({
    status: 1,
    report: { summary: { failed: 2 } },
  })
})

test("refresh takes the config's catalog and scenarios", async () => {
  const cwd = scratch({
    'conformance.config.json': JSON.stringify({ catalog: 'catalog.mjs', gate: { scenarios: ['s'] } }),
    'catalog.mjs': "import { referenceCatalog } from 'dsh-session-conformance'\nexport default referenceCatalog(2)",
    's/session.jsonl': log(),
  })
  expect(await cli(['refresh'], { cwd })).toMatchObject({ status: 0, stderr: '' })
  expect(readdirSync(join(cwd, 's')).sort()).toEqual(['refreshed.json', 'session.jsonl', 'session.v2.jsonl'])
})
