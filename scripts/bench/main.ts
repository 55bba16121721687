// Runs us and DSH's published code side by side, and prints a Markdown table. Exits 1 when a goal is missed.

import { deepStrictEqual } from 'node:assert'
import { execFileSync, execSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { dir } from 'tmp-promise'
import { build } from 'tsdown'
import { growthRows } from './growth.ts'
import { prepare } from './inputs.ts'
import { type Measurement, measureInTurn, type Runtime, type Side } from './measure.ts'
import { type Row, rows, SIDES } from './rows.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: String(Date.now() % 1_000_000) },
    rounds: { type: 'string', default: '5' },
    /** Keeps the inputs there for the next run. */
    inputs: { type: 'string' },
    /** Runs each command against itself on a tenth of the input, in place of the comparison with DSH. */
    growth: { type: 'boolean' },
    node: { type: 'string', default: process.env.DSH_NODE24 ?? process.execPath },
  },
})

async function buildSides(): Promise<void> {
  for (const cwd of ['tests/upstream/formats', 'tests/upstream/provider']) {
    if (!existsSync(join(cwd, 'node_modules'))) execSync('npm ci', { cwd })
  }
  const common = { config: false, outDir: SIDES, clean: false, dts: false, logLevel: 'warn' } as const
  const deps = { neverBundle: ['dsh-session-conformance'] }
  await build({ ...common, deps, entry: 'scripts/bench/sides/{dsh-gate,dsh-provider,our-provider}.ts' })
  await build({ ...common, format: 'cjs', checks: { legacyCjs: false }, entry: 'scripts/bench/sides/usage.ts' })
}

async function compare(row: Row, runtime: Runtime): Promise<[Measurement, Measurement]> {
  const sides: Side[] = []
  for (const [[name, input], side] of [row.ours, row.peer]) {
    const root = join(runtime.cwd, `${name}-${values.seed}`)
    await prepare(input, Number(values.seed), root)
    sides.push(side(root))
  }
  const [ours, peer] = measureInTurn(sides, Number(values.rounds), runtime) as [Measurement, Measurement]
  deepStrictEqual(ours.answer, peer.answer, `${row.name}: the two sides gave different answers`)
  return [ours, peer]
}

function print(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`)
}

function cost({ seconds, cpuSeconds, megabytes }: Measurement): string {
  return `${seconds.toFixed(3)} s (CPU ${cpuSeconds.toFixed(2)}), ${megabytes.toFixed(0)} MB`
}

await buildSides()
const scratch = await dir({ unsafeCleanup: true })
const runtime = {
  node: values.node,
  usage: join(SIDES, 'usage.cjs'),
  cwd: resolve(values.inputs ?? scratch.path),
}
mkdirSync(runtime.cwd, { recursive: true })
const version = execFileSync(values.node, ['--version'], { encoding: 'utf8' }).trim()
const isOldNode = Number.parseInt(version.slice(1)) < 22
console.log(
  `Seed ${values.seed}, medians of ${values.rounds}, Node ${version}, ${availableParallelism()} x ${cpus()[0]?.model}\n`,
)
const columns = values.growth ? ['Tenfold', 'Usual', 'Time'] : ['Ours', 'Peer', 'Speed']
print('Work', ...columns, 'Memory', 'Goal', 'Met')
print(...Array<string>(7).fill('---'))
try {
  for (const row of (values.growth ? growthRows : rows).filter(({ name }) =>
    positionals.every((word) => name.includes(word)),
  )) {
    if (row.needsNewNode && isOldNode) {
      print(row.name, '', '', '', '', row.goal.text, "skipped: DSH's provider needs --node with Node 22.15 or later")
      continue
    }
    const [ours, peer] = await compare(row, runtime)
    const times = values.growth ? ours.seconds / peer.seconds : peer.seconds / ours.seconds
    const ratios = [`${times.toFixed(2)}x`, (ours.megabytes / peer.megabytes).toFixed(2)]
    const met = row.goal.holds(ours, peer)
    if (!met) process.exitCode = 1
    print(row.name, cost(ours), cost(peer), ...ratios, row.goal.text, met ? 'yes' : 'no')
  }
} finally {
  await scratch.cleanup()
}
