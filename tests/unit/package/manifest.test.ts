import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import * as adapters from '../../../adapters/index.ts'
import * as generators from '../../../src/generators/index.ts'
import * as library from '../../../src/index.ts'
import { repository } from '../../support/cli.ts'
import { pageText } from '../../support/docs.ts'

const readJson = (path: string) => JSON.parse(readFileSync(join(repository, path), 'utf8'))

test.each([
  ['dsh-session-conformance', library],
  ['dsh-session-conformance/adapters', adapters],
  ['dsh-session-conformance/generators', generators],
])('%s exports exactly what docs/package.md lists', (entry, exports) => {
  const sections = pageText('package.md').split(/^### /m)
  const firstCells = sections.find((section) => section.split(/\s/)[0] === entry)!.match(/^\| `[^|]+/gm)!
  expect(Object.keys(exports).sort()).toEqual(firstCells.join('').match(/\w+/g)!.sort())
})

test('the runtime dependencies are exactly the libraries that shipped code loads', () => {
  const LOADS =
    /(?:^import .* from |\b(?:import|require|loadAddon|import\.meta\.url\))\()"((?:@[\w-]+\/)?[\w.-]+)["/]/gm
  const shipped = globSync(['dist/**/*.js', '!dist/adapters/mutants'], { cwd: repository, absolute: true })
  const loaded = shipped.flatMap((file) => [...readFileSync(file, 'utf8').matchAll(LOADS)].map(([, name]) => name))
  const { name, dependencies, peerDependencies } = readJson('package.json')
  expect(new Set(loaded.filter((each) => ![name, '.', '..'].includes(each)))).toEqual(
    new Set(Object.keys({ ...dependencies, ...peerDependencies })),
  )
})

test('nothing of DSH is installed with the package or its tools', () => {
  expect(Object.keys(readJson('package-lock.json').packages).filter((path) => path.includes('@deepseek-ai'))).toEqual(
    [],
  )
})

test('the development install, which an install from git runs too, compiles nothing', () => {
  const packages = Object.entries<{ hasInstallScript?: true }>(readJson('package-lock.json').packages)
  const withScripts = packages.filter(([, { hasInstallScript }]) => hasInstallScript).map(([path]) => path)
  // Each script only looks for the binary that its optional packages bring.
  expect(withScripts).toEqual(['node_modules/esbuild', 'node_modules/koffi'])
})

test.each(globSync(['package-lock.json', 'tests/upstream/*/package-lock.json'], { cwd: repository }))(
  '%s names no registry',
  (path) => {
    const addresses = Object.values<{ resolved?: string }>(readJson(path).packages).map(({ resolved = '' }) => resolved)
    expect(addresses.filter((address) => address.includes('://'))).toEqual([])
  },
)

test('the lock file holds the native packages of every platform', () => {
  const { packages } = readJson('package-lock.json')
  const wanted = Object.values<{ optionalDependencies?: object }>(packages)
    .flatMap(({ optionalDependencies = {} }) => Object.keys(optionalDependencies))
    .filter((name) => /win32|darwin|linux/.test(name))
  const locked = new Set(Object.keys(packages).map((path) => path.split('node_modules/').at(-1)))
  expect(wanted).toEqual(expect.arrayContaining(['@mongodb-js/zstd-win32-x64-msvc', '@koromix/koffi-darwin-arm64']))
  expect(wanted.filter((name) => !locked.has(name))).toEqual([])
})
