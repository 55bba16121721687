// A provider in any language, reached over the stdio protocol (docs/protocol.md).

import { CannotRunError } from '../src/base/job.ts'
import { amount, checkOptions, type OptionRules, required, text } from '../src/base/options.ts'
import type { Adapter, OutOfReach } from '../src/contract/adapter.ts'
import {
  call,
  mountRemote,
  perform,
  type PortMount,
  type RemoteInstance,
  remoteLiveSession,
} from '../src/harness/remote/client.ts'
import { Connection } from '../src/harness/remote/connection.ts'
import { declaredBy, PROTOCOL_VERSION, type RemoteStorage } from '../src/harness/remote/protocol.ts'

export interface StdioOptions {
  /** A line for the shell. It is run once for each process that the harness uses, and again after a crash. */
  command: string
  cwd?: string
  /** How long the port may take over one request. Defaults to 20 seconds. */
  timeoutMs?: number
}

type StdioAdapter = Adapter<RemoteStorage, RemoteInstance>

const OPTIONS: OptionRules<StdioOptions> = { command: required(text), cwd: text, timeoutMs: amount }

const outOfReach: OutOfReach[] = [
  {
    rules: ['HND-3', 'HND-8'],
    checks: ['handles/create-copies-header/**'],
    why: 'not-observable',
    reason: 'whether an object is copied, shared or frozen does not show in JSON',
  },
]

/** Starts the port and asks what it is. Rejects with a `CannotRunError` if it does not say. */
export async function stdioAdapter(options: StdioOptions): Promise<StdioAdapter> {
  checkOptions('stdioAdapter', OPTIONS, options)
  const { command, cwd, timeoutMs = 20_000 } = options
  const launch = { command, cwd, timeoutMs }
  const initialize = (connection: Connection) => call(connection, 'initialize', { protocol: PROTOCOL_VERSION })
  function start() {
    const connection = new Connection(launch)
    return { connection, description: initialize(connection) }
  }
  let port = start()
  /** A port that crashed or hung has failed one check; the next gets a new process. */
  async function connect(): Promise<Connection> {
    if (!port.connection.usable) port = start()
    const { connection } = port
    await port.description
    return connection
  }

  const description = await port.description.catch((error: Error) => {
    throw new CannotRunError(`The port did not initialize: ${error.message}`, { cause: error })
  })
  const { files, server, hooks = [] } = description
  const offered = Object.entries(hooksOver(connect)).filter(([hook]) => hooks.some((listed) => listed === hook))
  const mount = async ({ storage, server }: RemoteStorage) => mountRemote(await connect(), storage, server)
  const alone: PortMount['port'] = {
    command: launch,
    mountOn: (connection, given) =>
      initialize(connection).then(() => mountRemote(connection, (given as RemoteStorage).storage)),
  }
  return {
    ...declaredBy(description),
    files: files && { compressions: files.compressions, root: ({ root }) => root! },
    server: server
      ? { address: (storage) => storage.server!, via: (storage, proxy) => ({ ...storage, server: proxy }) }
      : undefined,
    outOfReach,
    async createStorage({ scratchDir, compression, shared = null }) {
      const connection = await connect()
      const created = await call(connection, 'createStorage', { scratchDir, compression, shared })
      if (files && !created.root) await connection.abandon('declared "files", but "createStorage" gave no "root"')
      if (server && !created.server) await connection.abandon('declared "server", but "createStorage" gave none')
      return created
    },
    mount: Object.assign(mount, { port: alone }),
    ...Object.fromEntries(offered),
  }
}

function hooksOver(connect: () => Promise<Connection>): Partial<StdioAdapter> {
  return {
    setup: async () => call(await connect(), 'setup', {}),
    teardown: async (shared = null) => perform(await connect(), 'teardown', { shared }),
    destroyStorage: async ({ storage }) => perform(await connect(), 'destroyStorage', { storage }),
    plant: async ({ storage }, log) => perform(await connect(), 'plant', { storage, log }),
    async failWrites({ storage }, { connection, instance }) {
      await perform(connection, 'failWrites', { storage, instance })
      return () => perform(connection, 'restoreWrites', { storage, instance })
    },
    live: remoteLiveSession,
  }
}
