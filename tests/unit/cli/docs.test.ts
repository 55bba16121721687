import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { createProgram } from '../../../src/cli/program.ts'
import { configSchema } from '../../../src/project/config/schema.ts'
import { REPORTERS } from '../../../src/report/reporters/reporter.ts'
import { cli, cliReport } from '../../support/cli.ts'
import { argumentsOf, examples, pageText } from '../../support/docs.ts'
import { project } from '../../support/project.ts'
import { LOGS } from '../../support/reports.ts'

const SNAPSHOTS = { 'snapshots/a/session.jsonl': LOGS.restored, 'snapshots/b/session.jsonl': LOGS.unsupported }

test('the help of every command has an example that the command accepts', async () => {
  for (const command of createProgram().commands) {
    let help = ''
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp()
    const [name, ...args] = argumentsOf(/^Example:\n +(.+)/m.exec(help)![1]!)
    let accepted
    await command.action(() => void (accepted = command.name())).parseAsync(args, { from: 'user' })
    expect(accepted).toBe(name)
  }
})

describe('cli.md', () => {
  test('names every command, common option, reporter and config key', () => {
    const { commands } = createProgram()
    const common = commands.find((command) => command.name() === 'verify')!.options.map(({ long }) => long)
    const names = [
      ...commands.map((command) => command.name()),
      ...common,
      ...Object.keys(REPORTERS),
      ...Object.keys(configSchema.shape),
    ]
    expect(names.filter((name) => !new RegExp(`^\\| [^|]*\`${name}[ \`]`, 'm').test(pageText('cli.md')))).toEqual([])
  })

  test('its report is a real one, and its config, baseline and commands work', async () => {
    const [report, baseline] = examples('cli.md', 'json')
    const cwd = project([], { ...SNAPSHOTS, 'conformance.baseline.json': baseline! })
    expect((await cliReport(['gate'], { cwd })).report).toMatchObject(JSON.parse(report!))

    writeFileSync(join(cwd, 'conformance.config.ts'), examples('cli.md', 'ts')[0]!)
    for (const line of examples('cli.md', 'sh').join('').trim().split('\n')) {
      expect(await cli(argumentsOf(line), { cwd })).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('1 expected'),
      })
    }
    expect(['report.html', 'junit.xml', 'summary.md'].filter((file) => !existsSync(join(cwd, file)))).toEqual([])
  })
})

test.each(examples('ci.md', 'yaml'))(
  'the workflows of ci.md give the summary of a whole run (%#)',
  async (workflow) => {
    const cwd = project([], {
      ...SNAPSHOTS,
      'snapshots/c/session.jsonl': LOGS.restored,
      'conformance.config.json': '{"gate":{}}',
    })
    let last
    for (const { steps, strategy } of Object.values<any>(parse(workflow).jobs)) {
      const { run } = steps.find((step: any) => step.run?.includes('dsh-conformance'))
      for (const shard of strategy?.matrix.shard ?? [1]) {
        last = await cli(argumentsOf(run, { 'matrix.shard': shard, GITHUB_STEP_SUMMARY: 'summary.md' }), { cwd })
      }
    }
    expect(last).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^::error .*snapshots\/b\/session.jsonl,line=2/m),
    })
    expect(readFileSync(join(cwd, 'summary.md'), 'utf8')).toContain('**2 passed, 1 failed**')
  },
)

test('the adapter of projection-cache.md passes the suite', async () => {
  const cwd = project([], { 'adapter.mjs': examples('projection-cache.md', 'js')[0]! })
  const { status, report } = await cliReport(['run', './adapter.mjs', '--only', 'projection-cache'], { cwd })
  expect([status, report.summary.skipped]).toEqual([0, 0])
})
