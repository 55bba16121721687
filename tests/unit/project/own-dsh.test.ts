import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { audit } from '../../../src/jobs/audit/audit.ts'
import { plantLog } from '../../../src/logs/bytes/encode.ts'
import { loadConfig } from '../../../src/project/config/load.ts'
import { findInstallations } from '../../../src/project/installations.ts'
import { cliReport } from '../../support/cli.ts'
import { scratch } from '../../support/scratch.ts'
import { logOf } from '../../support/stores.ts'

const DSH = 'node_modules/@deepseek-ai/dsh'
const dsh = (folder, version) => ({
  [`${folder}/${DSH}/package.json`]: JSON.stringify({ name: '@deepseek-ai/dsh', version }),
})

beforeEach(() => {
  const empty = scratch()
  for (const name of ['HOME', 'DSH_HOME', 'PATH', 'npm_config_prefix', 'npm_config_cache']) vi.stubEnv(name, empty)
  onTestFinished(() => void vi.unstubAllEnvs())
})

/** Its one session opens from 0.2.2-rc.2 on. */
async function homeWith(files = {}) {
  const home = scratch(files)
  await plantLog(join(home, 'sessions'), logOf(4, [{ type: 'team/mode', seq: 0, time: 1, data: {} }]), 'none')
  return home
}

test.for([
  ['0.1.3-alpha.1', 2],
  ['0.1.6', 3],
  ['0.1.7-alpha.1', 4],
  ['0.2.3-rc.1', 4],
] as const)('DSH %s writes v%i', ([release, format]) => {
  expect(referenceCatalog(release).sessionFormatCatalog.currentVersion).toBe(format)
})

test.for([
  ['0.1.2-rc.1', 'writes format v0'],
  ['0.10.0', 'newer than 0.2.3-alpha.2'],
] as const)('the target %s is refused', async ([target, message]) => {
  await expect(audit({ root: join(await homeWith(), 'sessions'), target })).rejects.toThrow(message)
})

test.for([
  ['0.2.1-rc.5', false, 'as in DSH 0.2.1-rc.5; found DSH 0.2.1-rc.5, last started on this home'],
  ['0.2.2-rc.5', true, 'as in DSH 0.2.2-rc.5'],
  ['0.3.0', true, 'the rules of 0.3.0 are not known'],
  ['0.1.1-rc.2', false, 'after an upgrade'],
  ['garbage', false, 'found no installed DSH'],
] as const)('with %s on the home, the session opens: %s', async ([release, opens, description]) => {
  const root = join(await homeWith(dsh('profiles', release)), 'sessions')
  const { subject, results } = await audit({ root, cwd: scratch() })
  expect([results[0].details.opens, subject.description]).toEqual([opens, expect.stringContaining(description)])
})

test('the hint for a newer format names the release that reads it', async () => {
  const { results } = await audit({ root: join(await homeWith(), 'sessions'), target: '0.1.5' })
  expect(results[0].findings).toMatchObject([{ code: 'newer-format', hint: expect.stringContaining('0.1.7-alpha.1') }])
})

test('the option comes before the config, and the config before what is installed', async () => {
  const cwd = await homeWith({ ...dsh('profiles', '0.2.1'), 'conformance.config.json': '{"target":"0.2.2"}' })
  const status = async (...args) => (await cliReport(['audit', 'sessions', ...args], { cwd })).status
  expect([await status(), await status('--target', 'v0.2.1-rc.2')]).toEqual([0, 1])
})

test.for(['{"target":"soon"}', '{"target":4,"catalog":"./mine.js"}'])('the config %s is refused', async (text) => {
  await expect(loadConfig(scratch({ 'conformance.config.json': text }))).rejects.toThrow('target')
})

test('every installation is found, and a link that leads nowhere is none', () => {
  const top = scratch({
    ...dsh('project', '0.2.0'),
    ...dsh('tools/lib', '0.2.1'),
    [`tools/lib/${DSH}/lib/bin.js`]: '',
    ...dsh('prefix/lib', '0.2.2'),
    ...dsh('cache/_npx/a', '0.1.5'),
    ...dsh('cache/_npx/b', '0.1.6'),
    'home/profiles/desktop/keep': '',
  })
  for (const folder of ['tools/bin', 'home/profiles/node_modules/@deepseek-ai']) {
    mkdirSync(join(top, folder), { recursive: true })
  }
  symlinkSync(join(top, 'tools/lib', DSH, 'lib/bin.js'), join(top, 'tools/bin/dsh'))
  symlinkSync(join(top, 'gone'), join(top, 'home/profiles', DSH))
  const folders = { DSH_HOME: 'home', PATH: 'tools/bin', npm_config_prefix: 'prefix', npm_config_cache: 'cache' }
  for (const [name, folder] of Object.entries(folders)) vi.stubEnv(name, join(top, folder))
  expect(findInstallations(join(top, 'elsewhere'), join(top, 'project'))).toEqual([
    { release: '0.2.0', place: 'project' },
    { release: '0.2.1', place: 'path' },
    { release: '0.2.2', place: 'global' },
    { release: '0.1.6', place: 'npx' },
    { release: '0.1.5', place: 'npx' },
    { place: 'desktop' },
  ])
})
