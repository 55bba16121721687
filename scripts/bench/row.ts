// What a row of the benchmark is, and the commands that its sides run.

import { resolve } from 'node:path'
import type { Report } from '../../src/report/model.ts'
import type { Input } from './inputs.ts'
import type { Measurement } from './measure.ts'

/** Where the programs of `sides/` are built. */
export const SIDES = resolve('reports/bench')

/** The last release, which some goals are measured against. */
export const RELEASE = 'c16aa80'

/** One process that is measured. */
export interface Side {
  input: Input
  /** The arguments of `node`, given the input's directory and the command line's file. */
  args: (root: string, cli: string) => string[]
  /** The command line is that of `RELEASE`. */
  isReleased?: boolean
  /** Each run gets a fresh copy of the input, in a fresh folder that it may write to as well. */
  writes?: boolean
  /** Arguments of `node` that run first on that copy, untimed. */
  after?: Side['args']
  /** The exit status that it must give. Defaults to 0. */
  status?: number
  /** The clock stops, and the process is interrupted, once it has printed this. */
  until?: RegExp
  /** What it found, from what it printed. The sides of a row must agree. */
  answer?: (stdout: string) => unknown
  /** For a program that times one call itself. */
  seconds?: (stdout: string) => number
}

export interface Row {
  name: string
  sides: Side[]
  /** For a long row. One is enough where the result is memory or CPU time, which vary little. */
  mostRounds?: number
  /** DSH's provider does not load on Node 20. */
  needsNewNode?: boolean
  /** Takes the measurement of each side. */
  judge: (...sides: Measurement[]) => { cells: string[]; isMet: boolean }
}

export interface Table {
  /** Those between "Work" and "Met". */
  columns: string[]
  rows: Row[]
}

/** Arguments for a command or program, given the input's directory. */
export type Args = (root: string) => string[]

export function command(input: Input, args: Args, more: Partial<Side> = {}): Side {
  return { input, args: (root, cli) => [cli, ...args(root)], ...more }
}

/** One of the programs in `sides/`. Each prints its answer as JSON. */
export function program(input: Input, name: string, args: Args, more: Partial<Side> = {}): Side {
  const file = resolve(SIDES, `${name}.mjs`)
  return { input, args: (root) => [file, ...args(root)], answer: (stdout) => JSON.parse(stdout), ...more }
}

export function resultsIn(stdout: string): Report['results'] {
  return (JSON.parse(stdout) as Report).results
}

export function duration(seconds: number): string {
  return seconds < 0.1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(2)} s`
}

export function cost({ seconds, cpuSeconds, megabytes }: Measurement): string {
  return `${duration(seconds)} (CPU ${cpuSeconds.toFixed(2)}), ${megabytes.toFixed(0)} MB`
}
