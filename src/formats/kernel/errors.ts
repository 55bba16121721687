// DSH's two error classes, and the way between a thrown error and a refusal.

import { safeErrorText } from '../../base/privacy/error-text.ts'
import { shownName } from '../../base/privacy/names.ts'
import { kernelFault } from './codes.ts'
import { isObject, membersOf } from './json.ts'
import type { Fault, Origin, Refusal } from './refusal.ts'

const UNSUPPORTED = 'SessionFormatUnsupportedMigrationError'

/** The log is malformed or corrupt. */
export class SessionFormatError extends Error {
  override name = 'SessionFormatError'
  readonly refusal: Refusal

  constructor(refusal: Refusal, options?: ErrorOptions) {
    super(describeRefusal(refusal), options)
    this.refusal = refusal
  }
}

/** The log may be intact, but this catalog cannot interpret it. */
export class SessionFormatUnsupportedMigrationError extends SessionFormatError {
  override name = UNSUPPORTED
}

/** The part of a catalog that refuses. DSH calls whatever an edge throws unsupported. */
export interface Layer {
  stage: string
  alwaysUnsupported?: boolean
}

export const CATALOG: Layer = { stage: 'catalog' }

/** `log` is what a part from elsewhere has been given, and so may quote in its error. */
export function toRefusal(fault: Fault, layer: Layer, origin: Origin = {}, log?: Iterable<unknown>): Refusal {
  const { code, hint, intact, keyPath } = fault
  const message = fault.mayQuoteLog ? safeErrorText(fault.message, log) : fault.message
  const { line, seq, eventType } = origin
  const verdict = fault.unsupported || layer.alwaysUnsupported ? 'unsupported' : 'malformed'
  const details = Object.entries({ hint, intact, keyPath, line, seq, eventType }).filter(
    ([, value]) => value !== undefined,
  )
  return { verdict, stage: layer.stage, code, message, ...Object.fromEntries(details) }
}

export function toError(refusal: Refusal, options?: ErrorOptions): SessionFormatError {
  return refusal.verdict === 'unsupported'
    ? new SessionFormatUnsupportedMigrationError(refusal, options)
    : new SessionFormatError(refusal, options)
}

/** Refuses where nothing can go on: a header, a catalog's construction, an encoder. */
export function raise(fault: Fault, layer: Layer = CATALOG, origin?: Origin): never {
  throw toError(toRefusal(fault, layer, origin))
}

/**
 * What an error says about the log. Nothing for one that is no verdict: an errno, an abort or one of our limits.
 * Tested by shape, since the package may be loaded twice.
 */
export function refusalOf(error: unknown): Refusal | undefined {
  return isObject(error) && isObject(error.refusal) ? (error.refusal as unknown as Refusal) : undefined
}

/** Classes are told by name, since each copy of DSH's kernel has its own. */
export function isUnsupported(error: unknown): boolean {
  return membersOf(error).name === UNSUPPORTED
}

/** What a part meant by throwing `error`. */
export function faultOf(error: unknown): Fault {
  const { message } = membersOf(error)
  const fault: Fault = refusalOf(error) ?? {
    ...kernelFault('foreign-refusal', String(message ?? error)),
    mayQuoteLog: true,
  }
  return isUnsupported(error) ? { ...fault, unsupported: true } : fault
}

/** Runs a call into a part that has been `given` these values, and rethrows what it throws as that layer's refusal. */
export function attributed<Result>(layer: Layer, origin: Origin, given: unknown, call: () => Result): Result {
  try {
    return call()
  } catch (cause) {
    throw toError(toRefusal(faultOf(cause), layer, origin, [given]), { cause })
  }
}

function describeRefusal({ message, line, seq, eventType }: Refusal): string {
  const place = [
    line !== undefined && `line ${line}`,
    seq !== undefined && `seq ${seq}`,
    eventType && shownName(eventType),
  ].filter(Boolean)
  return place.length > 0 ? `${message} (${place.join(', ')})` : message
}
