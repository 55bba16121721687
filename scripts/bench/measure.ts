// Times whole processes in alternation, and gives the medians.

import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Side } from './row.ts'

export interface Measurement {
  seconds: number
  cpuSeconds: number
  megabytes: number
  answer: unknown
}

/** A side with its input ready. */
export interface Contender extends Side {
  root: string
  cli: string
}

export interface Runtime {
  node: string
  /** A CommonJS file that writes the process's use of resources to descriptor 3 as it exits. */
  usage: string
  /** The working directory, which has no config, and where copies go. */
  scratch: string
}

export async function measureInTurn(sides: Contender[], rounds: number, runtime: Runtime): Promise<Measurement[]> {
  for (const { root } of sides) warmFileCache(root)
  const samples = sides.map((): Measurement[] => [])
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) samples[index]!.push(await measureOnCopy(side, runtime))
  }
  return samples.map((own) => {
    const median = (key: Exclude<keyof Measurement, 'answer'>): number =>
      own.map((sample) => sample[key]).sort((a, b) => a - b)[Math.floor(rounds / 2)]!
    const { answer } = own[0]!
    return { seconds: median('seconds'), cpuSeconds: median('cpuSeconds'), megabytes: median('megabytes'), answer }
  })
}

function warmFileCache(root: string): void {
  for (const file of globSync('**', { cwd: root, absolute: true })) readFileSync(file)
}

async function measureOnCopy(side: Contender, runtime: Runtime): Promise<Measurement> {
  if (!side.writes) return measure(side, runtime)
  const root = join(runtime.scratch, 'copy', 'input')
  cpSync(side.root, root, { recursive: true })
  try {
    if (side.after) execFileSync(runtime.node, side.after(root, side.cli), { cwd: runtime.scratch, stdio: 'ignore' })
    return await measure({ ...side, root }, runtime)
  } finally {
    rmSync(dirname(root), { recursive: true })
  }
}

async function measure(side: Contender, { node, usage, scratch }: Runtime): Promise<Measurement> {
  const args = side.args(side.root, side.cli)
  const printed = ['', '', '', '']
  let seenAt: number | undefined
  const start = performance.now()
  const child = spawn(node, ['--require', usage, ...args], { cwd: scratch, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] })
  for (const descriptor of [1, 2, 3]) {
    ;(child.stdio[descriptor] as NodeJS.ReadableStream).setEncoding('utf8').on('data', (text: string) => {
      printed[descriptor] += text
      if (seenAt !== undefined || !side.until?.test(printed[descriptor]!)) return
      seenAt = performance.now()
      child.kill('SIGINT')
    })
  }
  const [status] = (await once(child, 'close')) as [number | null]
  const seconds = ((seenAt ?? performance.now()) - start) / 1000
  const [, stdout, stderr, used] = printed as [string, string, string, string]
  if (side.until ? seenAt === undefined : status !== (side.status ?? 0)) {
    throw new Error(`node ${args.join(' ')} ended with ${status}\n${stderr}${stdout.slice(0, 2000)}`)
  }
  // A process that is interrupted may end before it reports.
  const reported = JSON.parse(used || '{}') as Partial<NodeJS.ResourceUsage>
  const { userCPUTime = NaN, systemCPUTime = NaN, maxRSS = NaN } = reported
  return {
    seconds: side.seconds?.(stdout) ?? seconds,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: (maxRSS * 1024) / 1e6,
    answer: side.answer?.(stdout),
  }
}
