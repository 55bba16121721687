import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliReport, repository } from '../support/cli.ts'
import { followGuide } from '../support/guide.ts'
import { edit, only, project } from '../support/project.ts'
import { scratch } from '../support/scratch.ts'
import { log, turn, userMessage } from '../unit/jobs/gate/logs.ts'
import { fork } from '../unit/jobs/verify/fork.ts'

function homeWithARefusedSession() {
  const home = scratch()
  cpSync(join(repository, 'tests/fixtures/field-cases/v4-required-plugin-event'), join(home, 'sessions'), {
    recursive: true,
  })
  return { DSH_HOME: home }
}

test('the README shows what audit prints', () => followGuide('../README.md', project(), homeWithARefusedSession()))

test('an owner gets a session back', () => followGuide('guides/session.md', project(), homeWithARefusedSession()))

test("a provider's author finds a fault", () => followGuide('guides/provider.md', project()))

test("a plugin's author finds a fault", () =>
  followGuide('guides/plugin.md', project(['cordis', 'dsh-llm', 'dsh-session'].map((name) => `@deepseek-ai/${name}`))))

test('a maintainer stops a release that would lose sessions', () =>
  followGuide(
    'guides/release.md',
    fork(0, { 'snapshots/greeting/session.jsonl': log(0, turn(1, userMessage('Hello'))) }).cwd,
  ))

const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  )

test("an edge's author adds v5, fixes a mistake, refreshes the fixtures and verifies", async () => {
  const cwd = project()
  followGuide('guides/edge.md', cwd)

  const fixtures = join(cwd, 'fixtures')
  for (const scenario of ['v0/family', 'v2/standalone-events', 'v4/tools']) {
    const filter = (path) => !/at-v|expected/.test(path)
    cpSync(join(repository, 'corpus', scenario), join(fixtures, scenario), { recursive: true, filter })
  }
  const before = filesIn(fixtures)
  edit(join(cwd, 'conformance.config.ts'), 'edges:', "gate: { scenarios: ['fixtures/*/*'] }, edges:")
  expect((await cliReport(['refresh'], { cwd })).status).toBe(0)
  const jobs = only('gate', 'refreshed', 'history', 'stored-history', 'publication/**/raw', 'conversations')
  const { status, report } = await cliReport(['verify', ...jobs], { cwd })
  expect([status, report.summary.passed > 100]).toEqual([0, true])
  expect(report.parts.map(({ command, subject }) => `${command} v${subject.formatVersion}`)).toEqual([
    'run v5',
    'gate v5',
    'refreshed v5',
    'edge v5',
  ])

  const after = filesIn(fixtures)
  expect(after).toMatchObject(before)
  expect(Object.keys(after)).toHaveLength(Object.keys(before).length * 2)
  expect(after[join('v2/standalone-events/session.v5.jsonl')]).toMatch(/"host":"local"[^]*"todo\/update"/)
})
