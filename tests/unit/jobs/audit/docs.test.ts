import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli, repository } from '../../../support/cli.ts'
import { pageText } from '../../../support/docs.ts'
import { scratch } from '../../../support/scratch.ts'

const page = pageText('audit.md')

function homeWith(fieldCase: string) {
  const home = scratch()
  cpSync(join(repository, 'tests/fixtures/field-cases', fieldCase), join(home, 'sessions'), { recursive: true })
  return home
}

test('the commands in the manual pass on a healthy store', async () => {
  const cwd = homeWith('healthy-raw-packed')
  const statuses = []
  for (const [, command] of page.matchAll(/^npx dsh-conformance ([^#\n]+)/gm)) {
    statuses.push((await cli(command.trim().split(' '), { cwd, env: { DSH_HOME: cwd } })).status)
  }
  expect(statuses).toEqual([0, 0, 0, 0])
})

test("the manual's test for a plugin fails for a log that will not migrate, and only then", () => {
  const run = (cwd: string) => {
    mkdirSync(join(cwd, 'node_modules'))
    symlinkSync(repository, join(cwd, 'node_modules/dsh-session-conformance'), 'junction')
    writeFileSync(join(cwd, 'example.mjs'), /```js\n([^]*?)```/.exec(page)![1])
    execFileSync(process.execPath, ['example.mjs'], { cwd, stdio: 'pipe' })
  }
  expect(() => run(homeWith('healthy-raw-packed'))).not.toThrow()
  expect(() => run(homeWith('plugin-source-kind'))).toThrow('demo-reminder')
})
