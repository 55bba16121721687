// Measures one table, and prints it as the Markdown of docs/performance.md. Exits 1 when a goal is missed.

import { deepStrictEqual } from 'node:assert'
import { execFileSync, execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { dir } from 'tmp-promise'
import { build } from 'tsdown'
import { besideDsh } from './beside-dsh.ts'
import { goals } from './goals.ts'
import { growth } from './growth.ts'
import { prepare } from './inputs.ts'
import { type Contender, measureInTurn } from './measure.ts'
import { buildRelease } from './released.ts'
import { type Row, SIDES } from './row.ts'

const { values, positionals: phrases } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: String(Date.now() % 1_000_000) },
    rounds: { type: 'string', default: '7' },
    inputs: { type: 'string' },
    released: { type: 'string' },
    prepare: { type: 'boolean' },
    growth: { type: 'boolean' },
    dsh: { type: 'boolean' },
    node: { type: 'string', default: process.env.DSH_NODE24 ?? process.execPath },
  },
})
const table = values.growth ? growth : values.dsh ? besideDsh : goals
const rows = table.rows.filter(({ name }) => phrases.length === 0 || phrases.some((phrase) => hasWords(name, phrase)))
if (rows.length === 0) throw new Error(`No row has these words: ${phrases.join('; ')}`)
const version = execFileSync(values.node, ['--version'], { encoding: 'utf8' }).trim()
const scratch = await dir({ unsafeCleanup: true })
const folder = resolve(values.inputs ?? scratch.path)
const runtime = { node: values.node, usage: join(SIDES, 'usage.cjs'), scratch: scratch.path }

function hasWords(name: string, phrase: string): boolean {
  return phrase.split(' ').every((word) => name.includes(word))
}

async function buildSides(): Promise<void> {
  for (const cwd of table === goals ? [] : ['tests/upstream/formats', 'tests/upstream/provider']) {
    if (!existsSync(join(cwd, 'node_modules'))) execSync('npm ci', { cwd })
  }
  const common = { config: false, outDir: SIDES, clean: false, dts: false, logLevel: 'warn' } as const
  const deps = { neverBundle: [/^dsh-session-conformance/] }
  const entry = 'scripts/bench/sides/{check-session,dsh-gate,dsh-provider,floor,library,loses-events,our-provider}.ts'
  await build({ ...common, deps, entry })
  await build({ ...common, format: 'cjs', checks: { legacyCjs: false }, entry: 'scripts/bench/sides/usage.ts' })
}

async function contendersOf({ sides }: Row): Promise<Contender[]> {
  const contenders: Contender[] = []
  for (const side of sides) {
    const cli = resolve(side.isReleased ? (values.released ?? buildRelease(folder)) : '.', 'dist/src/cli/main.js')
    contenders.push({ ...side, cli, root: await prepare(side.input, Number(values.seed), folder) })
  }
  return contenders
}

function print(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`)
}

function printUnmeasured({ name }: Row, why: string): void {
  print(name, ...table.columns.map(() => ''), why)
}

async function run(row: Row, contenders: Contender[]): Promise<void> {
  if (row.needsNewNode && Number.parseInt(version.slice(1)) < 22) {
    return printUnmeasured(row, "skipped: DSH's provider needs --node with 22.15 or later")
  }
  const sides = await measureInTurn(contenders, Math.min(row.mostRounds ?? Infinity, Number(values.rounds)), runtime)
  for (const { answer } of sides) deepStrictEqual(answer, sides[0]!.answer, `${row.name}: the answers differ`)
  const { cells, isMet } = row.judge(...sides)
  if (!isMet) process.exitCode = 1
  print(row.name, ...cells, isMet ? 'yes' : '**no**')
}

try {
  // All of it comes first, so that no measurement shares the machine with the writing of an input.
  const contenders: Contender[][] = []
  for (const row of rows) contenders.push(await contendersOf(row))
  if (!values.prepare) {
    await buildSides()
    console.log(`Seed ${values.seed}, Node ${version}, ${availableParallelism()} x ${cpus()[0]?.model}.\n`)
    print('Work', ...table.columns, 'Met')
    print(...Array<string>(table.columns.length + 2).fill('---'))
    for (const [index, row] of rows.entries()) {
      await run(row, contenders[index]!).catch((error: unknown) => {
        process.exitCode = 1
        printUnmeasured(row, '**did not run**')
        console.error(error)
      })
    }
  }
} finally {
  await scratch.cleanup()
}
