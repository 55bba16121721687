import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { importModule, resolveModule } from '../../../src/project/modules.ts'
import { findInstalledPackage, workspacePackages } from '../../../src/project/packages.ts'
import { scratch } from '../../support/scratch.ts'

const json = JSON.stringify

describe('importing a module', () => {
  test.each([
    ['a.ts', 'enum Size { Big = 7 }\nconst size: number = Size.Big\nexport default { size }'],
    ['a.mts', 'export default { size: await Promise.resolve(7) }'],
    ['a.mjs', 'export default { size: 7 }'],
    ['a.js', 'export default { size: 7 }'],
    ['a.cjs', 'module.exports = { size: 7 }'],
    ['a.json', '\uFEFF{ "size": 7 }'],
    ['a b#c%.mjs', 'export const size = 7'],
  ])('loads %s', async (name, source) => {
    const loaded: any = await importModule(name, { cwd: scratch({ [name]: source }) })
    expect(loaded.default.size).toBe(7)
  })

  test('evaluates a module once', async () => {
    const cwd = scratch({ 'a.ts': 'export const token = {}' })
    expect((await importModule('a.ts', { cwd })).token).toBe((await importModule('./a', { cwd })).token)
  })

  test.each(['entry.ts', 'entry.mjs'])('%s follows tsconfig paths past a stale build', async (entry) => {
    const cwd = scratch({
      'tsconfig.json': '{ // comments are fine\n "extends": "./base.json" }',
      'base.json': json({ compilerOptions: { paths: { part: ['./part/src'] } } }),
      'part/src/index.ts': "export const from: string = 'source'",
      'node_modules/part/index.js': "exports.from = 'build'",
      [entry]: "export { from } from 'part'",
    })
    expect((await importModule(entry, { cwd })).from).toBe('source')
  })

  test('gives a module the running copy of this package where none is installed', async () => {
    const cwd = scratch({ 'a.mjs': "export { defineAdapter } from 'dsh-session-conformance'" })
    expect((await importModule('a.mjs', { cwd })).defineAdapter).toBeTypeOf('function')
  })

  test('resolves a package that only exports to import', async () => {
    const cwd = scratch({
      'node_modules/p/package.json': json({ name: 'p', type: 'module', exports: { import: './main.js' } }),
      'node_modules/p/main.js': '',
    })
    expect(await resolveModule('p', { cwd })).toBe(join(cwd, 'node_modules/p/main.js'))
  })

  test.each([
    ['./none.ts', /^Cannot find the adapter \.\/none\.ts: .*none\.ts does not exist\.$/],
    ['none', /^Cannot find the adapter none: no such file or package in /],
    ['empty', /empty has no entry file\.$/],
    ['unbuilt', /its entry file is missing from .*unbuilt\.$/],
    ['syntax.ts', /^The adapter syntax\.ts does not load: .*syntax\.ts:2:\d+$/],
    ['throws.mjs', /^The adapter throws\.mjs does not load: no database$/],
    ['imports.ts', /does not load: Cannot find module 'absent', imported by .*imports\.ts$/],
  ])('explains in one line why %s does not load', async (specifier, message) => {
    const cwd = scratch({
      'empty/notes.txt': '',
      'node_modules/unbuilt/package.json': json({ name: 'unbuilt', main: 'lib/index.js' }),
      'syntax.ts': '\nexport default {,}',
      'throws.mjs': "throw 'no database'",
      'imports.ts': "import 'absent'",
    })
    const error = await importModule(specifier, { cwd, role: 'adapter' }).catch((thrown) => thrown)
    expect(error).toMatchObject({ name: 'CannotRunError', message: expect.stringMatching(message) })
  })
})

describe('finding packages', () => {
  test('an installed package is found from below, at its real place', () => {
    const root = scratch({
      'store/p/package.json': json({ version: '1.0.0' }),
      'node_modules/.keep': '',
      'a/b/.keep': '',
    })
    symlinkSync(join(root, 'store/p'), join(root, 'node_modules/p'), 'junction')
    expect(findInstalledPackage('p', join(root, 'a/b'))).toEqual({
      directory: join(root, 'store/p'),
      manifest: { version: '1.0.0' },
    })
    expect(findInstalledPackage('q', root)).toBeUndefined()
  })

  test.each([
    ['pnpm', { 'pnpm-workspace.yaml': "packages:\r\n  - packages/*\r\n  - '!packages/old'\r\n" }],
    ['npm', { 'package.json': json({ workspaces: ['./packages/*/', '!packages/old'] }) }],
    ['Yarn', { 'package.json': json({ workspaces: { packages: ['packages/**', '!packages/old'] } }) }],
  ])('lists the members of a %s workspace', async (_manager, files) => {
    const root = scratch({
      ...files,
      'packages/a/package.json': json({ name: 'a' }),
      'packages/a/node_modules/x/package.json': json({ name: 'x' }),
      'packages/b/package.json': `\uFEFF${json({ name: 'b' })}`,
      'packages/old/package.json': json({ name: 'old' }),
    })
    const found = await workspacePackages(join(root, 'packages/a'))
    expect(found.flatMap(({ manifest }) => manifest.name ?? [])).toEqual(['a', 'b'])
  })
})

test('a tsconfig whose base is missing stops TypeScript, and not plain JavaScript', async () => {
  const source = 'export const answer = 42'
  const cwd = scratch({ 'tsconfig.json': '{"extends":"@acme/gone"}', 'a.mjs': source, 'b.ts': source })
  expect(await importModule('./a.mjs', { cwd, sources: true })).toMatchObject({ answer: 42 })
  await expect(importModule('./b.ts', { cwd })).rejects.toThrow('@acme/gone')
})

describe('decorators', () => {
  const files = {
    'a.ts': `
      const seen: string[] = []
      function Remote(_value: unknown, context: { kind?: string } | string) {
        seen.push(typeof context === 'string' ? 'legacy' : context.kind!)
      }
      export class Service { @Remote list() {} }
      export { seen }`,
    'b.ts': `
      const Inject = () => (_value: unknown, _context: unknown) => ({ init: (size: number) => size + 1 })
      class Holder { @Inject() accessor size = 6 }
      export const size = await Promise.resolve(new Holder().size)`,
  }

  test('are the standard ones, with accessors', async () => {
    const cwd = scratch(files)
    expect((await importModule('a.ts', { cwd })).seen).toEqual(['method'])
    expect((await importModule('b.ts', { cwd })).size).toBe(7)
  })

  test('are the legacy ones where the tsconfig says so', async () => {
    const cwd = scratch({ ...files, 'tsconfig.json': json({ compilerOptions: { experimentalDecorators: true } }) })
    expect((await importModule('a.ts', { cwd })).seen).toEqual(['legacy'])
  })
})

test('paths come from the referenced project that includes the module', async () => {
  const project = (face: string) =>
    json({ include: [face], compilerOptions: { paths: { part: [`./${face}/part.ts`], '@own/*': [`./${face}/*`] } } })
  const cwd = scratch({
    'tsconfig.json': json({ files: [], references: [{ path: './client.json' }, { path: './host.json' }] }),
    'client.json': project('client'),
    'host.json': project('host'),
    'client/part.ts': "export const from = 'client'",
    'host/part.ts': "export const from = 'host'",
    'host/entry.ts': "export { from } from 'part'\nexport { from as below } from '@own/part'",
    'node_modules/part/index.js': "exports.from = 'build'",
  })
  expect(await importModule('host/entry.ts', { cwd })).toMatchObject({ from: 'host', below: 'host' })
})
