// Start-up time is decided by what gets loaded, so these name what may be.

import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { binary, repository } from '../../support/cli.ts'
import { scratch } from '../../support/scratch.ts'

const FILES = {
  'session.jsonl': '{"type":"session","version":0,"id":"s1","createdAt":1,"delegationDepth":0}\n',
  // Hooks see every import, and the cache of `require` holds the rest.
  'hooks.mjs': `
    import { appendFileSync } from 'node:fs'
    export function load(url, context, next) {
      appendFileSync('loaded.txt', url + '\\n')
      return next(url, context)
    }`,
  'watch.mjs': `
    import { createRequire, register } from 'node:module'
    const { appendFileSync } = process.getBuiltinModule('node:fs')
    register('./hooks.mjs', import.meta.url)
    process.on('exit', () => appendFileSync('loaded.txt', Object.keys(createRequire(import.meta.url).cache).join('\\n')))`,
}

async function loadedBy(...args: string[]) {
  const cwd = scratch(FILES)
  const watch = pathToFileURL(join(cwd, 'watch.mjs')).href
  await promisify(execFile)(process.execPath, ['--import', watch, ...args], { cwd })
  const files = readFileSync(join(cwd, 'loaded.txt'), 'utf8').replaceAll('\\', '/').split('\n')
  const libraries = files.flatMap((file) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? [])
  // These are slow to import: see `src/base/builtins.ts`.
  const builtins = files.filter((file) => /^node:(crypto|fs|util)$/.test(file))
  return {
    builtins,
    libraries: [...new Set(libraries)].sort(),
    loadsCore: files.some((file) => /dist\/core-/.test(file)),
  }
}

test('--help loads the argument parser, and nothing that reads logs', async () => {
  expect(await loadedBy(binary, '--help')).toEqual({ builtins: [], libraries: ['commander'], loadsCore: false })
})

test('gate on a raw log adds only colours', async () => {
  const loaded = await loadedBy(binary, 'gate', 'session.jsonl')
  expect(loaded).toEqual({ builtins: [], libraries: ['commander', 'picocolors'], loadsCore: true })
})

test('so does audit', async () => {
  const loaded = await loadedBy(binary, 'audit', 'session.jsonl', '--target', '4')
  expect(loaded).toEqual({ builtins: [], libraries: ['commander', 'picocolors'], loadsCore: true })
})

test.each(['src/index.js', 'adapters/index.js'])('importing %s loads no library', async (entry) => {
  const { libraries } = await loadedBy(join(repository, 'dist', entry))
  expect(libraries).toEqual([])
})
