// Finds the project's config file and reads it.

import { dirname, join, relative, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { CannotRunError } from '../../base/job.ts'
import { ancestors } from '../../base/paths.ts'
import { watched } from '../../base/threads/watch.ts'
import { readJson, validated } from '../../report/input.ts'
import { supervised, type SupervisedOptions } from '../threads/supervised.ts'
import type { Config } from './schema.ts'

const NAMES = ['ts', 'js', 'mjs', 'json'].map((extension) => `conformance.config.${extension}`)

/** Reads `named`, or else the nearest config from `cwd` upward. Without one it loads no library. */
export async function loadConfig(
  cwd: string,
  named?: string,
  { signal, timeoutMs }: SupervisedOptions = {},
): Promise<Config> {
  const file = named === undefined ? findConfig(resolve(cwd)) : resolve(cwd, named)
  if (file === undefined) return { dir: resolve(cwd) }
  if (isJson(file)) return readConfig({ file })
  return supervised('src/project/config/read.entry', readConfig, { file, signal, timeoutMs })
}

export async function readConfig({ file }: SupervisedOptions & { file: string }): Promise<Config> {
  const [{ configSchema }, value] = await Promise.all([import('./schema.ts'), valueIn(file)])
  return { ...validated(configSchema, value, `The config ${file}`), file, dir: dirname(file) }
}

function findConfig(cwd: string): string | undefined {
  for (const dir of ancestors(cwd)) {
    const found = NAMES.filter((name) => fs.existsSync(join(dir, name)))
    if (found.length > 1) throw new CannotRunError(`${dir} holds ${found.join(' and ')}. Keep one, or use --config.`)
    if (found[0]) return join(dir, found[0])
  }
  return undefined
}

function isJson(file: string): boolean {
  return /\.json$/i.test(file)
}

async function valueIn(file: string): Promise<unknown> {
  if (isJson(file)) return readJson(file, 'config')
  const { importModule } = await import('../modules.ts')
  const exports = await importModule(file, { role: 'config' })
  // The config may be a promise.
  return watched(`The config ${relative('.', file)}`, async () => exports.default)
}
