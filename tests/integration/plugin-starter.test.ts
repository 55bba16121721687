import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliReport, repository } from '../support/cli.ts'
import { edit, project } from '../support/project.ts'

const TEST = 'conformance/session.test.mjs'
const DSH = ['@deepseek-ai/cordis', '@deepseek-ai/dsh-llm', '@deepseek-ai/dsh-session']
const INJECTION = '  agent.inject(message)'
const RUNNERS = {
  'node:test': ['--test', '--test-reporter=spec', TEST],
  vitest: [join(repository, 'node_modules/vitest/vitest.mjs'), 'run', TEST],
}

/** Runs the starter on DSH's published session store, with a plugin that does `instead`. */
async function run(instead = INJECTION, runner = 'node:test') {
  const cwd = project(runner === 'vitest' ? [...DSH, 'vitest'] : DSH)
  const { report } = await cliReport(['init', 'plugin'], { cwd })
  expect(report.results.map(({ id }) => id)).toEqual([TEST])
  edit(join(cwd, TEST), INJECTION, instead)
  const env = { ...process.env, NO_COLOR: '1' }
  const { status, stdout, stderr } = spawnSync(process.execPath, RUNNERS[runner], { cwd, env, encoding: 'utf8' })
  return { status, output: stdout + stderr }
}

const appended = "agent.session.append('user/message', message, { surfaceOp: 'append' })"
const queuing = (members) => `agent.inject({ ...message, ${members} })`

test.each(Object.keys(RUNNERS))(
  'under %s the starter passes, and fails for a message before the first turn',
  async (runner) => {
    const sound = await run(INJECTION, runner)
    expect(sound).toEqual({ status: 0, output: expect.stringMatching(/pass 3|3 passed/) })
    expect(sound.output).not.toContain('has warnings')
    expect(await run(appended, runner)).toEqual({
      status: 1,
      output: expect.stringMatching(/would not open again[^]*plugin +my-plugin/),
    })
  },
)

test.each([
  ['an event type of its own', "agent.session.append('my-plugin/state', {})", 'unknown-event-type'],
  ['a source of its own', queuing("source: { kind: 'mine' }"), 'unknown-source-kind'],
  [
    'a splice that does not fit',
    "agent.session.append('agent/inbox/spliced', { target: 'next-step', start: 1, inserted: [message] })",
    'inbox-splice-invalid',
  ],
  ['one message twice', `${INJECTION}; ${INJECTION}`, 'inbox-id-repeated'],
  ['nothing', '', 'runPlugin wrote no event'],
])('a plugin that writes %s fails', async (_, instead, code) => {
  expect(await run(instead)).toEqual({ status: 1, output: expect.stringContaining(code) })
})

test('a plugin that cuts a character in half is warned', async () => {
  const { status, output } = await run(queuing("content: [{ type: 'text', text: '🙂'.slice(0, 1) }]"))
  expect([status, output]).toEqual([0, expect.stringContaining('lone-surrogate')])
})
