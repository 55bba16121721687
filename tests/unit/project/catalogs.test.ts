import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { openCatalog } from '../../../src/project/catalogs.ts'
import { scratch } from '../../support/scratch.ts'

const json = JSON.stringify
const DSH = '@deepseek-ai/dsh-session-format-catalog'

/** Catalogs are told apart by the version that they claim. */
const catalog = (version: number | string) => `{ currentVersion: ${version}, createRestore() {} }`
const exporting = (version: number | string) => `export const sessionFormatCatalog = ${catalog(version)}`
const manifest = (name: string) => json({ name, version: '9.9.9', type: 'module', exports: './lib/index.js' })

const installed = {
  [`node_modules/${DSH}/package.json`]: manifest(DSH),
  [`node_modules/${DSH}/lib/index.js`]: exporting(10),
}
const workspace = {
  'pnpm-workspace.yaml': 'packages: [packages/*]',
  'packages/catalog/package.json': manifest('@fork/session-format-catalog'),
  'packages/catalog/src/index.ts': `import { version } from '@fork/edge'\n${exporting('version')}`,
  'packages/catalog/lib/index.js': exporting(-1),
  'packages/edge/package.json': manifest('@fork/edge'),
  'packages/edge/src/index.ts': 'export const version: number = 20',
  'node_modules/@fork/edge/package.json': manifest('@fork/edge'),
  'node_modules/@fork/edge/lib/index.js': 'export const version = -1',
}
const everything = { ...installed, ...workspace, 'configured.mjs': exporting(30), 'packages/named.mjs': exporting(40) }

describe('the order of lookup', () => {
  test.each([
    ['--catalog', everything, { catalog: 'named.mjs' }, 'configured.mjs', 'named.mjs', 40],
    ['--catalog reference', everything, { catalog: 'reference' }, 'configured.mjs', 'reference', 4],
    ['--target', everything, { target: 2 }, 'configured.mjs', 'reference', 2],
    ['the config', everything, {}, 'configured.mjs', 'configured.mjs', 30],
    ['the workspace, from its sources', everything, {}, undefined, '@fork/session-format-catalog', 20],
    ['the installed DSH', installed, {}, undefined, DSH, 10],
    ['the reference', {}, {}, undefined, 'reference', 4],
  ])('reaches %s', async (_source, files, options, configured, name, formatVersion) => {
    const dir = scratch({ ...files, 'packages/.keep': '' })
    const { subject } = await openCatalog({
      ...options,
      cwd: join(dir, 'packages'),
      config: { dir, catalog: configured },
    })
    expect(subject).toMatchObject({ name, formatVersion })
    expect(subject.foreign).toBe(name === 'reference' ? undefined : true)
  })

  test('names the DSH releases that the reference stands for', async () => {
    expect((await openCatalog({ cwd: scratch() })).subject.description).toContain('0.2.0-rc.2')
  })

  test('finds the catalog that pnpm shows only to DSH itself', async () => {
    const store = 'node_modules/.pnpm/dsh/node_modules'
    const cwd = scratch({
      [`${store}/@deepseek-ai/dsh/package.json`]: '{}',
      [`${store}/${DSH}/package.json`]: manifest(DSH),
      [`${store}/${DSH}/lib/index.js`]: exporting(10),
      'node_modules/@deepseek-ai/.keep': '',
    })
    symlinkSync(join(cwd, store, '@deepseek-ai/dsh'), join(cwd, 'node_modules/@deepseek-ai/dsh'), 'junction')
    expect((await openCatalog({ cwd })).subject).toMatchObject({
      name: DSH,
      description: expect.stringContaining('9.9.9'),
    })
  })

  test('takes the sources of a package that is named by its folder', async () => {
    const { catalog } = await openCatalog({ cwd: scratch(workspace), catalog: 'packages/catalog' })
    expect(catalog.currentVersion).toBe(20)
  })

  test('takes a default export, and asks a factory for a catalog with no children', async () => {
    const factory = `createSessionFormatCatalogWithChildren: (children) => (${catalog('children.length + 5')})`
    const cwd = scratch({ 'c.ts': `export default { ${factory} }` })
    expect((await openCatalog({ cwd, catalog: 'c.ts' })).catalog.currentVersion).toBe(5)
  })
})

describe('a catalog that is found but broken is never passed over', () => {
  const factory = `export const createSessionFormatCatalogWithChildren = () => (${catalog(4)})`
  const entry = 'packages/catalog/src/index.ts'
  test.each([
    [
      'a broken edge',
      { ...workspace, 'packages/edge/src/index.ts': 'export const =' },
      /does not load.*edge.src.index\.ts:1/,
    ],
    ['a broken manifest', { ...workspace, 'packages/catalog/package.json': '{' }, /Cannot read .*package\.json/],
    ['a broken workspace file', { ...workspace, 'pnpm-workspace.yaml': 'packages: [' }, /Cannot read .*pnpm-workspace/],
    ['no catalog among its exports', { ...workspace, [entry]: 'export const other = 1' }, /sessionFormatCatalog/],
    [
      'an export that is no catalog',
      { ...workspace, [entry]: 'export const sessionFormatCatalog = {}' },
      /createRestore/,
    ],
    ['a factory behind its catalog', { ...workspace, [entry]: `${exporting(5)}\n${factory}` }, /v4.*v5/],
    ['a twin', { ...workspace, 'packages/twin/package.json': manifest('session-format-catalog') }, /several catalogs/],
    [
      'an install without its build',
      { [`node_modules/${DSH}/package.json`]: manifest(DSH) },
      /Cannot find the catalog/,
    ],
  ])('%s', async (_fault, files, message) => {
    await expect(openCatalog({ cwd: scratch(files) })).rejects.toMatchObject({
      name: 'CannotRunError',
      message: expect.stringMatching(message),
    })
  })
})

test.each([
  [{ target: 9 }, /1, 2, 3, 4 or latest/],
  [{ target: 3, catalog: 'c.js' }, /cannot go with/],
])('refuses %o', async (options, message) => {
  await expect(openCatalog(options)).rejects.toMatchObject({
    name: 'CannotRunError',
    message: expect.stringMatching(message),
  })
})
