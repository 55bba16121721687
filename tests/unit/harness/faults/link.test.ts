// The proxy, between a client and a server that answers each line with its number.

import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Link } from '../../../../src/harness/faults/link.ts'
import { scratch } from '../../../support/scratch.ts'

async function proxied(listenOn: any = { host: '127.0.0.1', port: 0 }) {
  const seen = { text: '', open: 0 }
  const server = createServer((socket) => {
    seen.open++
    socket.on('close', () => seen.open--).on('error', () => {})
    socket.on('data', (chunk) => {
      seen.text += chunk.toString()
      if (seen.text.endsWith('\n')) socket.write(String(seen.text.split('\n').length - 1))
    })
    socket.write('hello')
  })
  await once(server.listen(listenOn), 'listening')
  const link = await Link.open(
    { ...listenOn, ...(listenOn.host && { port: (server.address() as any).port }) },
    () => 'ask',
  )
  onTestFinished(() => void (link.close(), server.close()))

  async function client() {
    const socket = connect(link.address)
    onTestFinished(() => void socket.destroy())
    const reply = async () => String((await once(socket, 'data'))[0])
    expect(await reply()).toBe('hello')
    return { socket, ask: (line: string) => (socket.write(`${line}\n`), reply()) }
  }
  return { link, seen, client }
}

const RESET = { code: 'ECONNRESET' }

test('each request is a step, on whichever connection, and a greeting is none', async () => {
  const { link, client } = await proxied()
  const first = await client()

  const { outcome, steps } = await link.watch(async () => [
    await first.ask('a'),
    await (await client()).ask('b'),
    await first.ask('c'),
  ])

  expect(await outcome).toEqual(['1', '2', '3'])
  expect(steps.map(({ path }) => path)).toEqual([1, 2, 1].map((number) => `on connection ${number}, ask`))
})

test.skipIf(process.platform === 'win32')('a server may be on a Unix socket', async () => {
  const { client } = await proxied({ path: join(scratch({}), 's') })
  expect(await (await client()).ask('a')).toBe('1')
})

test.each([
  ['before', 'one\n'],
  ['midway', 'one\ntw'],
  ['after', 'one\ntwo\n'],
] as const)('a cut %s leaves the server with %j, and the client with an error', async (when, text) => {
  const { link, seen, client } = await proxied()
  const { ask } = await client()

  const trap = { at: 1, fault: 'cut', when, spring: (connection) => connection.cut() }
  const { outcome, steps } = await link.watch(() => ask('one').then(() => ask('two')), trap)

  await expect(outcome).rejects.toMatchObject(RESET)
  expect([seen.text, steps.map(({ fault }) => fault)]).toEqual([text, [undefined, 'cut']])
  expect(link.openConnections).toBe(0)
})

test('a held request waits while others pass, and then goes on', async () => {
  const { link, seen, client } = await proxied()
  const [held, other] = [await client(), await client()]

  const { outcome } = await link.watch(() => held.ask('held'), {
    at: 0,
    fault: 'held',
    spring: () => other.ask('other'),
  })

  expect([await outcome, seen.text]).toEqual(['2', 'other\nheld\n'])
})

test('a late request reaches the server after its retry, and before the watch ends', async () => {
  const { link, seen, client } = await proxied()
  const { ask } = await client()

  const retry = async () => (await client()).ask('retry')
  await link.watch(() => ask('first').catch(retry), {
    at: 0,
    fault: 'late',
    spring: (connection, settled) => connection.deliverLate(settled),
  })

  expect(seen.text).toBe('retry\nfirst\n')
})

test('an outage loses every request, and spares the connections that make none', async () => {
  const { link, seen, client } = await proxied()
  const [busy, idle] = [await client(), await client()]

  await link.outage(async () => {
    await expect(busy.ask('a')).rejects.toMatchObject(RESET)
    await expect((await client()).ask('b')).rejects.toMatchObject(RESET)
  })

  expect([await idle.ask('c'), seen.text]).toEqual(['1', 'c\n'])
})

test('closing frees the server of a leaked connection, without an error for its client', async () => {
  const { link, seen, client } = await proxied()
  const { socket } = await client()
  expect(link.openConnections).toBe(1)

  await link.close()

  await vi.waitFor(() => expect(seen.open).toBe(0))
  expect(socket.readyState).toBe('open')
})
