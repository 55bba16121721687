// Writes a log of any length in bounded memory: rows are pushed in, and its bytes are pulled out.

import type { Compression } from '../../contract/adapter.ts'
import { encodeFrame } from './zstd.ts'

/** Characters of text in one piece, and so in one frame. It bounds the memory of everyone who reads the log later. */
const PIECE_LENGTH = 2 ** 21
/** Text is turned into bytes this soon, so that it dies young. */
const PART_LENGTH = 2 ** 14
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
  private parts: Buffer[] = []
  private text = ''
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
    this.text += `${text}\n`
    this.room -= text.length + 1
    if (this.room <= 0) this.cut()
    else if (this.text.length >= PART_LENGTH) this.keepText()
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
    this.keepText()
    const plaintext = this.parts.length === 1 ? this.parts[0]! : Buffer.concat(this.parts)
    const piece = this.compression === 'zstd' ? encodeFrame(plaintext) : plaintext
    // A failure is thrown when the piece is pulled, which may be never.
    void Promise.allSettled([piece])
    this.pieces.push(piece)
    this.parts = []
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

  private keepText(): void {
    this.parts.push(Buffer.from(this.text))
    this.text = ''
  }
}
