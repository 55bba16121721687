import { execFileSync } from 'node:child_process'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, gateIn, log, outline, turn } from './logs.ts'

function released(files: Record<string, string>) {
  const cwd = scratch(files)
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

test('what discovery would not take may come and go', async () => {
  const others = ['lib/session.jsonl', 'excluded/session.jsonl', 'seed.jsonl', 'session.expected.jsonl']
  const { cwd, at } = released(
    Object.fromEntries([...others, 'session.jsonl', 'excluded/session.1.jsonl'].map((id) => [id, log()])),
  )
  for (const id of others) rmSync(at(id))
  writeFileSync(at('excluded/session.1.jsonl'), '')
  expect(outline(await gateIn(cwd, { against: 'HEAD', settings: { exclude: ['excluded'] } }))).toEqual({
    'session.jsonl': 'passed',
  })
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
