// Changes a provider's behaviour from outside, by replacing members of its service and its handles.

import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'

/** Each function gets the real object and returns the members to replace. Its closure lives as long as that object. */
export interface Wrapping<Site> {
  service?(this: void, real: SessionPersistence, site: Site): Partial<SessionPersistence>
  handle?(this: void, real: SessionHandle, site: Site): Partial<SessionHandle>
}

/** `service` sees handles that `handle` has already wrapped. */
export function wrapService<Site>(real: SessionPersistence, wrapping: Wrapping<Site>, site: Site): SessionPersistence {
  const wrap = (handle: SessionHandle): SessionHandle => overlay(handle, wrapping.handle?.(handle, site))
  const withHandles = overlay(real, {
    create: async (header, options) => wrap(await real.create(header, options)),
    open: async (id, access, options) => wrap(await real.open(id, access, options)),
  })
  return overlay(withHandles, wrapping.service?.(withHandles, site))
}

/** `real` with some members replaced. The others still run on `real`, private fields and all. */
export function overlay<T extends object>(real: T, replacements: Partial<T> = {}): T {
  return new Proxy({} as T, {
    has: (_, key) => key in replacements || key in real,
    get(_, key) {
      if (key in replacements) return Reflect.get(replacements, key)
      const member: unknown = Reflect.get(real, key)
      return typeof member === 'function' ? member.bind(real) : member
    },
  })
}
