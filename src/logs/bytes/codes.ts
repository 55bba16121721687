// The codes of the faults that are found in a log's bytes, before any catalog sees a row.

import { type CodeTable, faultsOf } from '../../formats/kernel/codes.ts'

const FROM_BACKUP =
  'The lines before it can be read. Keep a copy of the file, and restore it from a backup if you have one.'
const raiseWith = (flag: string, option: string): string =>
  `This is our limit, not damage. Raise it with ${flag} (limits.${option}).`

export const BYTES_CODES = {
  'blank-line': {
    meaning: 'A line of a stored log is blank.',
    hint: 'An editor probably added the line. Run repair, which removes it.',
    intact: true,
  },
  'byte-order-mark': {
    meaning: 'A line of a stored log starts with a byte-order mark.',
    hint: 'An editor probably added the mark. Run repair, which removes it.',
    intact: true,
  },
  'invalid-json': { meaning: 'A line is not JSON.', hint: FROM_BACKUP },
  'plain-text-named-zstd': {
    meaning: 'A file named .zstd holds plain text.',
    hint: 'Run repair, which compresses it as DSH does.',
    intact: true,
    breaksListing: 'before-v4',
  },
  'first-frame-not-header': {
    meaning: 'The first Zstandard frame holds more or less than the header line.',
    hint: 'It was probably compressed in one piece. Run repair, which gives the header a frame of its own.',
    intact: true,
    breaksListing: 'before-v4',
  },
  'invalid-frame': {
    meaning: 'Bytes that should start a Zstandard frame or block do not.',
    hint: `${FROM_BACKUP} If only zero bytes follow, repair removes them.`,
    breaksListing: 'before-v4',
  },
  'damaged-frame': {
    meaning: 'A complete Zstandard frame fails its checksum or does not decompress.',
    hint: FROM_BACKUP,
    breaksListing: 'before-v4',
  },
  'frame-ends-mid-line': {
    meaning: 'The last complete Zstandard frame does not end with a newline.',
    hint: FROM_BACKUP,
  },
  'line-size-limit': {
    meaning: 'A line is longer than our limit.',
    hint: raiseWith('--max-line-bytes', 'maxLineBytes'),
  },
  'nesting-limit': {
    meaning: 'A row is nested deeper than our limit.',
    hint: raiseWith('--max-nesting', 'maxNesting'),
  },
  'frame-size-limit': {
    meaning: 'A Zstandard frame may decompress to more than our limit.',
    hint: raiseWith('--max-frame-bytes', 'maxFrameBytes'),
  },
  unreadable: {
    meaning: 'A file or folder cannot be read, so it was not judged.',
    hint: 'Make it readable for the user that runs this command.',
  },
  'not-a-regular-file': {
    meaning: 'A log is a pipe, socket or device, which may never end.',
    hint: 'Put a regular file in its place, or move it away.',
  },
} as const satisfies CodeTable

export type BytesCode = keyof typeof BYTES_CODES

export const bytesFault = faultsOf(BYTES_CODES)
