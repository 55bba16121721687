import { execFileSync } from 'node:child_process'
import { expect, test, vi } from 'vitest'
import { importModule } from '../../../../src/project/modules.ts'
import { cli } from '../../../support/cli.ts'
import { examples } from '../../../support/docs.ts'
import { scratch } from '../../../support/scratch.ts'

test("the page's examples run in order, on its own fixture and config", async () => {
  const cwd = scratch({
    'conformance.config.json': examples('gate.md', 'json')[0]!,
    'snapshots/turn/session.jsonl': examples('gate.md', 'jsonl')[0]!,
    'snapshots/toy/session.jsonl': '{"type":"session"}',
    'example.mjs': examples('gate.md', 'js')[0]!,
  })
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']])
    execFileSync('git', [...identity, ...args], { cwd, stdio: 'pipe' })

  const commands = examples('gate.md', 'sh').join('').replaceAll(/ *#.*/g, '').trim().split('\n')
  expect(commands).toHaveLength(7)
  for (const command of commands) {
    expect({ command, ...(await cli(command.split(' ').slice(1), { cwd })) }).toMatchObject({
      command,
      status: 0,
      stderr: '',
    })
  }

  const printed = vi.spyOn(console, 'log').mockImplementation(() => {})
  const here = vi.spyOn(process, 'cwd').mockReturnValue(cwd)
  await importModule('example.mjs', { cwd }).finally(() => here.mockRestore())
  expect(printed).toHaveBeenCalledWith(0)
})
