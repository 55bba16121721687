// Each command on an input and on one ten times as large, through the command line and through the library.

import { join, resolve } from 'node:path'
import { REPORTERS } from '../../src/report/reporters/reporter.ts'
import { checkSession, scenarioBeside } from './goals.ts'
import { asFixture, type Form, type Input, manySessions, MB, oneLog, smallFixtures } from './inputs.ts'
import type { Measurement } from './measure.ts'
import { type Args, command, duration, program, type Row, type Side, type Table } from './row.ts'
import * as shapes from './shapes.ts'

/** An input by its size, and the usual size. */
type Scale = [usual: number, unit: string, input: (size: number) => Input]
type Work = [name: string, side: (input: Input) => Side]

/** Ten, and a fifth more for noise and for sorting. */
const MOST_TIMES = 12

const V0 = { version: 0 }
const V4 = { version: 4 }
const REFUSED = { version: 0, refused: true }

const log = (form: Form): Scale => [15, `MB of v${form.version}`, (size) => oneLog(size, form)]
const fixtures = (count: number, version = 0): Scale => [count, 'fixtures', (size) => smallFixtures(size, version)]
const sessions = (form: Form): Scale => [200, 'sessions', (count) => manySessions(count, count / 50, form)]
const children = (form: Form): Scale => [100, 'children', (count) => shapes.manyChildren(count, form)]
const turns = (form: Form): Scale => [2000, 'turns', (count) => shapes.manyTurns(count, form)]
const faults: Scale = [1500, 'faults in one log', shapes.manyFaults]
const eventTypes: Scale = [100, 'event types', shapes.changedSchemas]

function cli(name: string, args: Args, more?: Partial<Side>): Work {
  return [name, (input) => command(input, (root) => [...name.split(' '), ...args(root)], more)]
}

function library(job: string, options: (root: string) => object, more?: Partial<Side>): Work {
  const args = (root: string): string[] => [job, JSON.stringify(options(root))]
  return [`${job}()`, (input) => program(input, 'library', args, { answer: undefined, ...more })]
}

const atV4 = (root: string): string[] => [root, '--target', '4']
const store = (root: string): object => ({ root, target: 4 })
const writes = { writes: true }
const fails = { status: 1 }
const EDGE = 'reference/v3-to-v4'
const DSH_CATALOG = resolve('tests/upstream/formats/catalog-v3.js')
const schemas = (root: string): { before: string; after: string } => ({
  before: join(root, 'before.json'),
  after: join(root, 'after.json'),
})

const gate = cli('gate', atV4)
const audit = cli('audit', atV4)
const migrate = cli('migrate', (root) => [...atV4(root), '--through', 'reference'], writes)
const repair = cli('repair --write', atV4, writes)
const undo = cli('repair --undo', atV4, {
  ...writes,
  after: (root, file) => [file, 'repair', '--write', ...atV4(root)],
})
const record = cli('record', (root) => ['large', scenarioBeside(root), '--root', ...atV4(root)], writes)
const refresh = cli('refresh', atV4, writes)

function used({ cpuSeconds, megabytes }: Measurement): string {
  return `${cpuSeconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB`
}

function rows([work, side]: Work, ...scales: Scale[]): Row[] {
  return scales.map(([usual, unit, input]) => ({
    name: `\`${work}\`, ${usual.toLocaleString('en')} ${unit}`,
    sides: [side(input(usual)), side(input(10 * usual))],
    mostRounds: 1,
    judge(small, large) {
      // A call that times itself runs many times in its process.
      const isOneCall = side(input(usual)).seconds !== undefined
      const times = isOneCall ? large.seconds / small.seconds : large.cpuSeconds / small.cpuSeconds
      const cells = [small, large].map((each) => (isOneCall ? duration(each.seconds) : used(each)))
      return { cells: [...cells, times.toFixed(1)], isMet: times <= MOST_TIMES }
    },
  }))
}

export const growth: Table = {
  columns: ['Usual', 'Tenfold', 'Times'],
  rows: [
    rows(gate, log(V0), fixtures(500), turns(V0), [10, 'MB in one line', (size) => shapes.longLine(size * MB)]),
    rows(gate, [2000, 'compactions', shapes.manyCompactions], [2000, 'pruned results', shapes.manyPrunedResults]),
    rows(
      cli('gate --catalog', (root) => [DSH_CATALOG, root]),
      fixtures(200),
    ),
    rows(
      library('gate', (root) => ({ paths: [root], target: 4 })),
      fixtures(500),
    ),
    rows(audit, sessions(V4), children(V0), turns(V4)),
    rows(cli('audit', atV4, fails), faults),
    rows(library('audit', store), sessions(V4)),
    rows(['checkSession()', checkSession], [0.5, 'MB of v4', (size) => oneLog(size, V4)]),
    rows(migrate, log(V0), sessions(V0), children(V0)),
    rows(
      library('migrate', (root) => ({ ...store(root), through: 'reference' }), writes),
      sessions(V0),
    ),
    rows(cli('repair', atV4), sessions(REFUSED)),
    rows(repair, log(REFUSED), sessions(REFUSED), children(REFUSED), turns(REFUSED), faults),
    rows(undo, sessions(REFUSED)),
    rows(
      library('repair', (root) => ({ ...store(root), write: true }), writes),
      sessions(REFUSED),
    ),
    rows(record, log(V0), children(V0)),
    rows(
      library('record', (root) => ({ ...store(root), session: 'large', scenario: scenarioBeside(root) }), writes),
      turns(V0),
    ),
    rows(refresh, [15, 'MB of v0', (size) => asFixture(oneLog(size, V0))], fixtures(200)),
    rows(
      library('refresh', (root) => ({ scenarios: [root], target: 4 }), writes),
      fixtures(200),
    ),
    rows(
      cli('edge', (root) => [EDGE, root]),
      fixtures(100, 3),
    ),
    rows(
      library('checkEdge', (root) => ({ edge: EDGE, paths: [root] })),
      fixtures(100, 3),
    ),
    rows(
      cli('verify', (root) => ['--config', join(root, 'conformance.config.json')]),
      [500, 'fixtures', shapes.project],
    ),
    rows(
      cli('release', (root) => ['--before', schemas(root).before, '--after', schemas(root).after]),
      eventTypes,
    ),
    rows(library('release', schemas), eventTypes),
    ...Object.keys(REPORTERS).map((reporter) =>
      rows(
        cli(`merge --reporter ${reporter}`, (root) => [root], fails),
        [5000, 'failures', shapes.failedReport],
      ),
    ),
  ].flat(),
}
