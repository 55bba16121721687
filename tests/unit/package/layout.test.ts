import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { checks } from '../../../suites/index.ts'
import { repository } from '../../support/cli.ts'

test("the first segment of each check's id names the file or folder that holds it", async () => {
  const held: string[] = []
  for (const file of globSync(['**/*.ts', '!index.ts', '!support', '!**/*.entry.ts'], {
    cwd: join(repository, 'suites'),
  })) {
    const exported = Object.values<any>(await import(join(repository, 'suites', file))).flat()
    const ids = exported.filter((each) => each?.rules && each.run).map(({ id }) => id)
    expect(
      ids.filter((id) => id.split('/')[0] !== file.split(/[./]/)[0]),
      file,
    ).toEqual([])
    held.push(...ids)
  }
  expect(new Set(held)).toEqual(new Set(checks.map(({ id }) => id)))
})

test('each folder of unit tests is named for the folder that it tests', () => {
  const ABOUT_THE_WHOLE = ['package', 'privacy', 'released']
  const folders = new Set(globSync('**/*.test.ts', { cwd: join(repository, 'tests/unit') }).map(dirname))
  const exists = (folder: string) => ['src', '.'].some((top) => existsSync(join(repository, top, folder)))

  expect([...folders].filter((folder) => !exists(folder) && !ABOUT_THE_WHOLE.includes(folder))).toEqual([])
})

test('the paths that the benchmark names in strings exist', () => {
  const files = globSync('scripts/bench/**/*.ts', { cwd: repository, absolute: true })
  const source = files.map((file) => readFileSync(file, 'utf8')).join('')
  const paths: string[] = source.match(/(?<=')(?:dist\/src|scripts|tests)\/[^']+(?=')/g) ?? []
  const isMissing = (path: string) =>
    globSync(path.replace(/\/node_modules.*/, ''), { cwd: repository, onlyFiles: false }).length === 0

  expect(paths).toContain('dist/src/cli/main.js')
  expect(paths.filter(isMissing)).toEqual([])
})
