// The goals, on the format that users run. Each is measured against something that runs anywhere.

import { join } from 'node:path'
import { asFixture, type Input, logsIn, manySessions, nothing, oneLog, smallFixtures, smallSessions } from './inputs.ts'
import {
  type Args,
  command,
  cost,
  duration,
  program,
  RELEASE,
  resultsIn,
  type Row,
  type Side,
  SIDES,
  type Table,
} from './row.ts'

const V0 = { version: 0 }
const V4 = { version: 4 }
const AT_V4 = ['--target', '4']

const oldLog = oneLog(150, V0)

/** `record` writes no fixture into a store. */
export function scenarioBeside(root: string): string {
  return join(root, '..', 'scenario')
}

function gateRow(name: string, input: Input, most: number): Row {
  return {
    name: `\`gate\`, ${name}`,
    sides: [
      command(input, (root) => ['gate', ...logsIn(root), ...AT_V4]),
      program(input, 'floor', logsIn, { answer: undefined }),
    ],
    judge: (ours, floor) => ({
      cells: [cost(ours), `The floor: ${cost(floor)}`, timesAsLong(ours.seconds, floor.seconds), `At most ${most}`],
      isMet: ours.seconds <= most * floor.seconds,
    }),
  }
}

function timesAsLong(ours: number, other: number): string {
  return `${(ours / other).toFixed(2)} times`
}

function againstRelease(name: string, side: Side, most: number, megabytes?: number): Row {
  const goal = `At most ${most}${megabytes ? `, under ${megabytes} MB` : ''}`
  return {
    name,
    sides: [side, { ...side, isReleased: true }],
    mostRounds: side.writes ? 3 : undefined,
    judge: (ours, old) => ({
      cells: [cost(ours), `\`${RELEASE}\`: ${cost(old)}`, timesAsLong(ours.seconds, old.seconds), goal],
      isMet: ours.seconds <= most * old.seconds && ours.megabytes < (megabytes ?? Infinity),
    }),
  }
}

const passed = (stdout: string): number => resultsIn(stdout).filter(({ status }) => status === 'passed').length

function audit(input: Input): Side {
  return command(input, (root) => ['audit', root, ...AT_V4, '--json'], { answer: passed })
}

function migrate(input: Input): Side {
  const args = (root: string): string[] => ['migrate', root, '--through', 'reference', ...AT_V4, '--json']
  return command(input, args, { writes: true, answer: passed })
}

const projectsRow: Row = {
  name: '`migrate`, 2,000 small sessions in 200 projects',
  sides: [migrate(smallSessions(2000, 200, V0)), migrate(smallSessions(2000, 1, V0))],
  mostRounds: 1,
  judge: (many, one) => ({
    cells: [
      cost(many),
      `In one: ${cost(one)}`,
      `${timesAsLong(many.cpuSeconds, one.cpuSeconds)} the CPU`,
      'At most 1.3',
    ],
    isMet: many.cpuSeconds <= 1.3 * one.cpuSeconds,
  }),
}

function memoryRow(name: string, input: Input, args: Args): Row {
  return {
    name,
    sides: [command(input, (root) => [...args(root), ...AT_V4], { writes: true })],
    mostRounds: 1,
    judge: (ours) => ({
      cells: [cost(ours), '', `${ours.megabytes.toFixed(0)} MB`, 'Under 400 MB'],
      isMet: ours.megabytes < 400,
    }),
  }
}

function timeRow(name: string, side: Side, most: number, goal: string): Row {
  return {
    name,
    sides: [side],
    judge: ({ seconds }) => ({ cells: [duration(seconds), '', duration(seconds), goal], isMet: seconds < most }),
  }
}

function startUpRow(name: string, side: Side): Row {
  return {
    name: `Start-up, ${name}`,
    sides: [side, { input: nothing, args: () => ['-e', '0'] }],
    judge(ours, bare) {
      const more = ours.seconds - bare.seconds
      return {
        cells: [cost(ours), `\`node -e 0\`: ${cost(bare)}`, `+${duration(more)}`, 'Under 100 ms'],
        isMet: more < 0.1,
      }
    },
  }
}

/** The program prints how long one call took. */
export function checkSession(input: Input): Side {
  return program(input, 'check-session', logsIn, { answer: undefined, seconds: Number })
}

const losesEvents = join(SIDES, 'loses-events.mjs')

export const goals: Table = {
  columns: ['Ours', 'Beside', 'Result', 'Goal'],
  rows: [
    gateRow('a 100 MB v4 log', oneLog(100, V4), 1.3),
    gateRow('a 150 MB v0 log to v4', oldLog, 1.6),
    againstRelease('`audit`, 300 v4 sessions of 60 MB in all', audit(manySessions(300, 60, V4)), 1),
    againstRelease('`migrate`, a 150 MB v0 log', migrate(oldLog), 0.5, 300),
    againstRelease('`migrate`, that log as Zstandard', migrate(oneLog(150, { ...V0, compression: 'zstd' })), 0.5, 300),
    projectsRow,
    memoryRow('`record`, a 150 MB v0 log', oldLog, (root) => ['record', 'large', scenarioBeside(root), '--root', root]),
    memoryRow('`refresh`, that log as a fixture', asFixture(oldLog), (root) => ['refresh', root]),
    ...[0, 4].map((version) =>
      memoryRow(`\`repair --write\`, a 150 MB v${version} log`, oneLog(150, { version, refused: true }), (root) => [
        'repair',
        root,
        '--write',
      ]),
    ),
    timeRow(
      '`run`, to the first failure of a provider that loses events',
      command(nothing, () => ['run', losesEvents], { until: /^FAIL /m }),
      3,
      'Under 3 s',
    ),
    timeRow('`checkSession`, a 500 KB v4 session, once loaded', checkSession(oneLog(0.5, V4)), 0.02, 'Under 20 ms'),
    startUpRow(
      '`--help`',
      command(nothing, () => ['--help']),
    ),
    startUpRow(
      '`gate` on one fixture',
      command(smallFixtures(1, 4), (root) => ['gate', root, ...AT_V4]),
    ),
  ],
}
