// Parts that change what goes into a provider's calls and what comes out.

import {
  type Access,
  type CallOptions,
  eventsOf,
  type SessionHandle,
  type SessionPersistence,
  type SessionSnapshot,
} from '../../../src/contract/api.ts'
import type { Artifact, SessionEvent, SessionHeader } from '../../../src/formats/kernel/model.ts'
import type { Alteration, Site } from '../reference.ts'
import { overlay } from '../wrap.ts'

export interface OpenCall {
  id: string
  access: Access
  options: CallOptions | undefined
  /** Makes the real call, as it was asked for. */
  open: () => Promise<SessionHandle>
  real: SessionPersistence
  site: Site
}

export function aroundOpen(around: (opening: OpenCall) => Promise<SessionHandle>): Alteration {
  return {
    service: (real, site) => ({
      open: (id, access, options) =>
        around({ id, access, options, real, site, open: () => real.open(id, access, options) }),
    }),
  }
}

export function beforeOpen(act: (opening: OpenCall) => unknown): Alteration {
  return aroundOpen(async (opening) => {
    await act(opening)
    return opening.open()
  })
}

export function afterWriteOpen(act: (opening: OpenCall) => unknown): Alteration {
  return aroundOpen(async (opening) => {
    const handle = await opening.open()
    if (opening.access === 'write') await act(opening)
    return handle
  })
}

export function afterWriterCloses(act: (id: string, site: Site) => unknown): Alteration {
  return {
    handle: (real, site) => ({
      async close() {
        await real.close()
        if (real.access === 'write') await act(real.id, site)
      },
    }),
  }
}

export function appending(alter: (events: readonly SessionEvent[]) => readonly SessionEvent[]): Alteration {
  return { handle: (real) => ({ append: async (events, options) => real.append(alter(events), options) }) }
}

export function reading(alter: (events: SessionEvent[]) => SessionEvent[]): Alteration {
  return {
    handle: (real) => ({
      read: async (...args) => ({
        eventState: 'detached',
        events: alter(structuredClone(eventsOf(await real.read(...args)))),
      }),
    }),
  }
}

/** `alter` sees every value of every event on its way in, innermost first. `undefined` drops it. */
export function storingValues(alter: (value: unknown, key: string) => unknown): Alteration {
  return appending((events) => JSON.parse(JSON.stringify(events), (key, value) => alter(value, key)) as SessionEvent[])
}

export function storingText(alter: (text: string) => string): Alteration {
  return storingValues((value) => (typeof value === 'string' ? alter(value) : value))
}

export function snapshotting(alter: (snapshot: SessionSnapshot, site: Site) => SessionSnapshot): Alteration {
  return {
    service: (real, site) => ({
      stat: (...args) => real.stat(...args).then((snapshot) => snapshot && alter(snapshot, site)),
      list: async (options) => (await real.list(options)).map((snapshot) => alter(snapshot, site)),
    }),
  }
}

/** Alters the header of every handle and snapshot. */
export function reportingHeaders(alter: (header: SessionHeader, site: Site) => SessionHeader): Alteration {
  return {
    ...snapshotting((snapshot, site) => ({ ...snapshot, header: alter(snapshot.header, site) })),
    handle: (real, site) => ({ header: alter(real.header, site) }),
  }
}

/** Stores and finds each session under a key made from its id. */
export function keyedBy(key: (id: string) => string): Alteration {
  return {
    service: (real) => ({
      create: (header, options) => real.create({ ...header, id: key(header.id) }, options),
      open: (id, ...rest) => real.open(key(id), ...rest),
      stat: (id, options) => real.stat(key(id), options),
    }),
  }
}

/** Replaces each rejection of the service and its handles. */
export function throwing(replace: (error: Error, site: Site) => unknown): Alteration {
  const replacing = <T extends object>(real: T, site: Site, ...methods: (keyof T)[]): Partial<T> => {
    const replaced = methods.map((method) => [
      method,
      (...args: unknown[]) =>
        (real[method] as (...args: unknown[]) => Promise<unknown>)(...args).catch((error: Error) => {
          throw replace(error, site)
        }),
    ])
    return Object.fromEntries(replaced) as Partial<T>
  }
  return {
    service: (real, site) => replacing(real, site, 'create', 'open', 'stat', 'list'),
    handle: (real, site) => replacing(real, site, 'read', 'append', 'flush'),
  }
}

export function renamingErrors(from: string, to: string): Alteration {
  return throwing((error) => (error.name === from ? named(to, error.message) : error))
}

export function named(name: string, message: string): Error {
  return Object.assign(new Error(message), { name })
}

/** Runs `instead` when the call rejects with an error of this name. */
export function unless<T>(name: string, call: Promise<T>, instead: (error: Error) => T | Promise<T>): Promise<T> {
  return call.catch((error: Error) => (error.name === name ? instead(error) : Promise.reject(error)))
}

/** A handle that serves this log from memory and stores nothing. */
export function memoryHandle({ header, inheritedEventCount, events }: Artifact, access: Access): SessionHandle {
  const nothing = async (): Promise<void> => {}
  return {
    id: header.id,
    header,
    inheritedEventCount,
    access,
    read: async () => ({ eventState: 'detached', events: structuredClone(events) }),
    append: nothing,
    flush: nothing,
    close: nothing,
    [Symbol.asyncDispose]: nothing,
  }
}

/** Readers keep the events that they found at open. */
export const frozenReaders: Alteration = aroundOpen(async ({ access, open }) => {
  const handle = await open()
  const view = await handle.read()
  return access === 'read' ? overlay(handle, { read: async () => view }) : handle
})

/** As early releases did. */
export const readsBareArray: Alteration = {
  handle: (real) => ({ read: (...args) => real.read(...args).then(eventsOf) }),
}

export const dropsErrorMembers: Alteration = throwing(({ name, message }) => named(name, message))
