// Times whole processes in alternation, and gives the medians.

import { spawnSync } from 'node:child_process'

/** The arguments of `node`, and how to read the answer from what it prints. */
export interface Side {
  args: string[]
  answer: (stdout: string) => unknown
}

export interface Measurement {
  seconds: number
  megabytes: number
  answer: unknown
}

/** `peakMemory` is a CommonJS file that writes the process's peak memory to descriptor 3 as it exits. */
export interface Runtime {
  node: string
  peakMemory: string
  cwd: string
}

export function measureInTurn(sides: Side[], rounds: number, runtime: Runtime): Measurement[] {
  // The first round only warms the file cache.
  const samples = Array.from({ length: rounds + 1 }, () => sides.map((side) => measure(side, runtime))).slice(1)
  return sides.map((_, index) => {
    const own = samples.map((round) => round[index]!)
    const median = (key: 'seconds' | 'megabytes'): number =>
      own.map((sample) => sample[key]).sort((a, b) => a - b)[Math.floor(rounds / 2)]!
    return { seconds: median('seconds'), megabytes: median('megabytes'), answer: own[0]!.answer }
  })
}

function measure({ args, answer }: Side, { node, peakMemory, cwd }: Runtime): Measurement {
  const start = performance.now()
  const { status, stdout, stderr, output } = spawnSync(node, ['--require', peakMemory, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const seconds = (performance.now() - start) / 1000
  if (status !== 0) throw new Error(`node ${args.join(' ')} ended with ${status}\n${stderr}${stdout.slice(0, 2000)}`)
  return { seconds, megabytes: Number(output[3]) / 1e6, answer: answer(stdout) }
}
