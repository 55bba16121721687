import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, gateIn, log, outline, turn } from './logs.ts'

function released(files: Record<string, string>, cwd = scratch(files)) {
  const git = (...args: string[]) =>
    execFileSync(
      'git',
      ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false', ...args],
      { cwd, stdio: 'pipe' },
    )
  git('init')
  git('add', '--all', '--force')
  git('commit', '--message', 'Release')
  git('branch', 'released')
  return { cwd, git, at: (id: string) => join(cwd, id) }
}

test('a released generation may be neither changed nor removed, committed or not', async () => {
  const { cwd, git, at } = released({
    'kept/session.jsonl': log(),
    '改 变/session.jsonl': log(),
    'removed/session.1.v3.jsonl': log(3),
    'renamed/session.jsonl': log(),
    'current/session.v4.jsonl': log(4),
  })
  writeFileSync(at('改 变/session.jsonl'), log(0, []))
  renameSync(at('renamed/session.jsonl'), at('renamed/session.1.jsonl'))
  git('add', '--all')
  git('commit', '--message', 'Later')
  rmSync(at('removed'), { recursive: true })
  writeFileSync(at('current/session.v4.jsonl'), log(4, [...turn(1), ...turn(2)]))
  writeFileSync(at('kept/session.v4.jsonl'), log(4))

  expect(outline(await gateIn(cwd, { against: 'released', settings: { scenarios: ['removed'] } }))).toEqual({
    'current/session.v4.jsonl': 'passed current-generation-changed',
    'kept/session.jsonl': 'passed',
    'kept/session.v4.jsonl': 'passed',
    'removed/session.1.v3.jsonl': 'failed generation-removed',
    'renamed/session.1.jsonl': 'passed',
    'renamed/session.jsonl': 'failed generation-removed',
    '改 变/session.jsonl': 'failed generation-changed',
  })
  expect(outline(await gateIn(at('改 变'), { against: 'released', paths: ['session.jsonl'] }))).toEqual({
    'session.jsonl': 'failed generation-changed',
  })
  expect((await gateIn(cwd, { against: 'released', paths: ['kept'] })).summary.failed).toBe(0)
})

test('what is no generation may come and go, but excluding one does not free it', async () => {
  const others = ['lib/session.jsonl', 'excluded/session.jsonl', 'seed.jsonl', 'session.expected.jsonl']
  const { cwd, at } = released({
    ...Object.fromEntries([...others, 'session.jsonl', 'excluded/session.1.jsonl'].map((id) => [id, log()])),
    'toy/session.jsonl': '{"type":"session"}\n',
  })
  for (const id of [...others, 'toy/session.jsonl']) rmSync(at(id))
  writeFileSync(at('excluded/session.1.jsonl'), '')
  expect(outline(await gateIn(cwd, { against: 'HEAD', settings: { exclude: ['excluded'] } }))).toEqual({
    'excluded/session.1.jsonl': 'failed generation-changed',
    'excluded/session.jsonl': 'failed generation-removed',
    'session.jsonl': 'passed',
  })
})

const named = (id: string) => log(0, turn(), { id })
const corpus = { 'corpus/a/session.jsonl': named('a'), 'corpus/b/session.jsonl': named('b') }

test('a removed folder that a glob named fails', async () => {
  const { cwd, at } = released({ ...corpus, 'other/session.jsonl': log() })
  for (const id of ['corpus/b', 'other']) rmSync(at(id), { recursive: true })
  expect(outline(await gateIn(cwd, { settings: { paths: ['corpus/*'], against: 'released' } }))).toEqual({
    'corpus/a/session.jsonl': 'passed',
    'corpus/b/session.jsonl': 'failed generation-removed',
  })
})

test('a corpus may be renamed, but may lose nothing on the way', async () => {
  const { cwd, at } = released(corpus)
  renameSync(at('corpus'), at('fixtures'))
  const options = { against: 'released', paths: ['fixtures'] }
  expect((await gateIn(cwd, options)).summary).toMatchObject({ passed: 2, failed: 0 })
  rmSync(at('fixtures/b'), { recursive: true })
  expect(outline(await gateIn(cwd, options))['corpus/b/session.jsonl']).toBe('failed generation-removed')
})

test('paths that the config has dropped since the ref still count', async () => {
  const { cwd, at } = released({ ...corpus, 'conformance.config.json': '{"gate":{"paths":["corpus"]}}' })
  const [file, gate] = [at('conformance.config.json'), { paths: ['corpus/a'] }]
  writeFileSync(file, JSON.stringify({ gate }))
  rmSync(at('corpus/b'), { recursive: true })
  const report = await gateIn(cwd, { against: 'released', config: { dir: cwd, file, gate } })
  expect(outline(report)['corpus/b/session.jsonl']).toBe('failed generation-removed')
})

test('a scenario may move as a whole, and one copy stands for one scenario', async () => {
  const { cwd, at } = released({
    ...corpus,
    'corpus/a/session.1.jsonl': named('child'),
    'corpus/twin/session.jsonl': named('b'),
  })
  renameSync(at('corpus/a'), at('corpus/moved'))
  renameSync(at('corpus/b'), at('corpus/c'))
  rmSync(at('corpus/twin'), { recursive: true })
  writeFileSync(at('corpus/moved/session.1.jsonl'), named('edited'))
  expect(outline(await gateIn(cwd, { against: 'released' }))).toEqual({
    'corpus/c/session.jsonl': 'passed',
    'corpus/moved/session.1.jsonl': 'failed generation-changed',
    'corpus/moved/session.jsonl': 'passed',
    'corpus/twin/session.jsonl': 'failed generation-removed',
  })
})

