import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { cli, cliReport, repository } from '../support/cli.ts'
import { pageText } from '../support/docs.ts'
import { only, project } from '../support/project.ts'

const page = pageText('providers.md')
const [adapter, , binding] = [...page.matchAll(/```[jt]s\n([^]*?)```/g)].map(([, code]) => code)
const CHECK = 'handles/fresh-instance-continues'

test.each([
  ['basic', 1],
  ['files', 2],
])('after init %s, verify judges the adapter that it wrote', async (kind, passed) => {
  const cwd = project()
  await cli(['init', kind], { cwd })

  const { status, report } = await cliReport(['verify', ...only(`**/${CHECK}`)], { cwd })

  expect([status, report.summary.passed]).toEqual([0, passed])
})

test('the adapter in docs/providers.md passes', async () => {
  const cwd = project([], { 'adapter.ts': adapter })

  const { report } = await cliReport(['run', 'adapter.ts', ...only(CHECK)], { cwd })

  expect(report.summary).toMatchObject({ passed: 1, failed: 0 })
})

test('the line for a test runner in docs/providers.md registers the checks', async () => {
  const cwd = project(['vitest'], { 'conformance/adapter.ts': adapter, 'provider.test.mjs': binding })
  const vitest = [join(repository, 'node_modules/vitest/vitest.mjs'), 'run', '--reporter=json', '-t', CHECK]

  const { stdout } = await promisify(execFile)(process.execPath, vitest, { cwd })

  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 1, numFailedTests: 0 })
})
