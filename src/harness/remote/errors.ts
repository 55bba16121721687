// A provider's error as JSON, and back. Errors are told apart by `name`, so no class has to cross.

import { isObject } from '../../formats/kernel/json.ts'

interface ErrorData {
  name?: string
  message?: string
  sessionId?: unknown
  location?: unknown
  code?: unknown
  /** Of a `CheckSkipped`. */
  why?: unknown
  /** Of an `OwnTrouble`. */
  lack?: unknown
  cause?: ErrorData
  errors?: ErrorData[]
}

/** `depth` ends a chain of causes that loops. */
export function encodeError(thrown: unknown, depth = 8): ErrorData & { message: string } {
  const {
    name,
    message = String(thrown),
    sessionId,
    location,
    code,
    why,
    lack,
    cause,
    errors,
  } = Object(thrown) as ErrorData
  const data = { name, message, sessionId, location, code, why, lack }
  if (depth === 0) return data
  const encodeInner = (inner: unknown) => encodeError(inner, depth - 1)
  return {
    ...data,
    cause: cause === undefined ? undefined : encodeInner(cause),
    errors: Array.isArray(errors) ? errors.map(encodeInner) : undefined,
  }
}

/**
 * JSON-RPC lets an error's data be any value, so a member of another type than ours counts as absent.
 * An `AbortError` stands for the reason of the call's signal, which never leaves this process.
 */
export function decodeError(data: unknown, message: string, signal?: AbortSignal): unknown {
  const {
    name: given,
    message: _,
    cause,
    errors,
    ...fields
  } = isObject(data) ? data : ({ data } as Record<string, unknown>)
  const name = typeof given === 'string' ? given : 'Error'
  if (name === 'AbortError' && signal?.aborted) return signal.reason
  const decodeInner = (inner: unknown) => {
    const text = isObject(inner) ? inner.message : inner
    return decodeError(inner, typeof text === 'string' ? text : '', signal)
  }
  const options = cause === undefined || cause === null ? undefined : { cause: decodeInner(cause) }
  if (name === 'AggregateError')
    return new AggregateError(Array.isArray(errors) ? errors.map(decodeInner) : [], message, options)
  const error = name === 'TypeError' ? new TypeError(message, options) : new Error(message, options)
  return Object.assign(error, fields, { name })
}

/** The process failed, as opposed to the provider in it refusing a call. */
export class RemoteProcessError extends Error {
  override name = 'RemoteProcessError'

  /** By name, since an adapter may have made its connection with another copy of this package. */
  static override [Symbol.hasInstance](error: unknown): boolean {
    return (Object(error) as Error).name === 'RemoteProcessError'
  }
}
