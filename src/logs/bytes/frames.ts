// The structure of Zstandard frames (RFC 8878), walked without decompressing anything.

export const FRAME_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])
const MAGIC = FRAME_MAGIC.readUInt32LE()
export const DESCRIPTOR_OFFSET = 4
export const CHECKSUM_FLAG = 0x04
export const CHECKSUM_BYTES = 4

const SINGLE_SEGMENT_FLAG = 0x20
const RESERVED_FLAGS = 0x18
export const BLOCK_HEADER_BYTES = 3
export const MAX_BLOCK_BYTES = 128 * 1024
const MAX_WINDOW_BYTES = 2 ** 27 + 1
export const BLOCK = { raw: 0, repeated: 1, compressed: 2, reserved: 3 }

/** Offsets are into the bytes that were walked. */
export interface Frame {
  start: number
  /** `torn` when the bytes end inside the frame, `invalid` when they are no frame from `end` on. */
  state: 'complete' | 'torn' | 'invalid'
  end: number
  blocksStart: number
  /** Where the last whole block ends. */
  blocksEnd: number
  checksummed: boolean
  /** What it decompresses to lies between these. Only decoding tells the size of a compressed block. */
  minPlainBytes: number
  maxPlainBytes: number
}

/** Every frame of a file. Only the last can be torn or invalid. */
export function walkFrames(bytes: Buffer): Frame[] {
  const frames: Frame[] = []
  for (let start = 0; start < bytes.length;) {
    const frame = walkFrame(bytes, start)
    frames.push(frame)
    start = frame.state === 'complete' ? frame.end : bytes.length
  }
  return frames
}

/** `onBlock` receives the offset of each whole block's header. */
export function walkFrame(bytes: Buffer, start: number, onBlock?: (offset: number) => void): Frame {
  const end = bytes.length
  const frame = unwalked(bytes, start)
  if (start + DESCRIPTOR_OFFSET > end) return frame
  if (bytes.readUInt32LE(start) !== MAGIC) return invalidAt(frame, start)
  const descriptor = bytes[start + DESCRIPTOR_OFFSET] ?? 0
  if (descriptor & RESERVED_FLAGS) return invalidAt(frame, start + DESCRIPTOR_OFFSET)
  const sizeOffset = start + DESCRIPTOR_OFFSET + 1 + windowBytes(descriptor) + dictionaryIdBytes(descriptor)
  const sizeBytes = contentSizeBytes(descriptor)
  if (sizeOffset + sizeBytes > end) return frame

  frame.checksummed = (descriptor & CHECKSUM_FLAG) !== 0
  frame.blocksStart = frame.blocksEnd = sizeOffset + sizeBytes
  walkBlocks(bytes, frame, onBlock)
  // A torn frame is decoded without its header, so nothing holds it to the size declared there.
  const declared = frame.state === 'complete' ? declaredSize(bytes, sizeOffset, sizeBytes) : Infinity
  if (declared <= frame.maxPlainBytes) frame.minPlainBytes = frame.maxPlainBytes = declared
  return frame
}

/**
 * A complete frame that holds what a streaming decoder yields from a torn one: its whole blocks, and the start of a
 * block that was stored uncompressed.
 */
export function closeTornFrame(bytes: Buffer): Buffer {
  let lastBlock = -1
  const { blocksStart, blocksEnd } = walkFrame(bytes, 0, (offset) => (lastBlock = offset))
  const endedItself = lastBlock >= 0 && (bytes.readUInt8(lastBlock) & 1) === 1
  const closing = endedItself ? [] : closingBlock(bytes.subarray(blocksEnd))
  return Buffer.concat([bareHeader(0), bytes.subarray(blocksStart, blocksEnd), ...closing])
}

/**
 * Whether a torn frame keeps to its own header, given what `closeTornFrame` decoded to. If not, a streaming decoder
 * fails, and DSH recovers nothing from the frame.
 */
