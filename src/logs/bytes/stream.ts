// Writes a log of any length in bounded memory: rows are pushed in, and its bytes are pulled out.

import type { Compression } from '../../contract/adapter.ts'
import { LF } from './lines.ts'
import { encodeFrame } from './zstd.ts'

/** Characters of text in one piece, and so in one frame. It bounds the memory of everyone who reads the log later. */
const PIECE_LENGTH = 2 ** 21
const MOST_BYTES_A_CHARACTER = 3
const MOST_WAITING = 2

export interface LogOutput {
  /** The first row is the header. */
  add(row: unknown): void
  /** The same for a row that is text already, without its newline. */
  addLine(text: string): void
  /** The same source, held back while pieces wait to be pulled. It throws once nobody pulls any more. */
  paced<Item>(source: Iterable<Item> | AsyncIterable<Item>): AsyncIterable<Item>
}

/** The pieces of the log that `produce` adds. It throws what `produce` does, and ends only after `produce` has. */
export async function* streamLog(
  compression: Compression,
  produce: (output: LogOutput) => Promise<void>,
): AsyncGenerator<Buffer> {
  const queue = new PieceQueue(compression)
  const producing = produce(queue).then(() => queue.cut())
  const ended = Promise.allSettled([producing]).then(() => queue.close())
  try {
    for (let piece = await queue.next(); piece; piece = await queue.next()) yield piece
    await producing
  } finally {
    queue.close()
    await ended
  }
}

class PieceQueue implements LogOutput {
  private readonly compression: Compression
  private readonly pieces: (Buffer | Promise<Buffer>)[] = []
  /** Holds the next piece in its first `size` bytes. It is used again for each piece. */
  private filling = Buffer.alloc(0)
  private size = 0
  /** The header is a piece of its own. */
  private room = 0
  private isClosed = false
  /** One side waits for a piece and the other for fewer of them, so only one waits at a time. */
  private wake = (): void => {}

  constructor(compression: Compression) {
    this.compression = compression
  }

  add(row: unknown): void {
    this.addLine(JSON.stringify(row))
  }

  addLine(text: string): void {
    this.reserve(1 + (text.length < PIECE_LENGTH ? MOST_BYTES_A_CHARACTER * text.length : Buffer.byteLength(text)))
    this.size += this.filling.write(text, this.size)
    this.filling[this.size++] = LF
    this.room -= text.length + 1
    if (this.room <= 0) this.cut()
  }

  async *paced<Item>(source: Iterable<Item> | AsyncIterable<Item>): AsyncGenerator<Item> {
    for await (const item of source) {
      await this.until(() => this.pieces.length < MOST_WAITING)
      if (this.isClosed) throw new Error('the log is no longer being written')
      yield item
    }
  }

  /** Nothing at the end. */
  async next(): Promise<Buffer | undefined> {
    await this.until(() => this.pieces.length > 0)
    this.wake()
    return this.pieces.shift()
  }

  cut(): void {
    if (this.room === PIECE_LENGTH) return
    const plaintext = Buffer.from(this.filling.subarray(0, this.size))
    const piece = this.compression === 'zstd' ? encodeFrame(plaintext) : plaintext
    // A failure is thrown when the piece is pulled, which may be never.
    void Promise.allSettled([piece])
    this.pieces.push(piece)
    this.size = 0
    this.room = PIECE_LENGTH
    this.wake()
  }

  close(): void {
    this.isClosed = true
    this.wake()
  }

  private async until(isDue: () => boolean): Promise<void> {
    while (!isDue() && !this.isClosed) await new Promise<void>((resolve) => (this.wake = resolve))
  }

  private reserve(bytes: number): void {
    const { filling, size } = this
    if (size + bytes <= filling.length) return
    this.filling = Buffer.allocUnsafe(2 * size + bytes)
    filling.copy(this.filling, 0, 0, size)
  }
}
