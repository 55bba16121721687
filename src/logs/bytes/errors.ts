// Why the bytes of a log do not yield rows. No message quotes the log.

import type { CodeFacts } from '../../formats/kernel/codes.ts'
import type { Fault, Refusal } from '../../formats/kernel/refusal.ts'
import { type BytesCode, bytesFault } from './codes.ts'

interface LogErrorDetails extends Pick<CodeFacts, 'hint' | 'intact'> {
  /** Counted from 1, with the header as line 1. */
  line?: number
  column?: number
}

/** `code` is a stable finding code. */
export abstract class LogError extends Error {
  readonly code: string
  readonly details: LogErrorDetails

  /** A layer above raises a code of its own by giving the fault. */
  constructor(fault: BytesCode | Pick<Fault, 'code' | 'hint' | 'intact'>, message: string, details?: LogErrorDetails) {
    super(message)
    const { code, hint, intact } = typeof fault === 'string' ? bytesFault(fault, message) : fault
    this.code = code
    this.details = { hint, ...(intact && { intact }), ...details }
  }
}

/** DSH cannot read these bytes either. */
export class DamagedLogError extends LogError {
  override name = 'DamagedLogError'

  /** What `refusalOf` reads, as it does on a catalog's errors. */
  get refusal(): Refusal {
    const { column: _column, ...details } = this.details
    return { verdict: 'malformed', stage: 'storage', code: this.code, message: this.message, ...details }
  }
}

/** The input is past one of our own limits, which says nothing about what DSH makes of it. */
export class LimitError extends LogError {
  override name = 'LimitError'
}

/** The errno name of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code
  return typeof code === 'string' && /^[A-Z\d]+$/.test(code) ? code : undefined
}

/** An error that `errnoOf` reads, worded as Node words its own. */
export function systemError(code: string, message: string, options?: ErrorOptions): NodeJS.ErrnoException {
  return Object.assign(new Error(`${code}: ${message}`, options), { code })
}

/** Nothing when the path does not exist. No other failure means that. */
export async function ifPresent<Value>(call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined
    throw error
  }
}
