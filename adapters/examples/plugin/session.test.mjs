// Checks that DSH can store what a plugin writes, migrate it, open it again and go on with it.

import { test } from 'node:test'
import { Context } from '@deepseek-ai/cordis'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import SessionStore from '@deepseek-ai/dsh-session'
import { assertSession } from 'dsh-session-conformance/node-test'

/** Replace this with a call that makes your plugin write to the session. Mount the plugin in `newSession`. */
async function runPlugin(session) {
  const source = session.header.version >= 4 ? { kind: 'plugin:my-plugin' } : { kind: 'plugin', plugin: 'my-plugin' }
  const message = createUserMessage({ content: [{ type: 'text', text: 'A note for the model.' }], source })
  // This is what agent.inject(message) writes.
  session.append('agent/inbox/spliced', { target: 'next-step', start: 0, inserted: [message] })
}

test('a session goes on when the plugin writes before the first turn', async () => {
  const session = await newSession()
  await runPlugin(session)
  await assertSession(session)
})

test('a session goes on when the plugin writes during a step', async () => {
  const session = await newSession()
  await takeTurn(session, () => runPlugin(session))
  await assertSession(session)
})

test('a session goes on when the plugin writes between turns', async () => {
  const session = await newSession()
  await takeTurn(session)
  await runPlugin(session)
  await assertSession(session)
})

async function newSession() {
  const ctx = new Context()
  await ctx.plugin(SessionStore)
  // await ctx.plugin(myPlugin)
  return ctx.sessions.create('plugin-test', { meta: { cwd: process.cwd() } })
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
