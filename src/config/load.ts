// Finds the project's config file and reads it.

import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { readJson, validated } from '../report/input.ts'
import type { Config } from './schema.ts'

const NAMES = ['ts', 'js', 'mjs', 'json'].map((extension) => `conformance.config.${extension}`)

/** Reads `named`, or else the nearest config from `cwd` upward. Without one it loads no library. */
export async function loadConfig(cwd: string, named?: string): Promise<Config> {
  const file = named === undefined ? findConfig(resolve(cwd)) : resolve(cwd, named)
  if (file === undefined) return { dir: resolve(cwd) }
  const [{ configSchema }, value] = await Promise.all([import('./schema.ts'), readConfig(file)])
  return { ...validated(configSchema, value, `The config ${file}`), file, dir: dirname(file) }
}

function findConfig(dir: string): string | undefined {
  const found = NAMES.map((name) => join(dir, name)).find((file) => existsSync(file))
  return found ?? (dirname(dir) === dir ? undefined : findConfig(dirname(dir)))
}

async function readConfig(file: string): Promise<unknown> {
  if (file.endsWith('.json')) return readJson(file, 'config')
  const { createJiti } = await import('jiti')
  return createJiti(file).import(file, { default: true })
}
