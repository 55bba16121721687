import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { repository } from './cli.ts'
import { scratch } from './scratch.ts'

export const upstreamProvider = join(repository, 'tests/upstream/provider')

function homeOf(name: string) {
  if (name.startsWith('@deepseek-ai/')) return upstreamProvider
  return name === 'better-sqlite3' ? join(repository, 'tests/upstream/sqlite') : repository
}

/** A user's project that holds `files`, with this package and `packages` (ours, or DSH's published ones) installed. */
export function project(packages: string[] = [], files: Record<string, string> = {}) {
  const root = scratch(files)
  const links = [
    ['dsh-session-conformance', repository],
    ...packages.map((name) => [name, join(homeOf(name), 'node_modules', name)]),
  ]
  for (const [name, target] of links) {
    mkdirSync(dirname(join(root, 'node_modules', name)), { recursive: true })
    symlinkSync(target, join(root, 'node_modules', name), 'junction')
  }
  return root
}

/** Replaces text that must be there, as a user would edit the file. */
export function edit(file: string, from: string, to: string) {
  const text = readFileSync(file, 'utf8')
  if (!text.includes(from)) throw new Error(`${file} has no ${from}`)
  writeFileSync(
    file,
    text.replace(from, () => to),
  )
}

export const only = (...globs: string[]) => globs.flatMap((glob) => ['--only', glob])
