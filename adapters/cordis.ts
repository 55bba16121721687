// Turns a Cordis plugin into an adapter. Nothing here imports Cordis: the user hands over their own copy.

import { join } from 'node:path'
import { type Members, refuseUnknown, spreadable } from '../src/base/members.ts'
import { ADAPTER_MEMBERS } from '../src/contract/adapter-members.ts'
import type { Adapter, Compression, LiveSession, Mounted } from '../src/contract/adapter.ts'
import type { SessionPersistence } from '../src/contract/api.ts'
import { skip } from '../src/report/skip.ts'

interface Fiber {
  /** The services that the plugin waits for, by name. */
  inject: Record<string, unknown>
  dispose(): Promise<void>
}

/** As much of a Cordis context as we use. */
interface CordisContext {
  fiber: Fiber
  plugin(plugin: unknown, config?: unknown): PromiseLike<Fiber>
  get(service: string): unknown
}

/** As much of DSH's session store as we use. */
interface SessionStore {
  create(id: string): { append(type: string, data: unknown, surface?: object): void }
  flush(session: unknown): Promise<void>
}

export interface CordisInstance extends Mounted {
  context: CordisContext
}

/** What an adapter that gives no `createStorage` gets: a directory that does not exist yet. */
export interface DirectoryStorage {
  root: string
  compression?: Compression
}

type AdapterMembers<Storage, Shared> = Adapter<Storage, CordisInstance, Shared>

export interface CordisOptions<Storage, Shared> extends Omit<
  AdapterMembers<Storage, Shared>,
  'mount' | 'createStorage'
> {
  /** The class from the copy of Cordis that the plugin itself imports. */
  Context: new () => object
  /** The plugin, or the module that exports it. */
  plugin: unknown
  /** The plugin's config for a storage. Defaults to the storage itself. */
  config?: (storage: Storage) => unknown
  /** Plugins to mount first, each alone or as `[plugin, config]`. DSH's session store among them unlocks `live`. */
  services?: readonly unknown[] | ((storage: Storage) => readonly unknown[])
  createStorage?: AdapterMembers<Storage, Shared>['createStorage']
}

const { mount: _, ...SHARED_MEMBERS } = ADAPTER_MEMBERS
const OPTIONS: Members<CordisOptions<unknown, unknown>> = {
  ...SHARED_MEMBERS,
  Context: true,
  plugin: true,
  config: true,
  services: true,
}

/** Each instance gets a context of its own, and is disposed of with it. */
export function cordisAdapter<Storage = DirectoryStorage, Shared = undefined>(
  options: CordisOptions<Storage, Shared>,
): Adapter<Storage, CordisInstance, Shared> {
  refuseUnknown(options, OPTIONS, 'The argument of cordisAdapter')
  const {
    Context,
    plugin,
    config = (storage: Storage): unknown => storage,
    services = [],
    ...members
  } = spreadable(options, OPTIONS)
  return {
    createStorage: ({ scratchDir, compression }) => ({ root: join(scratchDir, 'sessions'), compression }) as Storage,
    async mount(storage) {
      const context = new Context() as CordisContext
      const dispose = () => context.fiber.dispose()
      try {
        for (const service of typeof services === 'function' ? services(storage) : services) {
          const [needed, itsConfig] = [service].flat()
          await plug(context, needed, itsConfig)
        }
        const fiber = await plug(context, plugin, config(storage))
        const { service } = await consume<SessionPersistence>(context, 'sessionPersistence')
        return { persistence: service ?? failToProvide(context, fiber), context, dispose }
      } catch (error) {
        await dispose()
        throw error
      }
    },
    live: startLiveSession,
    ...members,
  }
}

function plug(context: CordisContext, plugin: unknown, config: unknown): PromiseLike<Fiber> {
  return context.plugin((plugin as { default?: unknown }).default ?? plugin, config)
}

/**
 * Reaches a service as DSH's own plugins do, by injection. What arrives is Cordis's proxy and not the object itself,
 * so a method that uses `#private` members fails here just as it would inside DSH.
 */
async function consume<Service>(context: CordisContext, name: string): Promise<{ service?: Service; consumer: Fiber }> {
  let service: Service | undefined
  const apply = (scope: Record<string, Service>) => {
    service = scope[name]
  }
  const consumer = await context.plugin({ name: 'conformance', inject: [name], apply })
  return { service, consumer }
}

function failToProvide(context: CordisContext, fiber: Fiber): never {
  const missing = Object.keys(fiber.inject).filter((name) => context.get(name) === undefined)
  throw new Error(
    missing.length > 0
      ? `the plugin still waits for ${missing.join(', ')}. List the plugins that provide them under \`services\`.`
      : 'the plugin has loaded, but provides no service "sessionPersistence", the name by which DSH finds it (MNT-1).',
  )
}

/** The session belongs to the plugin that made it, so disposing of that plugin is what ends it. */
async function startLiveSession({ context }: CordisInstance, id: string): Promise<LiveSession> {
  const { service: store, consumer } = await consume<SessionStore>(context, 'sessions')
  if (!store) skip('needs-hook', 'list the session store (@deepseek-ai/dsh-session) under `services`', ['live'])
  const session = store.create(id)
  return {
    announce: ({ type, data, surfaceOp, sourceEventSeqs }) =>
      surfaceOp === undefined ? session.append(type, data) : session.append(type, data, { surfaceOp, sourceEventSeqs }),
    flush: () => store.flush(session),
    dispose: () => consumer.dispose(),
  }
}
