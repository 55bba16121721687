// What is measured, against what, and the goal of each.

import { resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Report } from '../../src/report/model.ts'
import { type Input, manySessions, MB, type NamedInput, oneLog, smallFixtures } from './inputs.ts'
import type { Measurement, Side } from './measure.ts'

export const SIDES = resolve('reports/bench')
export const cli = resolve('dist/src/cli/main.js')

const inputs = {
  empty: async () => {},
  log: oneLog(50 * MB, 0, 'none'),
  zstdLog: oneLog(50 * MB, 0, 'zstd'),
  currentLog: oneLog(50 * MB, 4, 'none'),
  fixture: smallFixtures(1),
  fixtures: smallFixtures(5000),
  store: manySessions(1000, 500 * MB, 0),
} satisfies Record<string, Input>

type InputName = keyof typeof inputs

/** One side of a row, given the directory of its input. */
type Contender = [input: NamedInput, side: (root: string) => Side]

function on(name: InputName, side: Contender[1]): Contender {
  return [[name, inputs[name]], side]
}

export interface Row {
  name: string
  ours: Contender
  peer: Contender
  goal: { text: string; holds: (ours: Measurement, peer: Measurement) => boolean }
  /** DSH's provider does not load on Node 20. */
  needsNewNode?: boolean
}

const printed = (stdout: string): unknown => JSON.parse(stdout)
const unanswered = (...args: string[]): Side => ({ args, answer: () => undefined })

function gate(target: number, root: string): Side {
  const zstdLogs = globSync('**/*.zstd', { cwd: root, absolute: true })
  return {
    args: [cli, 'gate', ...(zstdLogs.length > 0 ? zstdLogs : [root]), '--target', String(target), '--json'],
    answer(stdout) {
      const { results } = JSON.parse(stdout) as Report
      return { logs: results.length, events: results.reduce((sum, { details }) => sum + details.events!, 0) }
    },
  }
}

function audit(root: string): Side {
  return {
    args: [cli, 'audit', root, '--target', '4', '--json'],
    answer: (stdout) => ({
      sessions: (JSON.parse(stdout) as Report).results.filter(({ details }) => details.opens).length,
    }),
  }
}

function dshGate(target: number, root: string): Side {
  const catalog = resolve(`tests/upstream/formats/catalog-v${target}.js`)
  return { args: [resolve(SIDES, 'dsh-gate.mjs'), catalog, root], answer: printed }
}

function provider(whose: 'our' | 'dsh', work: string): (root: string) => Side {
  const installation = resolve('tests/upstream/provider/package.json')
  return (root) => ({ args: [resolve(SIDES, `${whose}-provider.mjs`), work, root, installation], answer: printed })
}

function faster(times: number, memory?: 'half' | number): Row['goal'] {
  const most = (peer: Measurement): number => (memory === 'half' ? peer.megabytes / 2 : (memory ?? Infinity))
  const memoryText = memory === undefined ? '' : memory === 'half' ? ', half the memory' : `, under ${memory} MB`
  return {
    text: `${times}x${memoryText}`,
    holds: (ours, peer) => ours.seconds * times <= peer.seconds && ours.megabytes <= most(peer),
  }
}

function gateRows(what: string, input: InputName, goal: Row['goal']): Row[] {
  return [1, 3].map((target) => ({
    name: `gate ${what} to v${target}`,
    ours: on(input, (root) => gate(target, root)),
    peer: on(input, (root) => dshGate(target, root)),
    goal,
  }))
}

function providerRow(name: string, work: string, ours: Contender, input: InputName, goal: Row['goal']): Row {
  return { name, ours, peer: on(input, provider('dsh', work)), goal, needsNewNode: true }
}

function startUpRow(name: string, ours: Contender): Row {
  const holds = (own: Measurement, bare: Measurement): boolean => own.seconds - bare.seconds <= 0.1
  return { name, ours, peer: on('empty', () => unanswered('-e', '0')), goal: { text: 'within 100 ms', holds } }
}

export const rows: Row[] = [
  ...gateRows('50 MB', 'log', faster(2, 'half')),
  ...gateRows('50 MB zstd', 'zstdLog', faster(2, 'half')),
  ...gateRows('5,000 fixtures', 'fixtures', faster(2)),
  providerRow('audit 1,000 sessions', 'readAll', on('store', audit), 'store', faster(3, 300)),
  providerRow('provider read', 'read', on('currentLog', provider('our', 'read')), 'log', faster(2)),
  providerRow('provider list', 'list', on('store', provider('our', 'list')), 'store', faster(2)),
  providerRow('provider 1,000 appends', 'append', on('empty', provider('our', 'append')), 'empty', faster(1)),
  startUpRow(
    'start --help',
    on('empty', () => unanswered(cli, '--help')),
  ),
  startUpRow(
    'start gate',
    on('fixture', (root) => unanswered(...gate(4, root).args)),
  ),
]
