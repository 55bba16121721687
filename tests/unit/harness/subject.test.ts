import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { listChecks, runSuites } from '../../../src/harness/run.ts'
import { adapterProject, QUICK } from '../../support/adapter-project.ts'
import { cli, cliReport } from '../../support/cli.ts'
import { only } from '../../support/project.ts'
import { scratch } from '../../support/scratch.ts'

const config = (...adapters: string[]) => ({ 'conformance.config.json': JSON.stringify({ adapters }), 'src/a': '' })
const CREATING = 'handles/flush-stores-empty-session/zstd'
const BROKEN = { members: `name: 'mine',`, onCreate: `throw new Error('broken')` }

it('a bare run or list judges the adapter of the config, from any folder', async () => {
  const cwd = join(adapterProject({ ...BROKEN, files: config('./adapter.mjs') }).cwd, 'src')
  const { status, report } = await cliReport(['run', ...only(CREATING)], { cwd })
  expect([status, report.subject.name, report.results[0].id]).toEqual([1, 'mine', CREATING])
  expect((await listChecks({ cwd })).subject.name).toBe('mine')
  expect((await cli(['run', '--format-version', '2'], { cwd })).stderr).toContain('for the reference')
})

it('a bare run judges each of several adapters', async () => {
  const { cwd } = adapterProject({ ...BROKEN, files: config('reference', './adapter.mjs') })
  const { results } = await runSuites({ cwd, only: [CREATING] })
  expect(results.map(({ id, status }) => [id, status])).toEqual([
    [`run/reference/${CREATING}`, 'passed'],
    [`run/adapter/${CREATING}`, 'failed'],
  ])
})

it.each([
  ['outOfReach', `outOfReach: [{ checks: ['live'], why: 'not-applicable', reason: 'later' }],`],
  ['a skip in a hook', `live: async () => (await import('dsh-session-conformance')).skip('not-applicable', 'later'),`],
])('verify fails %s until the baseline accepts it', async (_name, members) => {
  const { cwd } = adapterProject({ members, files: config('./adapter.mjs') })
  const verify = ['verify', ...only('live/later-writer-takes-over/raw', `${QUICK}/raw`)]
  const strict = await cliReport(verify, { cwd })
  expect([strict.status, strict.report.summary]).toMatchObject([1, { passed: 1, failed: 1 }])
  const accepted = await cliReport([...verify, '--baseline', 'known.json', '--update-baseline'], { cwd })
  expect([accepted.status, accepted.report.summary]).toMatchObject([0, { passed: 1, expected: 1 }])
})

it('a run in which the adapter skips nearly everything is no pass', async () => {
  const members = `outOfReach: [{ checks: ['**/zstd', '[^s]*', 's[^n]*'], why: 'not-applicable', reason: 'later' }],`
  const { status, stdout } = await cli(['run', 'adapter.mjs'], { cwd: adapterProject({ members }).cwd })
  expect([status, stdout]).toEqual([2, expect.stringMatching(/NOT JUDGED \d+ passed/)])
})

it('the summary counts each kind of trial, and names what was not judged', async () => {
  const selection = only('crashes/flushed-empty-*/raw', 'aborts/write/raw')
  const { stdout } = await cli(['run', 'reference', ...selection])
  expect(stdout).toMatch(/Tried \d+ faults, \d+ crash states\./)
  expect(stdout).not.toContain('Not judged')
})

it('without the tracer, verify passes and says that durability was not judged, and what to install', async () => {
  const { cwd } = adapterProject({ members: 'files: undefined,' })
  writeFileSync(join(cwd, 'conformance.config.json'), '{"adapters":["./adapter.mjs"]}')
  const selection = only('**/crashes/flushed-e*/**', '**/snapshots/revision-moves-on-append')

  const { status, stdout } = await cli(['verify', ...selection], { cwd, env: { PATH: '' } })

  expect(stdout).toMatch(/Not judged of .*: durability\./)
  expect(stdout).toMatch(/Without a tracer, 2 checks of .* did not run \(durability\)\. .* strace installed/)
  expect(status).toBe(0)
  const { report } = await cliReport(['verify', ...selection], { cwd, env: { PATH: '' } })
  const unseen = report.results.find(({ details }) => details.why === 'not-observable')
  expect(unseen.findings).toMatchObject([{ hint: expect.stringContaining('strace installed') }])
})

const writingOnRead = (write: string) => `
  createStorage({ scratchDir, compression }) {
    return { root: process.env.LINK + scratchDir.slice(process.env.REAL.length) + '/sessions', compression }
  },
  async mount(storage) {
    const [fs, { execFileSync }] = [await import('node:fs'), await import('node:child_process')]
    const mounted = await base.mount(storage)
    const list = mounted.persistence.list.bind(mounted.persistence)
    mounted.persistence.list = async () => {
      const file = fs.realpathSync(storage.root) + '/index'
      ${write}
      return list()
    }
    return mounted
  },`

it.each([
  ['through node:fs fails', `fs.writeFileSync(file, '')`, 'failed'],
  ['by other means is not passed', `execFileSync('touch', [file])`, 'skipped'],
])('behind a linked folder, a provider that writes on a read %s', async (_name, write, status) => {
  const top = scratch()
  const [REAL, LINK] = [join(top, 'real'), join(top, 'link')]
  mkdirSync(REAL)
  symlinkSync(REAL, LINK, 'junction')
  const { cwd } = adapterProject({ members: writingOnRead(write) })
  const args = ['run', 'adapter.mjs', ...only('read-only-storage/current-log-is-readable/raw')]
  const { report } = await cliReport(args, { cwd, env: { TMPDIR: LINK, LINK, REAL } })
  expect(report.results).toMatchObject([{ status }])
})

it('an adapter that loops as it loads can be interrupted', async () => {
  const cwd = scratch({ 'loop.mjs': 'for (;;);' })
  const running = runSuites({ cwd, adapter: 'loop.mjs', signal: AbortSignal.timeout(1000) })
  await expect(running).rejects.toMatchObject({ name: 'TimeoutError' })
})
