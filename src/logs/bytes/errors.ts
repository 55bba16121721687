// Why the bytes of a log do not yield rows. No message quotes the log.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { STORAGE_CODES } from './codes.ts'

interface LogErrorDetails {
  /** Defaults to that of the code. */
  hint?: string
  /** Counted from 1, with the header as line 1. */
  line?: number
  column?: number
}

/** `code` is a stable finding code. */
export abstract class LogError extends Error {
  readonly code: string
  readonly details: LogErrorDetails

  constructor(code: string, message: string, details: LogErrorDetails = {}) {
    super(message)
    this.code = code
    this.details = { hint: (STORAGE_CODES as CodeTable)[code]?.hint, ...details }
  }
}

/** DSH cannot read these bytes either. */
export class DamagedLogError extends LogError {
  override name = 'DamagedLogError'

  /** What `refusalOf` reads, as it does on a catalog's errors. */
  get refusal(): Refusal {
    const { line, hint } = this.details
    return { verdict: 'malformed', stage: 'storage', code: this.code, message: this.message, line, hint }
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