test('a submodule is compared with the commit that the ref has of it', async () => {
  const cwd = scratch({ ...corpus, 'session.jsonl': log() })
  const inner = released({}, join(cwd, 'corpus'))
  const { at } = released({}, cwd)
  inner.git('rm', '-r', 'b')
  inner.git('commit', '--message', 'Later')
  for (const paths of [['.'], ['corpus']]) {
    const results = outline(await gateIn(cwd, { against: 'HEAD', paths }))
    expect(results['corpus/b/session.jsonl']).toBe('failed generation-removed')
  }
  rmSync(at('corpus'), { recursive: true })
  expect(outline(await gateIn(cwd, { against: 'HEAD' })).corpus).toBe('failed submodule-unread')
  expect((await gateIn(cwd, { against: 'HEAD', settings: { exclude: ['corpus'] } })).summary.failed).toBe(0)
})

test('a submodule that is not checked out has changed nothing', async () => {
  const cwd = scratch({ ...corpus, 'session.jsonl': log() })
  released({}, join(cwd, 'corpus'))
  const { at } = released({}, cwd)
  rmSync(at('corpus'), { recursive: true })
  mkdirSync(at('corpus'))
  expect(outline(await gateIn(cwd, { against: 'HEAD' }))).toEqual({ 'session.jsonl': 'passed' })
})

test('a corpus behind a link is compared in its own repository', async () => {
  const { at } = released(corpus)
  const cwd = scratch()
  symlinkSync(at('corpus'), join(cwd, 'linked'), 'junction')
  rmSync(at('corpus/b'), { recursive: true })
  expect(outline(await gateIn(cwd, { against: 'HEAD', paths: ['linked'] }))).toEqual({
    'linked/a/session.jsonl': 'passed',
    'linked/b/session.jsonl': 'failed generation-removed',
  })
})

test('a ref with no fixtures is no pass', async () => {
  const { cwd, at } = released({ 'README.md': '' })
  writeFileSync(at('session.jsonl'), log())
  await expect(gateIn(cwd, { against: 'HEAD' })).rejects.toMatchObject(cannotRun(/it has no fixture/))
})

test('a mode is no change, and a branch need not have what its base has gained', async () => {
  const { cwd, git, at } = released(corpus)
  git('checkout', '-b', 'base')
  mkdirSync(at('corpus/new'))
  writeFileSync(at('corpus/new/session.jsonl'), log())
  git('add', '--all')
  git('commit', '--message', 'Later')
  git('checkout', 'released')
  chmodSync(at('corpus/a/session.jsonl'), 0o755)
  expect((await gateIn(cwd, { against: 'base' })).summary).toMatchObject({ passed: 2, failed: 0 })
})

test('a hook in a linked work tree sees its own files', async () => {
  const { git, at } = released(corpus)
  const linked = join(scratch(), 'linked')
  git('worktree', 'add', linked, 'released')
  vi.stubEnv('GIT_DIR', at('.git/worktrees/linked'))
  vi.stubEnv('GIT_INDEX_FILE', at('.git/worktrees/linked/index'))
  const report = await gateIn(linked, { against: 'HEAD', paths: ['corpus'] }).finally(vi.unstubAllEnvs)
  expect(report.summary).toMatchObject({ passed: 2, failed: 0 })
})

test("a new recording at the checkout's own format only warns, whatever the target", async () => {
  const writer = { 'packages/core/session/src/types.ts': 'export const SESSION_FORMAT_VERSION = 0' }
  const { cwd, at } = released({ ...corpus, ...writer })
  writeFileSync(at('corpus/a/session.jsonl'), named('again'))
  const results = outline(await gateIn(cwd, { against: 'HEAD', target: 4 }))
  expect(results['corpus/a/session.jsonl']).toBe('passed current-generation-changed')
})

test('a checkout that converts line ends has changed nothing', async () => {
  const { cwd, git, at } = released({ 'session.jsonl': log() })
  git('config', 'core.autocrlf', 'true')
  writeFileSync(at('session.jsonl'), log().replaceAll('\n', '\r\n'))
  expect(outline(await gateIn(cwd, { against: 'HEAD' }))).toEqual({ 'session.jsonl': 'passed' })
})

test('an unknown ref, or no git, is no pass', async () => {
  const { cwd } = released({ 'session.jsonl': log() })
  await expect(gateIn(cwd, { against: 'v9' })).rejects.toMatchObject(cannotRun(/Cannot compare .* with v9/))
  await expect(gateIn(cwd, { against: '--quiet' })).rejects.toMatchObject(cannotRun(/Cannot compare/))
  vi.stubEnv('PATH', '')
  await expect(gateIn(cwd, { against: 'HEAD' }).finally(vi.unstubAllEnvs)).rejects.toMatchObject(
    cannotRun(/git ENOENT/),
  )
})
