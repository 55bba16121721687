// The one reader of logs: bytes in, numbered lines out. Raw and Zstandard logs differ only below it.

import type { Compression } from '../../contract/adapter.ts'
import { DamagedLogError } from './errors.ts'
import type { HiddenRows } from './hidden-rows.ts'
import { type Limits, resolveLimits } from './limits.ts'
import { LF, type LineListener, LineSplitter } from './lines.ts'
import { zstdPlaintext } from './plaintext.ts'
import { type ByteSource, inPieces } from './source.ts'

const LONG_PIECE_BYTES = 4 * 2 ** 20

export interface ReadOptions {
  compression: Compression
  limits?: Partial<Limits>
  signal?: AbortSignal
  /** Receives the damage that leaves later lines readable, and the read goes on. Without it, that is thrown too. */
  onDamage?: (damage: DamagedLogError) => void
}

export interface LogEnd {
  /** How many lines were delivered. */
  lines: number
  /** What follows the last LF. It was not delivered: to a provider it is torn, to the gate it is the last line. */
  unterminated?: string
  /**
   * Present when the file ends inside a line or frame. `offset` bytes of the file come before the tear. Lines from
   * `line` on, if there are any, were recovered from the torn frame. With `hidden`, that frame only looks torn.
   */
  torn?: { offset: number; line: number; hidden?: HiddenRows }
}

/**
 * Delivers every line that an LF ends, exactly as stored: blank lines, a CR and a byte-order mark included. Rejects
 * with `DamagedLogError`, `LimitError`, the source's errno, or whatever `onLine` throws.
 */
export async function readLines(source: ByteSource, options: ReadOptions, onLine: LineListener): Promise<LogEnd> {
  const splitter = new LineSplitter(resolveLimits(options.limits), onLine)
  const read = options.compression === 'zstd' ? readFrames : readRaw
  const torn = await read(source, options, splitter)
  return {
    lines: splitter.count,
    torn,
    unterminated: splitter.isMidLine ? splitter.takeUnfinished().toString() : undefined,
  }
}

/** The header line, or nothing if it is incomplete. It reads no further, so a damaged body does not matter. */
export async function readHeaderLine(source: ByteSource, options: ReadOptions): Promise<string | undefined> {
  const limits = resolveLimits(options.limits)
  let header: string | undefined
  const splitter = new LineSplitter(limits, (text) => (header = text))
  const pieces = options.compression === 'zstd' ? headerFrame(source, options, limits) : source
  for await (const bytes of pieces) {
    options.signal?.throwIfAborted()
    splitter.write(bytes.subarray(0, bytes.indexOf(LF) + 1 || bytes.length))
    if (header !== undefined) break
  }
  return header
}

async function readRaw(source: ByteSource, { signal }: ReadOptions, splitter: LineSplitter): Promise<LogEnd['torn']> {
  for await (const bytes of source) {
    signal?.throwIfAborted()
    splitter.write(bytes)
  }
  return splitter.isMidLine ? { offset: splitter.offset, line: splitter.count + 1 } : undefined
}

async function readFrames(source: ByteSource, options: ReadOptions, splitter: LineSplitter): Promise<LogEnd['torn']> {
  for await (const { kind, offset, bytes, hidden } of zstdPlaintext(
    source,
    resolveLimits(options.limits),
    () => splitter.count + 1,
  )) {
    options.signal?.throwIfAborted()
    if (kind === 'header') checkHeaderFrame(bytes, options)
    if (kind === 'torn') {
      checkLineBoundary(splitter, options)
      const torn = { offset, line: splitter.count + 1, ...(hidden && { hidden }) }
      // A header counts only once its frame is whole.
      if (offset > 0) splitter.write(bytes)
      return torn
    }
    // Whoever writes what a long frame holds needs turns of the event loop meanwhile.
    if (bytes.length < LONG_PIECE_BYTES) splitter.write(bytes)
    else await readRaw(inPieces(bytes), options, splitter)
  }
  checkLineBoundary(splitter, options)
  return undefined
}

async function* headerFrame(source: ByteSource, options: ReadOptions, limits: Limits): AsyncGenerator<Buffer> {
  for await (const { kind, bytes } of zstdPlaintext(source, limits, () => 1)) {
    if (kind === 'torn') return
    checkHeaderFrame(bytes, options)
    return yield bytes
  }
}

function checkHeaderFrame(bytes: Buffer, options: ReadOptions): void {
  if (bytes.length > 0 && bytes.indexOf(LF) === bytes.length - 1) return
  const message = 'the first Zstandard frame is not exactly the header line'
  report(new DamagedLogError('first-frame-not-header', message, { line: 1 }), options)
}

function checkLineBoundary(splitter: LineSplitter, options: ReadOptions): void {
  if (!splitter.isMidLine) return
  const message = 'the complete Zstandard frames end in the middle of a line, with no newline'
  report(new DamagedLogError('frame-ends-mid-line', message, { line: splitter.count + 1 }), options)
}

function report(damage: DamagedLogError, { onDamage }: ReadOptions): void {
  if (!onDamage) throw damage
  onDamage(damage)
}
