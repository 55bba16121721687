// Builds the last release from the git history, with the dependencies that it had.

import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { RELEASE } from './row.ts'

/** Its directory in `folder`, where an earlier run may have left it. */
export function buildRelease(folder: string): string {
  const cwd = join(folder, RELEASE)
  if (existsSync(`${cwd}.complete`)) return cwd
  mkdirSync(cwd, { recursive: true })
  execSync('tar -x', { cwd, input: execSync(`git archive ${RELEASE}`, { maxBuffer: 2 ** 30 }) })
  // Installing builds it too.
  execSync('npm ci', { cwd })
  writeFileSync(`${cwd}.complete`, '')
  return cwd
}
