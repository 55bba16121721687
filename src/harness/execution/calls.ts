// Follows the calls that a check makes to a provider, so that a failure, a hang or a crash can name its call.

import { inspect } from 'node:util'
import { shorten } from '../../base/shorten.ts'
import type { SessionHandle, SessionPersistence } from '../../contract/api.ts'
import { plural } from '../../report/reporters/text.ts'
import { trace } from '../debugging.ts'
import { RemoteProcessError } from '../remote/errors.ts'
import { skipIn } from '../skip.ts'

const RECALLED_CALLS = 4
const TRACED_LENGTH = 400

export class CallTracker {
  /** The first rejection that is about the run, not the provider's answer. No check may mistake it for a refusal. */
  interruption: Error | undefined
  private readonly unsettled = new Set<{ call: string }>()
  private readonly origins = new WeakMap<object, string>()
  private readonly onSettled: () => void
  private readonly onRejected: (error: unknown) => void
  private readonly isTraced: boolean
  private lastCalls: string[] = []
  private traced = 0

  constructor(onSettled: () => void, onRejected: (error: unknown) => void, isTraced = false) {
    this.isTraced = isTraced
    this.onRejected = onRejected
    this.onSettled = onSettled
  }

  /** The calls that settled last, since the latest mount. */
  get recent(): string | undefined {
    return this.lastCalls.join('; ') || undefined
  }

  get pending(): string[] {
    return [...this.unsettled].map(({ call }) => call)
  }

  /** The call that rejected with this error. */
  originOf(error: unknown): string | undefined {
    return this.origins.get(error as object)
  }

  /** For the runner's own calls, which are named while pending and otherwise leave no trace. */
  async quietly<T>(call: string, act: () => T): Promise<Awaited<T>> {
    const entry = { call }
    this.unsettled.add(entry)
    try {
      return await (this.isTraced ? this.tracing(call, act) : act())
    } finally {
      this.unsettled.delete(entry)
      this.onSettled()
    }
  }

  /** Calls overlap, so each has a number by which its end is known. */
  private async tracing<T>(call: string, act: () => T): Promise<Awaited<T>> {
    const number = `#${++this.traced}`
    trace(`${number} ${call}`)
    try {
      const value = await act()
      trace(`${number} gave ${outline(value)}`)
      return value
    } catch (error) {
      trace(`${number} threw ${error instanceof Error ? String(error) : outline(error)}`)
      throw error
    }
  }

  async track<T>(call: string, act: () => T, deathExpected = () => false): Promise<Awaited<T>> {
    try {
      return await this.quietly(call, act)
    } catch (error) {
      if (Object(error) === error) this.origins.set(error as object, call)
      this.onRejected(error)
      const interrupts = skipIn(error) || (error instanceof RemoteProcessError && !deathExpected())
      if (interrupts) this.interruption ??= error as Error
      throw error
    } finally {
      const earlier = call.startsWith('mount') ? [] : this.lastCalls
      this.lastCalls = [...earlier, call].slice(-RECALLED_CALLS)
    }
  }
}

export type Track = <T>(call: string, act: () => T) => Promise<Awaited<T>>

/** Passes every argument and result through untouched. `unclosed` holds the handles that the check has not closed. */
export function trackedService(
  service: SessionPersistence,
  track: Track,
  unclosed: Set<SessionHandle>,
): SessionPersistence {
  const opened = (id: unknown, handle: SessionHandle) => {
    unclosed.add(handle)
    return trackedHandle(handle, show(id), track, () => unclosed.delete(handle))
  }
  return {
    async create(...args) {
      const id = args[0]?.id
      return opened(id, await track(`create({ id: ${show(id)} })`, () => service.create(...args)))
    },
    async open(...args) {
      const [id, access] = args
      return opened(id, await track(`open(${show(id)}, ${show(access)})`, () => service.open(...args)))
    },
    stat: (...args) => track(`stat(${show(args[0])})`, () => service.stat(...args)),
    list: (...args) => track('list()', () => service.list(...args)),
    flush: () => track('flush()', () => service.flush()),
  }
}

function trackedHandle(handle: SessionHandle, id: string, track: Track, onClose: () => void): SessionHandle {
  const on = <T>(call: string, act: () => T) => track(`${call} on ${id}`, act)
  return {
    get id() {
      return handle.id
    },
    get header() {
      return handle.header
    },
    get access() {
      return handle.access
    },
    get inheritedEventCount() {
      return handle.inheritedEventCount
    },
    read: (...args) => on(`read(${args.slice(0, 2).map(show).join(', ')})`, () => handle.read(...args)),
    append: (...args) => on(`append(${plural(args[0]?.length ?? 0, 'event')})`, () => handle.append(...args)),
    flush: (...args) => on('flush()', () => handle.flush(...args)),
    close: () => on('close()', () => handle.close()).finally(onClose),
    [Symbol.asyncDispose]: () => on('[Symbol.asyncDispose]()', () => handle[Symbol.asyncDispose]()),
  }
}

/** One line. What is inside a handle or an instance is the provider's own, and a debugger shows it better. */
function outline(value: unknown): string {
  const { persistence, access, read } = Object(value) as Partial<SessionHandle & { persistence: unknown }>
  if (persistence) return 'an instance'
  if (typeof read === 'function') return `a ${access} handle`
  return shorten(inspect(value, { depth: 3, breakLength: Infinity, compact: true }), TRACED_LENGTH)
}

function show(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(shorten(value, 60)) : inspect(value)
}
