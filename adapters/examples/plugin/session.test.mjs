// Checks that DSH can store what a plugin writes, migrate it, open it again and go on with it.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Context } from '@deepseek-ai/cordis'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import SessionStore from '@deepseek-ai/dsh-session'
import { assertSession } from 'dsh-session-conformance/node-test'

/** Replace this with a call that makes your plugin write to `agent.session`. Mount the plugin in `newAgent`. */
async function runPlugin(agent) {
  const { version } = agent.session.header
  const source = version >= 4 ? { kind: 'plugin:my-plugin' } : { kind: 'plugin', plugin: 'my-plugin' }
  const message = createUserMessage({ content: [{ type: 'text', text: 'A note for the model.' }], source })
  agent.inject(message)
}

test('a session goes on when the plugin writes before the first turn', async () => {
  const agent = await newAgent()
  await write(agent)
  await assertSession(agent.session)
})

test('a session goes on when the plugin writes during a step', async () => {
  const agent = await newAgent()
  await takeTurn(agent.session, () => write(agent))
  await assertSession(agent.session)
})

test('a session goes on when the plugin writes between turns', async () => {
  const agent = await newAgent()
  await takeTurn(agent.session)
  await write(agent)
  await assertSession(agent.session)
})

/** Stands in for DSH's agent, with a real context and session. Add any other member that your plugin uses. */
async function newAgent() {
  const ctx = new Context()
  await ctx.plugin(SessionStore)
  // await ctx.plugin(myPlugin)
  const session = ctx.sessions.create('plugin-test', { meta: { cwd: process.cwd() } })
  let queued = 0
  const inject = (message) =>
    session.append('agent/inbox/spliced', { target: 'next-step', start: queued++, inserted: [message] })
  return { ctx, session, inject }
}

async function write(agent) {
  const before = agent.session.seq
  await runPlugin(agent)
  assert.ok(agent.session.seq > before, 'runPlugin wrote no event, so there is nothing to check')
}

/** The first turn, as the agent of the installed DSH writes it. */
async function takeTurn(session, duringStep) {
  const { version } = session.header
  const step = { turn: 1, step: 1 }
  const append = { surfaceOp: 'append' }
  const text = (value) => [{ type: 'text', text: value }]

  session.append('turn/start', { turn: 1 })
  session.append('step/start', step)
  if (version >= 3) {
    const source =
      version >= 4 ? { kind: 'system-prompt' } : { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }
    const message = { id: 'prompt', role: 'system', content: text('Be brief.'), source }
    session.append('system/message', { ...step, message }, append)
  }
  session.append('user/message', createUserMessage({ content: text('Hello'), source: { kind: 'user' } }), append)
  await duringStep?.()
  const source = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-flash' }
  const message = { id: 'reply', role: 'assistant', content: text('Hi'), source }
  const stream = [{ type: 'text-chunks', time0: Date.now(), index: 0, dt: [], texts: ['Hi'] }]
  session.append('assistant/message', { ...step, message, ...(version >= 2 && { stream }) }, append)
  session.append('step/end', step)
  session.append('turn/end', { turn: 1, reason: { kind: 'completed' } })
}
