import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { plantLog } from '../../../../src/logs/bytes/encode.ts'
import {
  decodeSessionId,
  defaultRoot,
  encodeSessionId,
  generationFileName,
  generationsAmong,
  isFlatLog,
  projectKey,
} from '../../../../src/logs/bytes/layout.ts'
import { scratch } from '../../../support/scratch.ts'

test.each([
  ['plain-ID_1.2', 'plain-ID_1.2'],
  ['.', '~002E'],
  ['..', '~002E~002E'],
  ['...', '...'],
  ['../x', '..~002Fx'],
  ['a~b', 'a~007Eb'],
  ['é', '~00E9'],
  ['\u{1F600}', '~D83D~DE00'],
  ['a\0b', 'a~0000b'],
])('the id %j is stored under %s', (id, name) => {
  expect(encodeSessionId(id)).toBe(name)
})

test('every id can be read back from its directory name', () => {
  const units = fc.array(fc.integer({ min: 0, max: 0xffff })).map((codes) => String.fromCharCode(...codes))
  const ids = fc.oneof(units, fc.string())
  fc.assert(
    fc.property(ids, (id) => decodeSessionId(encodeSessionId(id)) === id),
    { seed: 1 },
  )
})

test.each(['a b', 'a~00e9', '~0061', '~00', '.'])('no id is stored under %j', (name) => {
  expect(decodeSessionId(name)).toBeUndefined()
})

test.each([
  [undefined, '_no-cwd'],
  ['/srv/app/', '--srv-app---'],
  ['/', '--root--'],
  ['/a//b', '--a-b--'],
  ['/a/-b', '--a--b--'],
  ['/-x', '--x--'],
  ['/开发/~agent', '--~5F00~53D1-~007Eagent--'],
  ['C:\\code\\agent', '--C-code-agent--'],
  [`/${'x'.repeat(249)}é`, `--${'x'.repeat(249)}~0--`],
])('the cwd %j has the project key %s', (cwd, key) => {
  expect(projectKey(cwd)).toBe(key)
})

test('generations are ordered by number, and other names are none', () => {
  const others = [
    'session.v0.jsonl',
    'session.v01.jsonl',
    'session.V1.jsonl',
    'session.v9007199254740992.jsonl',
    'session.jsonl.tmp',
  ]
  const names = [
    generationFileName(9, 'none'),
    generationFileName(0, 'zstd'),
    generationFileName(10, 'none'),
    ...others,
  ]
  expect(generationsAmong(names)).toEqual([
    { name: 'session.v10.jsonl', version: 10, compression: 'none' },
    { name: 'session.v9.jsonl', version: 9, compression: 'none' },
    { name: 'session.jsonl.zstd', version: 0, compression: 'zstd' },
  ])
})

test.each([
  ['elsewhere', 'elsewhere'],
  ['', join(homedir(), '.dsh')],
  [' \t', join(homedir(), '.dsh')],
  ['~', homedir()],
  ['~/x', join(homedir(), 'x')],
  ['~\\x', join(homedir(), 'x')],
  ['~other/x', '~other/x'],
  [' ~/x', ' ~/x'],
])('the default root follows DSH_HOME=%j as DSH does', (given, home) => {
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('DSH_HOME', given)
  expect(defaultRoot()).toBe(join(home, 'sessions'))
})

test('a flat log is told by its suffix', () => {
  expect(['a.jsonl', 'a.jsonl.zstd', 'a.jsonl.bak'].map(isFlatLog)).toEqual([true, true, false])
})

test('a planted log lies where its header leads, and is never replaced', async () => {
  const root = scratch()
  const log = { id: 'a b', version: 2, header: { cwd: '/srv' }, rows: [{ seq: 0 }] }
  const path = await plantLog(root, log, 'none')
  expect(path).toBe(join(root, '--srv--', 'a~0020b', 'session.v2.jsonl'))
  expect(readFileSync(path, 'utf8')).toBe('{"cwd":"/srv"}\n{"seq":0}\n')
  await expect(plantLog(root, log, 'none')).rejects.toMatchObject({ code: 'EEXIST' })
  expect(await plantLog(root, { ...log, header: {} }, 'zstd')).toContain('_no-cwd')
})
