// Builds the reference provider and the SQL example with all of StrykerJS's mutants in them, each behind a switch.

import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { globSync } from 'tinyglobby'
import { build } from 'tsdown'

export const OUTPUT = resolve('reports/mechanical')
export const ADAPTER = resolve(OUTPUT, 'adapter.mjs')

/** The code that a default `run` on Linux can reach. */
const SOURCES = {
  reference: ['src/reference/provider/**/*.ts', '!**/{windows,in-process,native,plugin}.ts'],
  sql: ['adapters/examples/sql/{handle,logs,provider,queue}.ts'],
}

export type Subject = keyof typeof SOURCES

export const SUBJECTS = Object.keys(SOURCES) as Subject[]

interface Position {
  line: number
  column: number
}

interface StrykerMutant {
  id: string
  fileName: string
  replacement: string
  location: { start: Position; end: Position }
}

export interface MechanicalMutant {
  id: string
  subject: Subject
  /** The place, and the code before and after. */
  description: string
}

const fromUpstream = (folder: string, name: string): string =>
  createRequire(resolve('tests/upstream', folder, 'package.json')).resolve(name)

export async function buildMutants(): Promise<MechanicalMutant[]> {
  const files = SUBJECTS.flatMap((subject) =>
    globSync(SOURCES[subject])
      .sort()
      .map((name) => ({ name, subject, mutate: true, content: readFileSync(name, 'utf8') })),
  )
  const { Instrumenter } = await import(pathToFileURL(fromUpstream('stryker', '@stryker-mutator/instrumenter')).href)
  const silent = { debug() {}, info() {}, warn() {}, isDebugEnabled: () => false }
  const instrumented: { files: { name: string; content: string }[]; mutants: StrykerMutant[] } = await new Instrumenter(
    silent,
  ).instrument(files, { plugins: null, excludedMutations: [], ignorers: [] })

  const contents = new Map(instrumented.files.map(({ name, content }) => [resolve(name), content]))
  await build({
    config: false,
    entry: 'scripts/mechanical/adapter.ts',
    outDir: OUTPUT,
    platform: 'node',
    dts: false,
    logLevel: 'error',
    deps: { neverBundle: ['dsh-session-conformance'] },
    plugins: [
      {
        name: 'mutants',
        load: (id) => contents.get(id),
        resolveId: (id) => (id === 'better-sqlite3' ? { id: fromUpstream('sqlite', id), external: true } : undefined),
      },
    ],
  })

  return instrumented.mutants.map((mutant) => {
    const { subject, content } = files.find(({ name }) => name === mutant.fileName)!
    return { id: mutant.id, subject, description: describe(mutant, content) }
  })
}

function describe({ fileName, replacement, location: { start, end } }: StrykerMutant, content: string): string {
  const lines = content.split('\n').slice(start.line, end.line + 1)
  lines.push(lines.pop()!.slice(0, end.column))
  const oneLine = (code: string): string => code.replaceAll(/\s+/g, ' ').slice(0, 110)
  return `${fileName}:${start.line + 1}  ${oneLine(lines.join(' ').slice(start.column))}  =>  ${oneLine(replacement)}`
}
