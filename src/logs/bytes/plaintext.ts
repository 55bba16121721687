// The plaintext of a Zstandard log. Frames are decompressed in batches, a few ahead of whoever reads them.

import { DamagedLogError, LogError } from './errors.ts'
import { exceedsWhenDecoded } from './frame-size.ts'
import { closeTornFrame, type Frame, keepsToHeader, walkFrame, walkFrames } from './frames.ts'
import { findHiddenRows, type HiddenRows } from './hidden-rows.ts'
import { limitExceeded, type Limits } from './limits.ts'
import type { ByteSource } from './source.ts'
import { decodeFrames } from './zstd.ts'

/** A call into the library costs as much as twenty small frames, and a batch is held in memory whole. */
const MAX_BATCH_PLAIN_BYTES = 64 * 2 ** 20
/** Batches differ in size, so with only one the reader often waits. */
const MAX_BATCHES_AHEAD = 3

/** The header frame, a run of complete frames, or a torn frame. */
interface Piece {
  kind: 'header' | 'body' | 'torn'
  /** Where it starts in the file. */
  offset: number
  bytes: Buffer
  /** What a torn frame hides, if it is not really torn. */
  hidden?: HiddenRows
}

/** A piece that is still compressed. */
interface Batch extends Piece {
  maxPlainBytes: number
}

/** In file order. A fault is thrown once everything before it has been delivered, and blames `nextLine()`. */
export async function* zstdPlaintext(
  source: ByteSource,
  limits: Limits,
  nextLine: () => number,
): AsyncGenerator<Piece> {
  try {
    yield* decodeAhead(source, limits)
  } catch (error) {
    if (error instanceof LogError) error.details.line = nextLine()
    throw error
  }
}

async function* decodeAhead(source: ByteSource, limits: Limits): AsyncGenerator<Piece> {
  const ahead: Decoding[] = []
  for await (const batch of frameBatches(source, limits)) {
    if (batch instanceof Error) {
      for (const decoding of ahead) yield* finishDecoding(decoding, limits)
      throw batch
    }
    ahead.push(startDecoding(batch, limits))
    // Whoever wants only the header must not pay for the body.
    while (ahead[0]?.batch.kind === 'header' || isTooFarAhead(ahead)) yield* finishDecoding(ahead.shift()!, limits)
  }
  for (const decoding of ahead) yield* finishDecoding(decoding, limits)
}

function isTooFarAhead(ahead: readonly Decoding[]): boolean {
  const maxPlainBytes = ahead.reduce((sum, { batch }) => sum + batch.maxPlainBytes, 0)
  return ahead.length > MAX_BATCHES_AHEAD || maxPlainBytes > 2 * MAX_BATCH_PLAIN_BYTES
}

interface Decoding {
  batch: Batch
  plaintext: Promise<Buffer | undefined | 'too-large'>
}

function startDecoding(batch: Batch, limits: Limits): Decoding {
  return { batch, plaintext: decode(batch, limits) }
}

async function decode({ kind, bytes, maxPlainBytes }: Batch, { maxFrameBytes }: Limits): Decoding['plaintext'] {
  const frames = kind === 'torn' ? closeTornFrame(bytes) : bytes
  if (maxPlainBytes > maxFrameBytes && (await exceedsWhenDecoded(frames, maxFrameBytes))) return 'too-large'
  return decodeFrames(frames)
}

async function* finishDecoding({ batch, plaintext }: Decoding, limits: Limits): AsyncGenerator<Piece> {
  const bytes = await plaintext
  if (bytes === 'too-large') throw limitExceeded('maxFrameBytes', limits)
  if (batch.kind === 'torn') {
    const recovered = bytes && !keepsToHeader(batch.bytes, bytes.length) ? Buffer.alloc(0) : bytes
    const hidden = await findHiddenRows(batch.bytes, recovered, limits.maxFrameBytes)
    return yield { ...batch, bytes: recovered ?? Buffer.alloc(0), hidden }
  }
  if (bytes) return yield { ...batch, bytes }

  const frames = walkFrames(batch.bytes)
  if (frames.length === 1) {
    throw new DamagedLogError(
      'damaged-frame',
      `the frame at byte ${batch.offset} fails its checksum or does not decompress`,
    )
  }
  for (const { start, end } of frames) {
    const frame = { ...batch, offset: batch.offset + start, bytes: batch.bytes.subarray(start, end) }
    yield* finishDecoding(startDecoding(frame, limits), limits)
  }
}

/** A fault is yielded, so that it waits its turn behind the batch that is being decoded. */
async function* frameBatches(source: ByteSource, limits: Limits): AsyncGenerator<Batch | Error> {
  let chunks: Buffer[] = []
  let buffered = 0
  let wanted = 0
  let offset = 0
  for await (const chunk of source) {
    chunks.push(chunk)
    buffered += chunk.length
    if (buffered < wanted) continue
    const rest = yield* completeBatches(Buffer.concat(chunks), offset, limits)
    offset += buffered - rest.length
    chunks = [rest]
    buffered = rest.length
    // A long frame is walked again only when its bytes have doubled, which keeps the walk linear.
    wanted = Math.min(2 * buffered, limits.maxFrameBytes)
  }
  const rest = yield* completeBatches(Buffer.concat(chunks), offset, limits)
  if (rest.length > 0)
    yield { kind: 'torn', offset: offset + buffered - rest.length, bytes: rest, maxPlainBytes: Infinity }
}

/** Returns the bytes of the unfinished frame that follows them. */
function* completeBatches(bytes: Buffer, offset: number, limits: Limits): Generator<Batch | Error, Buffer> {
  let start = 0
  let maxPlainBytes = 0
  // So a batch that may pass the limit is one frame.
  const most = Math.min(MAX_BATCH_PLAIN_BYTES, limits.maxFrameBytes)
  for (let end = 0; ;) {
    const frame = walkFrame(bytes, end)
    const fault = frameFault(frame, bytes, offset, limits)
    const isLast = fault !== undefined || frame.state === 'torn'
    const isHeader = offset + start === 0
    if (end > start && (isLast || isHeader || maxPlainBytes + frame.maxPlainBytes > most)) {
      const kind = isHeader ? 'header' : 'body'
      yield { kind, offset: offset + start, bytes: bytes.subarray(start, end), maxPlainBytes }
      start = end
      maxPlainBytes = 0
    }
    if (fault) yield fault
    if (isLast) return bytes.subarray(end)
    maxPlainBytes += frame.maxPlainBytes
    end = frame.end
  }
}

function frameFault(frame: Frame, bytes: Buffer, offset: number, limits: Limits): Error | undefined {
  if (frame.state !== 'invalid') {
    const size = Math.max(frame.minPlainBytes, frame.end - frame.start)
    return size > limits.maxFrameBytes ? limitExceeded('maxFrameBytes', limits) : undefined
  }
  if (offset + frame.end === 0 && /^\s*\{/.test(bytes.toString('utf8', 0, 16))) {
    return new DamagedLogError(
      'plain-text-named-zstd',
      'the file is plain text under a .zstd name: it has no frame magic',
    )
  }
  const part = frame.end === frame.start ? 'frame magic' : 'frame or block header'
  const zeros = bytes.readUInt32LE(frame.start) === 0 ? ', but zero bytes, such as a power cut leaves' : ''
  const message = `there is no valid Zstandard ${part} at byte ${offset + frame.end}${zeros}`
  return new DamagedLogError('invalid-frame', message)
}
