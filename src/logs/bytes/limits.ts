// The stated limits on input. They lie far above real use and keep time and memory bounded on any bytes.

import { LimitError } from './errors.ts'

export interface Limits {
  maxLineBytes: number
  /** Levels of arrays and objects in one row. */
  maxNesting: number
  /** What one Zstandard frame may decompress to. */
  maxFrameBytes: number
}

export const DEFAULT_LIMITS: Limits = { maxLineBytes: 128 * 2 ** 20, maxNesting: 1000, maxFrameBytes: 2 ** 30 }

const DESCRIPTIONS = {
  maxLineBytes: ['line-size-limit', 'the line is longer than', 'bytes'],
  maxNesting: ['nesting-limit', 'the row is nested deeper than', 'levels'],
  maxFrameBytes: ['frame-size-limit', 'a Zstandard frame may hold more than', 'bytes'],
} as const

export function resolveLimits(limits: Partial<Limits> = {}): Limits {
  return {
    maxLineBytes: limits.maxLineBytes ?? DEFAULT_LIMITS.maxLineBytes,
    maxNesting: limits.maxNesting ?? DEFAULT_LIMITS.maxNesting,
    maxFrameBytes: limits.maxFrameBytes ?? DEFAULT_LIMITS.maxFrameBytes,
  }
}

export function limitExceeded(limit: keyof Limits, limits: Limits, line?: number): LimitError {
  const [code, problem, unit] = DESCRIPTIONS[limit]
  return new LimitError(code, `${problem} the limit of ${limits[limit]} ${unit}`, { line })
}
