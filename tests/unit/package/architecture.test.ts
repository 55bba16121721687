import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { repository } from '../../support/cli.ts'
import { examples, pageText } from '../../support/docs.ts'
import { project } from '../../support/project.ts'

const page = pageText('architecture.md')
const captures = (pattern: RegExp) => [...page.matchAll(pattern)].map(([, ...parts]) => parts.join(''))

test('the table has every folder of src, and every path that the page names exists', () => {
  const folders = readdirSync(join(repository, 'src')).filter((name) => !name.endsWith('.ts'))
  const entries = captures(/^\| `([\w/-]+\/)` \| .+ \| `(\S+)` \|$/gm)
  const paths = [...entries, ...captures(/`((?:src|suites|adapters|tests)\/[\w./-]*)`/g)]

  expect(folders.filter((name) => !entries.some((entry) => entry.startsWith(`src/${name}/`)))).toEqual([])
  expect(paths.filter((path) => !existsSync(join(repository, path)))).toEqual([])
})

test('the check and the mutant on the page are real ones', () => {
  const squeezed = (text: string) => text.replaceAll(/\s/g, '')
  const files = globSync('{suites,adapters/mutants}/**/*.ts', { cwd: repository, absolute: true })
  const source = squeezed(files.map((file) => readFileSync(file, 'utf8')).join(''))

  expect(captures(/```ts\n([^]*?)```/g).map((code) => source.includes(squeezed(code)))).toEqual([true, true])
})

test('the example stores a session in memory', () => {
  const code = `${examples('architecture.md', 'js')[0]}console.log((await provider.stat('demo')).sizeBytes > 0)`
  const cwd = project(['memfs'], { 'example.mjs': code })

  expect(execFileSync(process.execPath, ['example.mjs'], { cwd, encoding: 'utf8' })).toContain('true')
})
