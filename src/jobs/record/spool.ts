// Holds the text of logs and fixtures while a job works on them: a little in memory, and the rest in a temporary file.

import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fs, loadCrypto } from '../../base/builtins.ts'
import { lackOf } from '../../base/own-trouble.ts'
import { readLines } from '../../logs/bytes/reader.ts'
import { type ByteSource, inPieces } from '../../logs/bytes/source.ts'

const MEMORY_BYTES = 8 * 2 ** 20
/** Characters. Text becomes bytes this soon, so that it dies young. */
const PIECE_LENGTH = 2 ** 15

type Piece = () => Buffer

/** Its texts can be read until `work` has ended. */
export async function withSpool<Value>(work: (spool: Spool) => Promise<Value>): Promise<Value> {
  const spool = new Spool()
  try {
    return await work(spool)
  } finally {
    spool.close()
  }
}

/** The file has no name and its key is never stored, so not even a killed job leaves a conversation behind. */
export class Spool {
  private memoryLeft = MEMORY_BYTES
  private file: { descriptor: number; key: Buffer } | undefined
  private size = 0

  /** Throws `OwnTrouble`. */
  keep(bytes: Buffer): Piece {
    this.memoryLeft -= bytes.length
    return this.memoryLeft >= 0 ? () => bytes : this.pieceAt(this.write(bytes), bytes.length)
  }

  close(): void {
    if (this.file) fs.closeSync(this.file.descriptor)
  }

  private write(bytes: Buffer): number {
    const position = this.size
    try {
      this.file ??= { descriptor: namelessFile(), key: loadCrypto().randomBytes(16) }
      fs.writeFileSync(this.file.descriptor, this.ciphered(bytes, position))
    } catch (cause) {
      throw lackOf('space', `a temporary file cannot be written: ${(cause as Error).message}`, { cause })
    }
    this.size += bytes.length
    return position
  }

  private pieceAt(position: number, length: number): Piece {
    return () => {
      const bytes = Buffer.allocUnsafe(length)
      fs.readSync(this.file!.descriptor, bytes, 0, length, position)
      return this.ciphered(bytes, position)
    }
  }

  /** Its own inverse. */
  private ciphered(bytes: Buffer, position: number): Buffer {
    const counter = Buffer.alloc(16)
    counter.writeUIntBE(position, 0, 6)
    return loadCrypto().createCipheriv('aes-128-ctr', this.file!.key, counter).update(bytes)
  }
}

function namelessFile(): number {
  const path = join(tmpdir(), `dsh-spool-${crypto.randomUUID()}`)
  const descriptor = fs.openSync(path, 'wx+', 0o600)
  fs.unlinkSync(path)
  return descriptor
}

/** Lines that are added one by one, and then read as bytes, any number of times. */
export class SpooledText implements Iterable<Buffer> {
  private readonly spool: Spool
  private readonly pieces: Piece[] = []
  private unsaved = ''

  constructor(spool: Spool) {
    this.spool = spool
  }

  /** Takes it without its newline. */
  addLine(line: string): void {
    if (line.length < PIECE_LENGTH) this.unsaved += line
    else for (const slice of slicesOf(line)) this.save(slice)
    this.unsaved += '\n'
    if (this.unsaved.length >= PIECE_LENGTH) this.save('')
  }

  /** The same text under one more line. */
  below(line: string): Iterable<Buffer> {
    const { pieces } = this.saved()
    const text = new SpooledText(this.spool)
    text.pieces.push(() => Buffer.from(`${line}\n`))
    for (const piece of pieces) text.pieces.push(piece)
    return text
  }

  *[Symbol.iterator](): Iterator<Buffer> {
    for (const piece of this.saved().pieces) yield piece()
  }

  private saved(): this {
    if (this.unsaved !== '') this.save('')
    return this
  }

  private save(more: string): void {
    this.pieces.push(this.spool.keep(Buffer.from(this.unsaved + more)))
    this.unsaved = ''
  }
}

/** A long text in slices that split no character, for work that would otherwise copy it whole. */
export function* slicesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = start + PIECE_LENGTH + Number(text.codePointAt(start + PIECE_LENGTH - 1)! > 0xffff)
    yield text.slice(start, end)
    start = end
  }
}

/** Every line of plain text, without its LF. Gives what follows the last one. */
export async function eachLine(
  source: ByteSource,
  onLine: (text: string) => void,
  signal?: AbortSignal,
): Promise<string> {
  const options = { compression: 'none', limits: { maxLineBytes: Infinity }, signal } as const
  return (await readLines(withTurns(source), options, onLine)).unterminated ?? ''
}

async function* withTurns(source: ByteSource): AsyncGenerator<Buffer> {
  for await (const bytes of source) yield* inPieces(bytes)
}
