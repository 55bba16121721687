// A provider's error as JSON, and back. Errors are told apart by `name`, so no class has to cross.

export interface ErrorData {
  name?: string
  message?: string
  sessionId?: unknown
  location?: unknown
  code?: unknown
  /** Of a `CheckSkipped`. */
  why?: unknown
  cause?: ErrorData
  errors?: ErrorData[]
}

/** `depth` ends a chain of causes that loops. */
export function encodeError(thrown: unknown, depth = 8): ErrorData & { message: string } {
  const { name, message = String(thrown), sessionId, location, code, why, cause, errors } = Object(thrown) as ErrorData
  const data = { name, message, sessionId, location, code, why }
  if (depth === 0) return data
  const encodeInner = (inner: unknown) => encodeError(inner, depth - 1)
  return {
    ...data,
    cause: cause === undefined ? undefined : encodeInner(cause),
    errors: Array.isArray(errors) ? errors.map(encodeInner) : undefined,
  }
}

/** An `AbortError` stands for the reason of the call's signal, which never leaves this process. */
export function decodeError(data: ErrorData, signal?: AbortSignal): unknown {
  const { name = 'Error', message, cause, errors = [], ...fields } = data
  if (name === 'AbortError' && signal?.aborted) return signal.reason
  const decodeInner = (inner: ErrorData) => decodeError(inner, signal)
  const options = cause && { cause: decodeInner(cause) }
  if (name === 'AggregateError') return new AggregateError(errors.map(decodeInner), message, options)
  const error = name === 'TypeError' ? new TypeError(message, options) : new Error(message, options)
  return Object.assign(error, fields, { name })
}
