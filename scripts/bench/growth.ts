// Each command on an input and on one ten times as large.

import { cpSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { REPORTERS } from '../../src/report/reporters/reporter.ts'
import { type Input, manySessions, MB, oneLog, smallFixtures } from './inputs.ts'
import type { Side } from './measure.ts'
import { cli, type Row } from './rows.ts'
import * as shapes from './shapes.ts'

/** An input by its size, and the usual size. */
type Scale = [unit: string, usual: number, input: (size: number) => Input]

/** Ten, and a fifth more for noise and for sorting. */
const MOST_TIMES = 12

const log = (megabytes: number): Scale => ['MB', megabytes, (size) => oneLog(size * MB, 0, 'none')]
const fixtures = (count: number): Scale => ['fixtures', count, smallFixtures]
const sessions: Scale = ['sessions', 300, (count) => manySessions(count, count * 20_000, 0)]
const children: Scale = ['children', 100, shapes.manyChildren]

function command(...args: string[]): Side {
  return { args: [cli, ...args], answer: () => undefined }
}

/** For a command that writes: each run gets a fresh copy of the input. */
function onCopy(side: (copy: string) => Side): (root: string) => Side {
  return (root) => {
    const copy = `${root}.copy`
    const before = (): void => {
      rmSync(copy, { recursive: true, force: true })
      cpSync(root, copy, { recursive: true })
    }
    return { ...side(copy), before }
  }
}

const gate = (root: string): Side => command('gate', root, '--target', '4')
const audit = (root: string): Side => command('audit', root, '--target', '4')
const migrate = onCopy((root) => command('migrate', root, '--through', 'reference', '--target', '4'))
const record = onCopy((root) => command('record', 'large', join(root, 'scenario'), '--root', root, '--target', '4'))
const refresh = onCopy((root) => command('refresh', root, '--target', '4'))
const edge = (root: string): Side =>
  command('edge', resolve('tests/upstream/formats/node_modules/@deepseek-ai/dsh-session-format-v0-to-v1'), root)
const release = (root: string): Side =>
  command('release', '--before', join(root, 'before.json'), '--after', join(root, 'after.json'))

function row(work: string, side: (root: string) => Side, [unit, usual, input]: Scale): Row {
  const at = (size: number): Row['ours'] => [[`${size}-${unit.replaceAll(' ', '-')}`, input(size)], side]
  return {
    name: `${work}, ${usual.toLocaleString('en')} ${unit}`,
    ours: at(10 * usual),
    peer: at(usual),
    goal: { text: `at most ${MOST_TIMES}x`, holds: (large, small) => large.seconds <= MOST_TIMES * small.seconds },
  }
}

export const growthRows: Row[] = [
  row('gate', gate, log(50)),
  row('gate', gate, fixtures(500)),
  row('gate', gate, ['MB in one line', 10, (size) => shapes.longLine(size * MB)]),
  row('gate', gate, ['turns', 10_000, shapes.manyTurns]),
  row('gate', gate, ['compactions', 5000, shapes.manyCompactions]),
  row('gate', gate, ['pruned results', 5000, shapes.manyPrunedResults]),
  row('audit', audit, sessions),
  row('audit', audit, children),
  row('audit', (root) => ({ ...audit(root), status: 1 }), ['faults in one log', 1500, shapes.manyFaults]),
  row('migrate', migrate, log(5)),
  row('migrate', migrate, sessions),
  row('migrate', migrate, children),
  row('record', record, log(5)),
  row('record', record, children),
  row('refresh', refresh, log(5)),
  row('refresh', refresh, fixtures(200)),
  row('edge', edge, fixtures(200)),
  row('release', release, ['event types', 100, shapes.changedSchemas]),
  ...Object.keys(REPORTERS).map((reporter) =>
    row(`${reporter} reporter`, (root) => ({ ...command('merge', root, '--reporter', reporter), status: 1 }), [
      'failures',
      5000,
      shapes.failedReport,
    ]),
  ),
]
