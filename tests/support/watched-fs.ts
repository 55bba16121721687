// Failures of single file-system calls, for the reference provider's `fs` option.

import nodeFs from 'node:fs/promises'
import { basename } from 'node:path'

export const errno = (code: string) => Object.assign(new Error(`${code}: injected`), { code })

export const fail = (code: string) => () => Promise.reject(errno(code))

/** A file system that records each call as "operation name", and runs traps before the calls that they match. */
export function watchedFs() {
  const calls: string[] = []
  const traps: { at: RegExp; spring: () => unknown; times: number }[] = []
  const watch = (target: any, pathOf: (args: any[]) => string): any =>
    new Proxy(target, {
      get(_target, operation: string) {
        if (typeof target[operation] !== 'function') return target[operation]
        return async (...args: any[]) => {
          const call = `${operation} ${basename(pathOf(args))}`
          calls.push(call)
          const trap = traps.find(({ at, times }) => times > 0 && at.test(call))
          if (trap) trap.times--
          // A failed close still gives up the descriptor.
          if (operation === 'close') return target.close().then(trap?.spring)
          const result = (await trap?.spring()) ?? (await target[operation](...args))
          return operation === 'open' ? watch(result, () => args[0]) : result
        }
      },
    })
  return {
    fs: watch(nodeFs, (args) => (typeof args[1] === 'string' && args[1].length > 2 ? args[1] : args[0])),
    calls,
    /** What `spring` resolves to, if anything, stands in for the call's result. */
    before: (at: RegExp, spring: () => unknown, times = 1) => void traps.push({ at, spring, times }),
  }
}
