// The corrections of files and of the store, by the code of the finding that calls for each.

import type { Origin } from '../../formats/kernel/refusal.ts'
import type { Correction } from './corrections/model.ts'

/** A correction, and the file of the store that it is about. */
export interface PlacedCorrection extends Correction {
  file: string
  /** What is lost, where that is no member of an event. */
  drops?: string
}

export const FILE_CORRECTIONS = {
  'first-frame-not-header': { action: 'give the header a frame of its own' },
  'plain-text-named-zstd': { action: 'compress the plain text' },
  'invalid-json': { action: 'read the file as Zstandard, which it is' },
  'name-version-mismatch': { action: 'trust the version in the header, and not that in the name' },
  'byte-order-mark': { action: 'remove the byte-order mark' },
  'blank-line': { action: 'remove the blank line' },
  'header-incomplete': { action: 'end the header with a newline' },
  'frame-ends-mid-line': { action: 'end the last row with a newline' },
  'torn-tail': { action: 'end the log with its last whole row' },
  'invalid-frame': {
    action: 'end the log at its last whole frame. A last write may never have reached the disk',
    drops: 'the zero bytes after that frame',
  },
  'seq-rewind': {
    action: 'leave out a row with which a second writer closed a step or turn that went on',
    drops: 'that row, which holds no message',
  },
  'stale-successor': { action: 'write the current log from this older one, which holds all of its successor and more' },
  'mixed-encodings': { action: "set the file aside: the log in the store's encoding will hold all of it" },
  'duplicate-session-id': { action: 'set the file aside: the log in the other project holds all of it' },
  'log-passed-over': { action: 'set this copy aside: the log holds all of it' },
} satisfies Record<string, Pick<PlacedCorrection, 'action' | 'drops'>>

export type FileCorrectionCode = keyof typeof FILE_CORRECTIONS

export type Loss = Partial<Pick<PlacedCorrection, 'drops' | 'dropped'>>

export function fileCorrection(code: FileCorrectionCode, file: string, at?: Origin, loss?: Loss): PlacedCorrection {
  return { code, file, ...at, ...FILE_CORRECTIONS[code], dropped: [], ...loss }
}

/** DSH reads past a torn tail, so it is left out only of a log that is written anew for another reason. */
export function callsForWriting({ code }: Correction): boolean {
  return code !== 'torn-tail'
}
