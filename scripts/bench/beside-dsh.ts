// Beside DSH's published code, in the older formats for which that can be installed. Both sides have the same input.

import { resolve } from 'node:path'
import { type Input, logsIn, manySessions, nothing, oneLog, smallFixtures } from './inputs.ts'
import { type Args, command, cost, program, resultsIn, type Row, type Side, type Table } from './row.ts'

function faster(name: string, sides: Side[], least: number): Row {
  return {
    name,
    sides,
    judge: (ours, dsh) => ({
      cells: [cost(ours), cost(dsh), `${(dsh.seconds / ours.seconds).toFixed(2)} times`, `At least ${least}`],
      isMet: ours.seconds * least <= dsh.seconds,
    }),
  }
}

function restored(stdout: string): unknown {
  const results = resultsIn(stdout)
  return { logs: results.length, events: results.reduce((sum, { details }) => sum + details.events!, 0) }
}

function gateRow(name: string, input: Input, paths: Args): Row {
  const ours = command(input, (root) => ['gate', ...paths(root), '--target', '3', '--json'], { answer: restored })
  const dsh = program(input, 'dsh-gate', (root) => [resolve('tests/upstream/formats/catalog-v3.js'), root])
  return faster(`\`gate\`, ${name} to v3`, [ours, dsh], 2)
}

function providerRow(name: string, work: string, input: Input, least: number): Row {
  const args = (root: string): string[] => [work, root, resolve('tests/upstream/provider/package.json')]
  const sides = ['our-provider', 'dsh-provider'].map((whose) => program(input, whose, args))
  return { ...faster(`Provider, ${name}`, sides, least), needsNewNode: true }
}

export const besideDsh: Table = {
  columns: ['Ours', 'DSH', 'Speed', 'Goal'],
  rows: [
    gateRow('a 50 MB v0 log', oneLog(50, { version: 0 }), logsIn),
    gateRow('that log as Zstandard', oneLog(50, { version: 0, compression: 'zstd' }), logsIn),
    gateRow('5,000 v0 fixtures', smallFixtures(5000, 0), (root) => [root]),
    providerRow('listing 1,000 v0 sessions', 'list', manySessions(1000, 20, { version: 0 }), 2),
    providerRow('1,000 synced appends', 'append', nothing, 1),
  ],
}
