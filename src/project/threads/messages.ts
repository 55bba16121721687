// What passes between a job thread and the thread that started it.

import { AddonError } from '../../base/addons.ts'
import { CannotRunError } from '../../base/job.ts'
import { NothingSelectedError } from '../../report/selection.ts'

export interface JobCall {
  /** A built file whose default export takes the options. */
  file: string
  options: object
  /** The options that are functions. Their calls are sent back, and give nothing. */
  callbacks: string[]
}

export type ToJobThread = JobCall | 'abort'

export type FromJobThread =
  | { kind: 'callback'; name: string; args: unknown[] }
  | { kind: 'aborting' }
  | { kind: 'returned'; value: unknown }
  | { kind: 'threw'; error: SentError }

interface SentError {
  /** Its class, as a place in `ERROR_CLASSES`. */
  classIndex: number
  members: object
}

/** Those that callers tell apart, each before the one that it extends. */
const ERROR_CLASSES = [NothingSelectedError, AddonError, CannotRunError, Error]

export function sendError(thrown: unknown): SentError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown))
  const { name, message, stack } = error
  const plain = Object.entries(error).filter(([, value]) => [value].flat().every((each) => Object(each) !== each))
  const members = { ...Object.fromEntries(plain), name, message, stack }
  return { classIndex: ERROR_CLASSES.findIndex((known) => error instanceof known), members }
}

export function receiveError({ classIndex, members }: SentError): Error {
  return Object.setPrototypeOf(Object.assign(new Error(), members), ERROR_CLASSES[classIndex]!.prototype)
}