export function keepsToHeader(bytes: Buffer, plainBytes: number): boolean {
  const blocks: number[] = []
  const { blocksStart, blocksEnd } = walkFrame(bytes, 0, (offset) => blocks.push(offset))
  if (plainBytes === 0) return true
  const descriptor = bytes.readUInt8(DESCRIPTOR_OFFSET)
  const sizeBytes = contentSizeBytes(descriptor)
  const declared = declaredSize(bytes, blocksStart - sizeBytes, sizeBytes)
  const windowCode = bytes.readUInt8(DESCRIPTOR_OFFSET + 1)
  const window = windowBytes(descriptor) ? 2 ** (10 + (windowCode >>> 3)) * (1 + (windowCode & 7) / 8) : declared
  const dictionaryId = bytes.subarray(DESCRIPTOR_OFFSET + 1 + windowBytes(descriptor), blocksStart - sizeBytes)
  const hasEnded = blocks.some((offset) => bytes.readUInt8(offset) & 1)
  if (!hasEnded && blocksEnd + BLOCK_HEADER_BYTES <= bytes.length) blocks.push(blocksEnd)
  const longest = Math.min(window, MAX_BLOCK_BYTES)
  return (
    window <= MAX_WINDOW_BYTES &&
    dictionaryId.every((byte) => byte === 0) &&
    blocks.every((offset) => bytes.readUIntLE(offset, BLOCK_HEADER_BYTES) >>> 3 <= longest) &&
    plainBytes <= Math.min(declared, blocks.length * longest) &&
    (!hasEnded || sizeBytes === 0 || plainBytes === declared)
  )
}

/** No declared size, and the widest window that a decoder accepts by default: 2 ** (10 + 17). */
export function bareHeader(flags: 0 | typeof CHECKSUM_FLAG): Buffer {
  return Buffer.from([...FRAME_MAGIC, flags, 17 << 3])
}

export function blockHeader(type: number, size: number, isLast: boolean): Buffer {
  const header = Buffer.alloc(BLOCK_HEADER_BYTES)
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, BLOCK_HEADER_BYTES)
  return header
}

/** Where a frame would end if a block began at `offset`. Nothing when it would not end. */
export function endOfBlocks(bytes: Buffer, offset: number, checksummed: boolean): number | undefined {
  const frame = { ...unwalked(bytes, 0), blocksEnd: offset, checksummed }
  walkBlocks(bytes, frame)
  return frame.state === 'complete' ? frame.end : undefined
}

function unwalked({ length: end }: Buffer, start: number): Frame {
  return {
    start,
    state: 'torn',
    end,
    blocksStart: end,
    blocksEnd: end,
    checksummed: false,
    minPlainBytes: 0,
    maxPlainBytes: 0,
  }
}

function closingBlock(tornBlock: Buffer): Buffer[] {
  const isRaw = tornBlock.length > BLOCK_HEADER_BYTES && blockType(tornBlock.readUInt8(0)) === BLOCK.raw
  const content = tornBlock.subarray(isRaw ? BLOCK_HEADER_BYTES : tornBlock.length)
  return [blockHeader(BLOCK.raw, content.length, true), content]
}

function walkBlocks(bytes: Buffer, frame: Frame, onBlock?: (offset: number) => void): void {
  for (let isLast = false; !isLast;) {
    const offset = frame.blocksEnd
    if (offset + BLOCK_HEADER_BYTES > bytes.length) return
    const header = bytes.readUIntLE(offset, BLOCK_HEADER_BYTES)
    const type = blockType(header)
    if (type === BLOCK.reserved) return void invalidAt(frame, offset)
    const size = header >>> 3
    const blockEnd = offset + BLOCK_HEADER_BYTES + (type === BLOCK.repeated ? 1 : size)
    if (blockEnd > bytes.length) return
    frame.blocksEnd = blockEnd
    frame.minPlainBytes += type === BLOCK.compressed ? 0 : size
    frame.maxPlainBytes += type === BLOCK.compressed ? MAX_BLOCK_BYTES : size
    onBlock?.(offset)
    isLast = (header & 1) === 1
  }
  const end = frame.blocksEnd + (frame.checksummed ? CHECKSUM_BYTES : 0)
  if (end > bytes.length) return
  frame.state = 'complete'
  frame.end = end
}

function invalidAt(frame: Frame, offset: number): Frame {
  frame.state = 'invalid'
  frame.end = offset
  return frame
}

function blockType(header: number): number {
  return (header >>> 1) & 3
}

function windowBytes(descriptor: number): number {
  return descriptor & SINGLE_SEGMENT_FLAG ? 0 : 1
}

function dictionaryIdBytes(descriptor: number): number {
  return (1 << (descriptor & 3)) >>> 1
}

function contentSizeBytes(descriptor: number): number {
  const flag = descriptor >>> 6
  return flag === 0 ? 1 - windowBytes(descriptor) : 1 << flag
}

function declaredSize(bytes: Buffer, offset: number, width: number): number {
  if (width === 0) return Infinity
  if (width === 8) return Number(bytes.readBigUInt64LE(offset))
  return bytes.readUIntLE(offset, width) + (width === 2 ? 256 : 0)
}
