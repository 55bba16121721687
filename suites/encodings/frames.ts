// How a compressed log is divided into Zstandard frames.

import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { encodeLog, toLines } from '../../src/logs/bytes/encode.ts'
import { walkFrames } from '../../src/logs/bytes/frames.ts'
import { decodeFrames } from '../../src/logs/bytes/zstd.ts'
import { CORRUPT, refuses, same, sameLog, succeeds } from '../support/expect.ts'
import { plantHistorical } from '../support/history.ts'
import { bytesAt, rowsAt, stillBeginsWith } from '../support/log-files.ts'
import { logPath, plantBytes, plantText } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, loadFresh, mountStored, store } from '../support/sessions.ts'
import { emptyTurns } from '../support/stories.ts'

interface DecodedFrame {
  start: number
  checksummed: boolean
  text: string
}

export const frames: Check[] = [
  ...check('encodings/frames-decode-alone', {
    title: 'each frame decodes by itself, and together they hold the raw log',
    rules: ['ZST-1'],
    needs: ['zstd'],
    async run(context) {
      const { logOf, turns } = await samplesFor(context)
      const { rows } = logOf(turns(2))

      const text = (await writtenFrames(context)).map((frame) => frame.text).join('')

      const hint = 'Compress the text of the raw log, and nothing else.'
      same('the last character', text.at(-1), '\n', hint)
      same('rows', (await rowsAt(logPath(context), hint)).slice(1), rows, hint)
    },
  }),

  ...check('encodings/every-frame-is-read', {
    title: 'a log of many frames is read to its end',
    rules: ['ZST-1'],
    needs: ['zstd'],
    async run(context) {
      const log = (await samplesFor(context)).currentLog(emptyTurns(3))
      plantBytes(
        logPath(context),
        await encodeLog(
          log.header,
          log.rows.map((row) => [row]),
          'zstd',
        ),
      )

      const hint = "Walk the file frame by frame. Node's zstdDecompress stops after the first frame, without an error."
      sameLog(await succeeds(loadFresh(context, ID), hint), log.restored, hint)
    },
  }),

  ...check('encodings/header-has-own-frame', {
    title: 'the first frame holds the header line and nothing else',
    rules: ['ZST-2'],
    needs: ['zstd'],
    async run(context) {
      beginWithHeaderAlone(await writtenFrames(context))
    },
  }),

  ...check('encodings/single-frame-log-is-corrupt', {
    title: 'a whole log compressed as one frame is corrupt',
    rules: ['ZST-2'],
    needs: ['zstd'],
    async run(context) {
      const { header, rows } = (await samplesFor(context)).currentLog()
      await plantText(context, toLines([header, ...rows]))

      await refuses(loadFresh(context, ID), CORRUPT, 'Require the first frame to be exactly one line, as DSH does.')
    },
  }),

  ...check('encodings/frames-have-checksums-and-whole-lines', {
    title: 'every frame has a checksum and ends with a line',
    rules: ['ZST-3'],
    needs: ['zstd'],
    async run(context) {
      areWellFormed(await writtenFrames(context))
    },
  }),

  ...check('encodings/successor-frames-have-checksums-and-whole-lines', {
    title: 'a successor has its header in a frame of its own, and every frame has a checksum and ends with a line',
    rules: ['ZST-3', 'ZST-2'],
    needs: ['zstd', 'history'],
    async run(context) {
      const { target } = await plantHistorical(context)

      await loadFresh(context, ID, 'write')

      const published = await framesAt(target)
      beginWithHeaderAlone(published)
      areWellFormed(published)
    },
  }),

  ...check('encodings/append-only-adds-frames', {
    title: 'an append leaves the bytes before it alone',
    rules: ['ZST-4'],
    needs: ['zstd'],
    async run(context) {
      const { turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const earlier = bytesAt(logPath(context))

      await extend(provider, ID, turn(2))

      const hint = 'Add a frame at the end of the file. Recompressing the log puts all of it at risk at every append.'
      stillBeginsWith(logPath(context), earlier, hint)
    },
  }),
]

function beginWithHeaderAlone([first]: DecodedFrame[]): void {
  const hint = 'Compress the header line by itself, so that stat and list need decode only that.'
  same('the first frame', first?.text, `${first?.text.split('\n')[0]}\n`, hint)
}

function areWellFormed(frames: DecodedFrame[]): void {
  for (const { start, checksummed, text } of frames) {
    same(`the frame at byte ${start} has a checksum`, checksummed, true, 'Set ZSTD_c_checksumFlag when compressing.')
    same(`the frame at byte ${start} ends a line`, /(^|\n)$/.test(text), true, 'Start a frame only between lines.')
  }
}

/** The frames of a log that the provider wrote in two batches. */
async function writtenFrames(context: CheckContext): Promise<DecodedFrame[]> {
  const { header, turn } = await samplesFor(context)
  await store(await context.mount(), header(), turn(1), turn(2))
  return framesAt(logPath(context))
}

function framesAt(path: string): Promise<DecodedFrame[]> {
  const bytes = bytesAt(path)
  return Promise.all(
    walkFrames(bytes).map(async ({ start, end, state, checksummed }) => {
      const plaintext = state === 'complete' ? await decodeFrames(bytes.subarray(start, end)) : undefined
      if (plaintext) return { start, checksummed, text: plaintext.toString() }
      return fail({
        expected: `a complete Zstandard frame at byte ${start}`,
        observed: `the frame is ${state === 'complete' ? 'undecodable' : state}`,
        hint: 'Write standard frames with no dictionary, no skippable frame and nothing in between.',
      })
    }),
  )
}
