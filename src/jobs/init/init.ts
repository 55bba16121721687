// Writes a starter into a project. It never replaces a file, and writes nothing unless it can write everything.

import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { inspect } from 'node:util'
import { CannotRunError } from '../../base/job.ts'
import { slashPath } from '../../base/paths.ts'
import type { CodeTable } from '../../formats/kernel/codes.ts'
import { loadConfig } from '../../project/config/load.ts'
import type { UserConfig } from '../../project/config/schema.ts'
import { findInstalledPackage } from '../../project/packages.ts'
import { findingsOf } from '../../report/findings.ts'
import { createReport, type Report, type Result } from '../../report/model.ts'
import { kinds, type StarterKind } from './kinds.ts'

interface InitOptions {
  kind: StarterKind
  cwd: string
  /** Where the starter's files go. Each kind has a default. */
  dir?: string
}

export const INIT_CODES = {
  'next-step': { meaning: 'What to do with the files that were written.', severity: 'note' },
} as const satisfies CodeTable

/** One passed result for each file written, with the next steps as notes on the last. */
export async function init({ kind, cwd, dir }: InitOptions): Promise<Report> {
  const fromCwd = (path: string) => slashPath(cwd, resolve(cwd, path)) || '.'
  const starter = await kinds[kind].start({ cwd, dir: dir && fromCwd(dir) })
  // A second config would hide the one that already governs this folder.
  const { file: configFile } = await loadConfig(cwd)
  const files = configFile ? starter.files : { ...starter.files, 'conformance.config.ts': configText(starter.config) }
  const results = writeAll(cwd, files)

  const missing = starter.packages.filter((name) => !findInstalledPackage(name.replace(/(?<=.)@.*/, ''), cwd))
  const steps = [
    ...(missing.length > 0 ? [`Install what it imports: npm install --save-dev ${missing.join(' ')}`] : []),
    ...(configFile
      ? [`For verify, ${fromCwd(configFile)} needs ${literal(starter.config)}, with paths from its folder.`]
      : []),
    ...starter.steps,
  ]
  results.at(-1)!.findings = steps.map((message) => findingsOf(INIT_CODES)('next-step', { message }))
  return createReport('init', { name: kind }, results)
}

function writeAll(cwd: string, files: Record<string, string>): Result[] {
  const created: string[] = []
  try {
    const taken = Object.keys(files).filter((path) => lstatSync(resolve(cwd, path), { throwIfNoEntry: false }))
    const differing = taken.filter((path) => !holds(resolve(cwd, path), files[path]!))
    if (differing.length > 0) {
      const advice = 'Move what is there, or choose another folder with --dir.'
      throw new CannotRunError(`Nothing was written, since that would replace ${differing.join(', ')}. ${advice}`)
    }
    return Object.entries(files).map(([id, content]) => {
      if (!taken.includes(id)) create(resolve(cwd, id), content, created)
      return {
        id,
        title: taken.includes(id) ? 'already there' : 'written',
        status: 'passed',
        findings: [],
        details: {},
      }
    })
  } catch (cause) {
    for (const path of created) rmSync(path)
    if (cause instanceof CannotRunError) throw cause
    throw new CannotRunError(`Cannot write the starter: ${(cause as Error).message}`, { cause })
  }
}

/** A dangling link takes the name, and holds nothing. */
function holds(path: string, content: string): boolean {
  return existsSync(path) && readFileSync(path, 'utf8') === content
}

function create(path: string, content: string, created: string[]): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, '', { flag: 'wx' })
  created.push(path)
  writeFileSync(path, content)
}

function configText(config: UserConfig): string {
  return `import type { UserConfig } from 'dsh-session-conformance'

export default ${literal(config)} satisfies UserConfig
`
}

function literal(config: UserConfig): string {
  return inspect(config, { depth: null, breakLength: 100 })
}
