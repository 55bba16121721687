// Times whole processes in alternation, and gives the medians.

import { spawnSync } from 'node:child_process'

/** The arguments of `node`, and how to read the answer from what it prints. */
export interface Side {
  args: string[]
  answer: (stdout: string) => unknown
  /** The exit status that it must give. Defaults to 0. */
  status?: number
  /** Runs before each measurement, untimed. */
  before?: () => void
}

export interface Measurement {
  seconds: number
  cpuSeconds: number
  megabytes: number
  answer: unknown
}

/** `usage` is a CommonJS file that writes the process's use of resources to descriptor 3 as it exits. */
export interface Runtime {
  node: string
  usage: string
  cwd: string
}

export function measureInTurn(sides: Side[], rounds: number, runtime: Runtime): Measurement[] {
  // The first round only warms the file cache.
  const samples = Array.from({ length: rounds + 1 }, () => sides.map((side) => measure(side, runtime))).slice(1)
  return sides.map((_, index) => {
    const own = samples.map((round) => round[index]!)
    const median = (key: Exclude<keyof Measurement, 'answer'>): number =>
      own.map((sample) => sample[key]).sort((a, b) => a - b)[Math.floor(rounds / 2)]!
    const { answer } = own[0]!
    return { seconds: median('seconds'), cpuSeconds: median('cpuSeconds'), megabytes: median('megabytes'), answer }
  })
}

function measure({ args, answer, before, status: due = 0 }: Side, { node, usage, cwd }: Runtime): Measurement {
  before?.()
  const start = performance.now()
  const { status, stdout, stderr, output } = spawnSync(node, ['--require', usage, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const seconds = (performance.now() - start) / 1000
  if (status !== due) throw new Error(`node ${args.join(' ')} ended with ${status}\n${stderr}${stdout.slice(0, 2000)}`)
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]!) as NodeJS.ResourceUsage
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6
  return { seconds, cpuSeconds, megabytes: (maxRSS * 1024) / 1e6, answer: answer(stdout) }
}
