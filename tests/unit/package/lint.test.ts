import { spawnSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repository } from '../../support/cli.ts'
import { scratch } from '../../support/scratch.ts'

/** The files that one of our rules refuses, in a checkout that has only these and our lint settings. */
function refusedBy(rule: string, files: Record<string, string>) {
  const cwd = scratch(files)
  for (const path of ['.oxlintrc.json', 'scripts/lint'])
    cpSync(join(repository, path), join(cwd, path), { recursive: true })
  const args = [join(repository, 'node_modules/oxlint/bin/oxlint'), '--format', 'json']
  const { diagnostics } = JSON.parse(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stdout)
  return diagnostics
    .filter(({ code, severity }) => code === `layers(${rule})` && severity === 'error')
    .map(({ filename }) => filename.replaceAll('\\', '/'))
    .sort()
}

test('an import may not point up, in any of its forms, nor lead from or to a folder that is not listed', () => {
  const allowed = {
    'src/report/down.ts': `import '../base/job.ts'`,
    'src/report/beside.ts': `import './reporters/text.ts'\nimport 'node:fs'`,
    'src/cli/listed.ts': `import '../jobs/gate/gate.ts'`,
  }
  const refused = {
    'src/base/static.ts': `import '../report/model.ts'`,
    'src/base/dynamic.ts': `await import('../report/model.ts')`,
    'src/base/named.ts': `export { a } from '../report/model.ts'`,
    'src/base/all.ts': `export * from '../report/model.ts'`,
    'src/base/type.ts': `import type { A } from '../report/model.ts'`,
    'src/base/inline-type.ts': `export type A = import('../report/model.ts').A`,
    'src/formats/kernel/inner.ts': `import '../v4/codec.ts'`,
    'suites/reference.ts': `import '../src/reference/provider/provider.ts'`,
    'src/unlisted/from.ts': `import '../base/job.ts'`,
    'src/cli/to.ts': `import '../unlisted/from.ts'`,
    'src/cli/to-job.ts': `import '../jobs/unlisted/job.ts'`,
  }

  expect(refusedBy('imports', { ...allowed, ...refused })).toEqual(Object.keys(refused).sort())
})

test('a finding may be written out only where findings are made, and in tests', () => {
  const finding = `export const a = { severity: 'error', code: 'made-up', message: '' }`
  const allowed = {
    'src/report/findings.ts': finding,
    'tests/unit/a.test.ts': finding,
    'src/jobs/gate/softened.ts': `export const a = { ...b, severity: 'note' }`,
    'src/jobs/gate/read.ts': `export const { severity, code } = b`,
  }
  const refused = {
    'src/jobs/gate/plain.ts': finding,
    'src/report/short.ts': `export const a = { ...b, severity, code }`,
    'suites/quoted.ts': `export const a = { 'severity': 'error', ['code']: 'made-up' }`,
  }

  expect(refusedBy('declared-findings', { ...allowed, ...refused })).toEqual(Object.keys(refused).sort())
})
