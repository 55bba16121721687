// Remembers which errors came out of the adapter's own hooks, so that none is taken for the provider's.

import { ADAPTER_MEMBERS } from '../../contract/adapter-members.ts'
import type { Adapter } from '../../contract/adapter.ts'

const hooks = new WeakMap<object, string>()

export function hookThatThrew(error: unknown): string | undefined {
  return hooks.get(error as object)
}

/** The same adapter. Only the hooks in which the provider takes no part are followed. */
export function withBlame(given: Adapter): Adapter {
  const members = Object.keys(ADAPTER_MEMBERS).map((name) => {
    const member: unknown = Reflect.get(given, name)
    return [name, typeof member === 'function' ? member.bind(given) : member]
  })
  const adapter = Object.fromEntries(members) as Adapter
  return {
    ...adapter,
    createStorage: (options) => blaming('createStorage', () => adapter.createStorage(options)),
    plant: adapter.plant && ((...args) => blaming('plant', () => adapter.plant!(...args))),
    failWrites:
      adapter.failWrites &&
      (async (...args) => {
        const restore = await blaming('failWrites', () => adapter.failWrites!(...args))
        return typeof restore === 'function' ? () => blaming('failWrites', restore) : restore
      }),
  }
}

async function blaming<Value>(hook: string, call: () => Value): Promise<Awaited<Value>> {
  try {
    return await call()
  } catch (error) {
    if (Object(error) === error) hooks.set(error as object, hook)
    throw error
  }
}
