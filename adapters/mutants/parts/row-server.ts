// A tiny store on loopback, and its client. The server speaks first, and each line that it gets is one transaction.

import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net'
import { createInterface } from 'node:readline'
import type { ProxyAddress } from '../../../src/contract/adapter.ts'

/** `count` and `revision` are kept apart from the rows, as a table of sessions would keep them. */
export interface Table {
  rows: unknown[]
  count: number
  revision: number
}

export type Statement =
  | ['ids']
  | ['read', id: string]
  /** Fails the transaction unless the table has that count. */
  | ['expect', id: string, count: number]
  | ['drop', id: string]
  | ['push', id: string, rows: unknown[]]
  | ['count', id: string, more: number]
  | ['touch', id: string]

export async function startRowServer(): Promise<{ server: Server; address: ProxyAddress }> {
  const tables = new Map<string, Table>()
  const server = createServer({ noDelay: true }, (socket) => {
    let unfinished = ''
    socket.unref().setEncoding('utf8').write('{}\n')
    socket.on('error', () => {})
    socket.on('data', (text: string) => {
      const lines = (unfinished + text).split('\n')
      unfinished = lines.pop()!
      for (const line of lines) socket.write(`${JSON.stringify(transact(tables, JSON.parse(line) as Statement[]))}\n`)
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return { server, address: { host: '127.0.0.1', port: (server.address() as AddressInfo).port } }
}

function transact(tables: Map<string, Table>, statements: Statement[]): { value?: unknown; error?: string } {
  for (const statement of statements) {
    if (statement[0] === 'ids') return { value: [...tables.keys()] }
    const [verb, id, argument] = statement
    if (verb === 'read') return { value: tables.get(id) }
    const table = tables.get(id) ?? { rows: [], count: 0, revision: 0 }
    const { rows, count, revision } = table
    if (verb === 'expect' && count !== argument) return { error: `"${id}" has ${count} rows, not ${argument}` }
    if (verb === 'drop') tables.delete(id)
    if (verb === 'push') tables.set(id, { ...table, rows: [...rows, ...argument] })
    if (verb === 'count') tables.set(id, { ...table, count: count + argument })
    if (verb === 'touch') tables.set(id, { ...table, revision: revision + 1 })
  }
  return {}
}

export class ConnectionLostError extends Error {}

/** One request at a time. It connects at the first, and again after its connection is lost. */
export class RowClient {
  private readonly address: ProxyAddress
  private connection: { socket: Socket; lines: AsyncIterator<string, undefined> } | undefined
  private last: Promise<unknown> = Promise.resolve()

  constructor(address: ProxyAddress) {
    this.address = address
  }

  send<Value>(...statements: Statement[]): Promise<Value> {
    const answer = this.last.then(() => this.exchange(statements))
    this.last = answer.catch(() => {})
    return answer as Promise<Value>
  }

  async close(): Promise<void> {
    await this.last
    this.connection?.socket.destroy()
  }

  private async exchange(statements: Statement[]): Promise<unknown> {
    if (!this.connection?.socket.readable) {
      const socket = connect({ ...this.address, noDelay: true }).on('error', () => {})
      const lines = createInterface(socket).on('error', () => {})
      this.connection = { socket: socket.on('close', () => lines.close()), lines: lines[Symbol.asyncIterator]() }
      await this.reply()
    }
    this.connection.socket.write(`${JSON.stringify(statements)}\n`)
    return this.reply()
  }

  private async reply(): Promise<unknown> {
    const { value: line } = await this.connection!.lines.next().catch(() => ({ value: undefined }))
    if (line === undefined) throw new ConnectionLostError('the connection was lost')
    const { value, error } = JSON.parse(line) as { value?: unknown; error?: string }
    if (error) throw new Error(error)
    return value
  }
}
