import { linkSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { encodeFrame } from '../../../src/logs/bytes/zstd.ts'
import { Outputs } from '../../../src/logs/outputs.ts'
import { LOGS } from '../../support/reports.ts'
import { scratch } from '../../support/scratch.ts'

afterEach(() => vi.unstubAllEnvs())

async function project() {
  const dir = scratch({
    'store/--p--/s/session.jsonl': LOGS.restored,
    'fixtures/a/session.jsonl': LOGS.restored,
    'snapshots/--p--/s/restored.session.jsonl': '{"header":{}}\n',
    'moved/session.jsonl': LOGS.restored,
    'moved/session.lock': '',
    'flat/--p--/old.jsonl': LOGS.restored,
    'adapter.mts': 'export default {}',
    'copy.json': LOGS.restored,
    'edited.json': `\uFEFF\r\n{"id":"s", "type": "session"}\r\n`,
    'torn.json': LOGS.restored.slice(0, 30),
    'packed.json': await encodeFrame(LOGS.restored),
    'report.json': '{\n  "type": "session"\n}\n',
  })
  symlinkSync('fixtures/a/session.jsonl', join(dir, 'link.json'))
  symlinkSync('store/--p--', join(dir, 'way-in'))
  linkSync(join(dir, 'store/--p--/s/session.jsonl'), join(dir, 'hard.json'))
  vi.stubEnv('DSH_HOME', join(dir, 'home'))
  return dir
}

test.each([
  ...['copy', 'edited', 'torn', 'packed', 'link', 'hard'].map((name) => [`${name}.json`, 'it is a session log']),
  ['adapter.mts', 'it is a module'],
  ['new/Session.v4.jsonl.zstd', 'the name of a session log'],
  ...[
    'store',
    'moved/r.json',
    'flat/r.json',
    'store/r.json',
    'store/a/b/c/r.json',
    'way-in/r.json',
    'home/sessions/r.json',
  ].map((path) => [path, 'inside the session store']),
])('a report may not go to %s', async (path, reason) => {
  const dir = await project()
  await expect(new Outputs('report').save({ path: join(dir, path!), content: '' })).rejects.toThrow(reason)
})

test.each(['report.json', 'fixtures/a/r.json', 'snapshots/--p--/s/restored.session.jsonl', 'home/r.json'])(
  'it may go to %s',
  async (name) => {
    const path = join(await project(), name)
    await new Outputs('report').save({ path, content: 'new' })
    expect(readFileSync(path, 'utf8')).toBe('new')
  },
)

test('a fixture may replace a fixture, but neither its source nor a stored log', async () => {
  const dir = await project()
  const check = (path: string, sources: string[]) => () =>
    new Outputs('fixture', { areFixtures: true, sources }).check(join(dir, path))
  expect(check('fixtures/a/session.jsonl', [])).not.toThrow()
  expect(check('fixtures/a/session.jsonl', [join(dir, 'link.json')])).toThrow('this command reads')
  expect(check('fixtures/b/session.jsonl', [join(dir, 'missing.jsonl')])).not.toThrow()
  expect(check('way-in/s/session.jsonl', [])).toThrow('inside the session store')
})

test('a store that cannot be looked into is still a store, and several files that cannot be written are not named', async () => {
  const dir = await project()
  symlinkSync('loop', join(dir, 'loop'))
  const outputs = new Outputs('snapshots', { stores: [join(dir, 'loop/store')] })
  const below = (name: string) => ({ path: join(dir, 'report.json', name), content: '' })

  expect(() => outputs.check(join(dir, 'loop/store/a.json'))).toThrow('inside the session store')
  await expect(outputs.save(below('a'), below('b'))).rejects.toThrow('Cannot write the snapshots: ENOTDIR')
  await expect(outputs.save(below('a'))).rejects.toThrow(`${below('a').path}: ENOTDIR`)
})
