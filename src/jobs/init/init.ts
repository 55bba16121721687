// Writes a starter into a project. It never replaces a file, and writes nothing unless it can write everything.

import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { inspect } from 'node:util'
import { CannotRunError } from '../../base/job.ts'
import { OWN_NAME } from '../../base/own-package.ts'
import { slashPath } from '../../base/paths.ts'
import { removeStaleStages } from '../../base/stages.ts'
import type { CodeTable } from '../../formats/kernel/codes.ts'
import { Outputs } from '../../logs/outputs.ts'
import { checkoutAround } from '../../project/checkout.ts'
import { loadConfig } from '../../project/config/load.ts'
import type { UserConfig } from '../../project/config/schema.ts'
import { findInstalledPackage } from '../../project/packages.ts'
import { supervised, type SupervisedOptions } from '../../project/threads/supervised.ts'
import { findingsOf } from '../../report/findings.ts'
import { createReport, type Report, type Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { kinds, type StarterKind } from './kinds.ts'

interface InitOptions extends SupervisedOptions {
  /** Defaults to `checkout` within one, and to `basic` elsewhere. */
  kind?: StarterKind
  cwd: string
  /** Where the starter's files go. Each kind has a default. */
  dir?: string
}

export const INIT_CODES = {
  'next-step': { meaning: 'What to do with the files that were written.', severity: 'note' },
} as const satisfies CodeTable

/** One passed result for each file written, with the next steps as notes on the last. */
export function init(options: InitOptions): Promise<Report> {
  // The starter of an edge reads the vocabulary from the checkout's sources.
  return options.kind === 'edge' ? supervised('src/jobs/init/init.entry', initHere, options) : initHere(options)
}

async function initHere({ cwd, dir, signal, ...options }: InitOptions): Promise<Report> {
  const kind = options.kind ?? (checkoutAround(cwd) ? 'checkout' : 'basic')
  const fromCwd = (path: string) => slashPath(cwd, resolve(cwd, path)) || '.'
  const starter = await kinds[kind].start({ cwd, dir: dir && fromCwd(dir) })
  // A second config would hide the one that already governs this folder.
  const { config } = starter
  const configFile = config && (await loadConfig(cwd, undefined, { signal })).file
  const files =
    config && !configFile ? { ...starter.files, 'conformance.config.ts': configText(config) } : starter.files
  const results = await writeAll(cwd, files)

  const missing = starter.packages.filter((name) => !findInstalledPackage(name.replace(/(?<=.)@.*/, ''), cwd))
  const sources = missing.filter((name) => name !== OWN_NAME)
  const steps = [
    ...(missing.includes(OWN_NAME) ? [`Install ${OWN_NAME} here from its tarball. It is not on npm.`] : []),
    ...(sources.length > 0 ? [`Install what it imports: npm install --save-dev ${sources.join(' ')}`] : []),
    ...(configFile ? [`For verify, ${fromCwd(configFile)} needs ${literal(config)}, with paths from its folder.`] : []),
    ...starter.steps,
  ]
  results.at(-1)!.findings = steps.map((message) => findingsOf(INIT_CODES)('next-step', { message }))
  return createReport('init', { name: kind }, results)
}

async function writeAll(cwd: string, files: Record<string, string>): Promise<Result[]> {
  const all = Object.entries(files).map(([id, content]) => ({ id, path: resolve(cwd, id), content, createOnly: true }))
  const taken = all.filter(({ path }) => attempt(() => lstatSync(path, { throwIfNoEntry: false })))
  const differing = taken.filter(({ path, content }) => !attempt(() => holds(path, content))).map(({ id }) => id)
  if (differing.length > 0) {
    const advice = 'Move what is there, or choose another folder with --dir.'
    throw new CannotRunError(`Nothing was written, since that would replace ${differing.join(', ')}. ${advice}`)
  }
  for (const { path } of taken) await removeStaleStages(dirname(path))
  // A manifest makes an edge part of the checkout, and a rerun after a kill would then start the next one.
  const isManifest = ({ path }: { path: string }): number => Number(basename(path) === 'package.json')
  const due = all.filter((file) => !taken.includes(file)).toSorted((a, b) => isManifest(a) - isManifest(b))
  await new Outputs('starter').save(...due)
  return all.map((file) =>
    judgedResult({ id: file.id, title: taken.includes(file) ? 'already there' : 'written' }, [], {}),
  )
}

function attempt<Value>(look: () => Value): Value {
  try {
    return look()
  } catch (cause) {
    throw new CannotRunError(`Cannot write the starter: ${(cause as Error).message}`, { cause })
  }
}

/** A dangling link takes the name, and holds nothing. */
function holds(path: string, content: string): boolean {
  return existsSync(path) && readFileSync(path, 'utf8') === content
}

function configText(config: UserConfig): string {
  return `import type { UserConfig } from 'dsh-session-conformance'

export default ${literal(config)} satisfies UserConfig
`
}

function literal(config: UserConfig): string {
  return inspect(config, { depth: null, breakLength: 100 })
}
