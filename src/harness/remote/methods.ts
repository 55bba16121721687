// The methods of the protocol, carried out on an adapter in this process.

import type { Adapter, LiveSession, Mounted } from '../../contract/adapter.ts'
import { type CallOptions, eventsOf, type SessionHandle } from '../../contract/api.ts'
import {
  type PortAnswer,
  type Cancellable,
  declaredBy,
  HOOKS,
  type PortMethods,
  type Opened,
  type Params,
  PROTOCOL_VERSION,
  type Token,
} from './protocol.ts'

type Handlers = {
  [Method in keyof PortMethods]: (params: Params<Method>) => PortAnswer<Method> | Promise<PortAnswer<Method>>
}

/** Objects that the client names by token. Closed ones stay, since calls on them must reach the provider too. */
class Registry<Value> {
  private readonly values: Value[] = []

  add(value: Value): Token {
    return this.values.push(value) - 1
  }

  get(token: Token): Value {
    return this.values[Number(token)]!
  }
}

/** The client calls only the hooks that `initialize` lists. */
export function methodsOf(adapter: Adapter): Handlers & { abort(params: { id: number }): void } {
  const instances = new Registry<Mounted>()
  const handles = new Registry<SessionHandle>()
  const sessions = new Registry<LiveSession>()
  const restorers = new Map<Token, () => Promise<void> | void>()
  const controllers = new Map<number, AbortController>()

  const service = (instance: Token) => instances.get(instance).persistence

  function opened(handle: SessionHandle): Opened {
    const { id, header, access, inheritedEventCount } = handle
    return { handle: handles.add(handle), id, header, access, inheritedEventCount }
  }

  function optionsOf(signal: Cancellable['signal']): CallOptions {
    if (!signal) return {}
    if (signal.aborted) return { signal: AbortSignal.abort() }
    const controller = new AbortController()
    controllers.set(signal.id, controller)
    return { signal: controller.signal }
  }

  return {
    initialize() {
      const files = adapter.files && { compressions: adapter.files.compressions }
      const hooks = HOOKS.filter((hook) => adapter[hook] !== undefined)
      return { protocol: PROTOCOL_VERSION, ...declaredBy(adapter), files, server: adapter.server && true, hooks }
    },
    setup: () => adapter.setup!(),
    teardown: ({ shared }) => adapter.teardown!(shared),
    async createStorage(options) {
      const storage = await adapter.createStorage(options)
      return { storage: storage ?? null, root: adapter.files?.root(storage), server: adapter.server?.address(storage) }
    },
    destroyStorage: ({ storage }) => adapter.destroyStorage!(storage),
    async mount({ storage, server }) {
      const reached = server && 'host' in server ? adapter.server!.via(storage, server) : storage
      return { instance: instances.add(await adapter.mount(reached)) }
    },
    dispose: ({ instance }) => instances.get(instance).dispose(),
    abort: ({ id }) => controllers.get(id)?.abort(),

    create: async ({ instance, header, signal, ...seed }) =>
      opened(await service(instance).create(header, { ...seed, ...optionsOf(signal) })),
    open: async ({ instance, id, access, signal }) =>
      opened(await service(instance).open(id, access, optionsOf(signal))),
    stat: async ({ instance, id, signal }) => (await service(instance).stat(id, optionsOf(signal))) ?? null,
    list: ({ instance, signal }) => service(instance).list(optionsOf(signal)),
    flush: ({ instance }) => service(instance).flush(),

    'handle/read': async ({ handle, offset, length, signal }) =>
      eventsOf(await handles.get(handle).read(offset, length, optionsOf(signal))),
    'handle/append': ({ handle, events, signal }) => handles.get(handle).append(events, optionsOf(signal)),
    'handle/flush': ({ handle, signal }) => handles.get(handle).flush(optionsOf(signal)),
    'handle/close': ({ handle }) => handles.get(handle).close(),

    plant: ({ storage, log }) => adapter.plant!(storage, log),
    async failWrites({ storage, instance }) {
      restorers.set(instance, await adapter.failWrites!(storage, instances.get(instance)))
    },
    restoreWrites: ({ instance }) => restorers.get(instance)!(),
    'live/start': async ({ instance, id }) => ({
      session: sessions.add(await adapter.live!(instances.get(instance), id)),
    }),
    'live/announce': ({ session, event }) => sessions.get(session).announce(event),
    'live/flush': ({ session }) => sessions.get(session).flush(),
    'live/dispose': ({ session }) => sessions.get(session).dispose(),
  }
}
