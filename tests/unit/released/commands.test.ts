import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadConfig } from '../../../src/project/config/load.ts'
import { cli, cliReport } from '../../support/cli.ts'
import { snapshotTree } from '../../support/stores.ts'
import { answer, readJson, upgradedProject } from './files.ts'

const verdicts = Object.entries<{ status: number; results: object }>(answer('verdicts'))
const byId = (results, pick = (result) => result) => Object.fromEntries(results.map((each) => [each.id, pick(each)]))

test.each(['conformance.config.json', 'every-key.config.ts'])('%s means what it meant', async (name) => {
  expect(await loadConfig(upgradedProject(), name)).toMatchObject(answer(`${name.split('.')[0]}-config`))
})

test.each(verdicts)('%s gives the verdict that it gave, and changes no file', async (line, verdict) => {
  const cwd = upgradedProject()
  const stored = () => ['baselines', 'recorded', 'restored', 'stores'].map((name) => snapshotTree(join(cwd, name)))
  const before = stored()

  const { status, report } = await cliReport(line.split(' '), { cwd })

  expect({ status, results: byId(report.results, ({ status }) => status) }).toEqual(verdict)
  expect(stored()).toEqual(before)
})

test.each(['run', 'gate', 'gate-foreign', 'edge', 'verify', 'audit'])(
  'the shards of %s merge with nothing lost, and every reporter shows them',
  async (name) => {
    const cwd = upgradedProject()
    const shards = [1, 2].map((index) => readJson(cwd, `shards/${name}/${index}.json`))
    const reporters = ['terminal', 'json', 'html', 'junit', 'github', 'markdown']

    const args = ['merge', `shards/${name}`, ...reporters.flatMap((each) => ['--reporter', `${each}=shown.${each}`])]
    const { stderr } = await cli(args, { cwd })

    expect(stderr).toBe('')
    const { results, ...merged } = readJson(cwd, 'shown.json')
    const { results: _results, summary: _summary, selection: _selection, ...common } = shards[0]
    expect(merged).toMatchObject(common)
    expect(byId(results)).toEqual(byId(shards.flatMap((shard) => shard.results)))
  },
)

test.each(verdicts.map(([line]) => line).filter((line) => /^(?!merge).* --baseline /.test(line)))(
  '%s keeps the reasons when it updates the baseline',
  async (line) => {
    const cwd = upgradedProject()
    const file = join(cwd, line.split(' ').at(-1)!)
    const entries = readJson(file).entries.map((entry) => ({ ...entry, reason: `We accept ${entry.id}.` }))
    writeFileSync(file, JSON.stringify({ schema: 1, entries }))

    const { status } = await cli([...line.split(' '), '--update-baseline'], { cwd })

    const reasons = (list) => list.map(({ command, id, code, reason }) => [command, id, code, reason])
    expect([status, reasons(readJson(file).entries)]).toEqual([0, reasons(entries)])
  },
)
