// Presents a provider in another process as a SessionPersistence. Every call is forwarded; none is answered here.

import { z } from 'zod'
import type { LiveSession, Mounted, ServerAddress } from '../../contract/adapter.ts'
import type { CallOptions, SessionHandle, SessionPersistence } from '../../contract/api.ts'
import { isLosslessJson } from '../../formats/kernel/json.ts'
import { skip } from '../../report/skip.ts'
import { answers } from './answers.ts'
import type { Connection, RemoteOptions } from './connection.ts'
import type { PortAnswer, Cancellable, PortMethods, Opened, Params, Token } from './protocol.ts'

export interface RemoteInstance extends Mounted {
  connection: Connection
  instance: Token
}

/** What the `mount` of a port's adapter carries. An adapter that wraps it loses this, and is run whole instead. */
export interface PortMount {
  port: {
    command: RemoteOptions
    /** Mounts in a process that was just started with that command. */
    mountOn(this: void, connection: Connection, storage: unknown): Promise<RemoteInstance>
  }
}

/** Sends one request of the protocol, and holds the answer to the shape that its method promises. */
export async function call<Method extends keyof PortMethods>(
  connection: Connection,
  method: Method,
  params: Params<Method>,
  { signal }: CallOptions = {},
): Promise<PortAnswer<Method>> {
  if (!Object.values(params).every((value) => value === undefined || isLosslessJson(value))) {
    skip('not-observable', 'the check passes a value that JSON cannot carry to another process')
  }
  const answer = await connection.request(method, { ...params, ...forward(connection, signal) }, signal)
  const misfit = answers[method]?.safeParse(answer).error
  if (misfit) await connection.abandon(`answered "${method}" with the wrong shape:\n${z.prettifyError(misfit)}\n`)
  return answer as PortAnswer<Method>
}

let lastSignalId = 0

/** The listener stays after the answer, so that a provider which clings to a finished call's signal is found out. */
function forward(connection: Connection, signal: AbortSignal | undefined): Cancellable {
  if (!signal) return {}
  const id = ++lastSignalId
  signal.addEventListener('abort', () => connection.notify('abort', { id }), { once: true })
  return { signal: { id, aborted: signal.aborted } }
}

/** Mounts a new instance in the remote process. */
export async function mountRemote(
  connection: Connection,
  storage: unknown,
  server?: ServerAddress,
): Promise<RemoteInstance> {
  const { instance } = await call(connection, 'mount', { storage, server })
  const persistence: SessionPersistence = {
    async create(header, options) {
      const { inheritedEventCount, parentSource } = options ?? {}
      const params = { instance, header, inheritedEventCount, parentSource }
      return remoteHandle(connection, await call(connection, 'create', params, options))
    },
    async open(id, access, options) {
      return remoteHandle(connection, await call(connection, 'open', { instance, id, access }, options))
    },
    stat: async (id, options) => (await call(connection, 'stat', { instance, id }, options)) ?? undefined,
    list: (options) => call(connection, 'list', { instance }, options),
    flush: () => perform(connection, 'flush', { instance }),
  }
  const dispose = async () => {
    if (connection.usable) await perform(connection, 'dispose', { instance })
  }
  return { persistence, dispose, connection, instance }
}

export async function remoteLiveSession({ connection, instance }: RemoteInstance, id: string): Promise<LiveSession> {
  const { session } = await call(connection, 'live/start', { instance, id })
  return {
    announce: (event) => perform(connection, 'live/announce', { session, event }),
    flush: () => perform(connection, 'live/flush', { session }),
    dispose: () => perform(connection, 'live/dispose', { session }),
  }
}

/** A call with no result: JSON says `null` where the interface says nothing. */
export async function perform<Method extends keyof PortMethods>(
  ...args: Parameters<typeof call<Method>>
): Promise<void> {
  await call(...args)
}

function remoteHandle(connection: Connection, opened: Opened): SessionHandle {
  const { handle, id, header, access, inheritedEventCount } = opened
  return {
    id,
    header,
    access,
    inheritedEventCount,
    async read(offset, length, options) {
      const events = await call(connection, 'handle/read', { handle, offset, length }, options)
      return { eventState: 'detached', events }
    },
    append: (events, options) => perform(connection, 'handle/append', { handle, events }, options),
    flush: (options) => perform(connection, 'handle/flush', { handle }, options),
    close: () => perform(connection, 'handle/close', { handle }),
    [Symbol.asyncDispose]: async () => skip('not-observable', 'the protocol has only one way to close a handle'),
  }
}
