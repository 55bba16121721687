// The bytes of a log: lines, rows and Zstandard frames, and one encoding per root.

import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { fail } from '../src/harness/verdict.ts'
import type { SessionHeader } from '../src/format/model.ts'
import type { SessionPersistence } from '../src/persistence/api.ts'
import { encodeLog, toLines } from '../src/storage/encode.ts'
import { walkFrames } from '../src/storage/frames.ts'
import { decodeFrames } from '../src/storage/zstd.ts'
import { AWKWARD_TEXT } from './support/awkward.ts'
import { CORRUPT, refuses, rejects, same, sameLog, succeeds } from './support/expect.ts'
import { historicalLog, packedVersions } from './support/history.ts'
import { bytesAt, linesAt, rowsAt } from './support/log-files.ts'
import { logPath, plantBytes, plantFile, plantText } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { needsFormat, type SampleLog, samplesFor } from './support/samples.ts'
import { extend, load, loadFresh, mountStored, store } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'
import { conversation, emptyTurns, step, turn, userMessage } from './support/stories.ts'

const REFERENCES: Record<string, { flat: number[]; stored: unknown[] }> = {
  increasing: { flat: [1, 2, 3, 5, 6, 9], stored: [[1, 3], 5, 6, 9] },
  unordered: { flat: [9, 1, 2, 3], stored: [9, 1, 2, 3] },
}

const ROOT_CALLS: Record<string, (provider: SessionPersistence, header: SessionHeader) => Promise<unknown>> = {
  create: (provider, header) => provider.create({ ...header, id: 'new' }),
  open: (provider) => provider.open(ID, 'read'),
  stat: (provider) => provider.stat(ID),
  list: (provider) => provider.list(),
}

export const encodings: Check[] = [
  ...check('encodings/lines-are-compact-json', {
    title: 'each line is UTF-8, as JSON.stringify prints it, and ends with LF alone',
    rules: ['HDR-1'],
    needs: ['files'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      const text = AWKWARD_TEXT['non-ascii'] + AWKWARD_TEXT['line-breaks'] + AWKWARD_TEXT['lone-surrogates']
      await mountStored(context, turnAfter([], ...step(1, userMessage(`${text} </a> & \x7f`))))

      const hint = 'Write JSON.stringify(row) + "\\n" as UTF-8: no byte-order mark, CR, spaces or further escapes.'
      const rows = await rowsAt(logPath(context), hint)

      same('lines', await linesAt(logPath(context), hint), rows.map((row) => JSON.stringify(row)), hint)
      same('the type on line 1', rows[0]?.type, 'session', 'The header is the first line.')
    },
  }),

  ...check('encodings/one-event-per-line', {
    title: "each event is one line, with an event's keys and no others",
    rules: ['ROW-1'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, 2)
      const log = (await samplesFor(context)).currentLog(conversation)
      await mountStored(context, structuredClone(log.restored.events))

      const hint = "Write what the catalog's encodeCurrentEvent returns, one row to a line. DSH refuses any other key."
      same('rows', (await rowsAt(logPath(context), hint)).slice(1), log.rows, hint)
    },
  }),

  ...check('encodings/packed-rows-are-expanded', {
    title: 'packed chunk rows in a v0 or v1 log are read as their events',
    rules: ['ROW-1'],
    needs: ['files'],
    async run(context) {
      const { currentLog } = await samplesFor(context)
      const provider = await context.mount()
      for (const version of await packedVersions(context)) {
        const members = { id: `from-v${version}` }
        const isCurrent = version === context.formatVersion
        const log = isCurrent ? currentLog(conversation, members) : await historicalLog(context, { version, members })
        await plantFile(context, log)

        const hint = 'A text-chunks row has seq0 in place of seq and stands for several events. Let the catalog decode it.'
        sameLog(await succeeds(load(provider, log.id), hint), log.restored, hint)
      }
    },
  }),

  ...check('encodings/references-are-written-as-ranges', {
    title: 'runs in an increasing sourceEventSeqs are written as ranges, and any other list as it is',
    rules: ['ROW-2'],
    needs: ['files'],
    variants: REFERENCES,
    async run(context, { flat, stored }) {
      await mountStored(context, (await logCiting(context, flat, flat)).restored.events)

      const hint = "Write what the catalog's encodeCurrentEvent returns. It packs runs of three or more, and never sorts."
      const row = (await rowsAt(logPath(context), hint)).find((row) => 'sourceEventSeqs' in row)
      same('stored sourceEventSeqs', row?.sourceEventSeqs, stored, hint)
    },
  }),

  ...check('encodings/references-are-read-flat', {
    title: 'sourceEventSeqs is read as a flat list, whether or not it is stored with ranges',
    rules: ['ROW-2'],
    needs: ['files'],
    async run(context) {
      const flat = [1, 2, 3, 5]
      for (const stored of [flat, [[1, 3], 5]]) {
        const log = await logCiting(context, flat, stored)
        await plantText(context, [toLines([log.header]), toLines(log.rows)])

        const hint = 'Expand each [first, last] pair when reading. Callers never see ranges.'
        sameLog(await succeeds(loadFresh(context, ID), hint), log.restored, hint)
      }
    },
  }),

  ...check('encodings/bad-references-are-refused', {
    title: 'a sourceEventSeqs that repeats a seq or points forward is refused',
    rules: ['ROW-2'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, 2)
      for (const stored of [[1, 1], [[1, 99]]]) {
        const log = await logCiting(context, [1], stored)
        await plantText(context, [toLines([log.header]), toLines(log.rows)])

        const hint = `Let the catalog decode each row. This one has sourceEventSeqs ${JSON.stringify(stored)}.`
        await rejects(loadFresh(context, ID), hint)
      }
    },
  }),

  ...check('encodings/frames-decode-alone', {
    title: 'each frame decodes by itself, and together they hold the raw log',
    rules: ['ZST-1'],
    needs: ['zstd'],
    async run(context) {
      const { logOf, turns } = await samplesFor(context)
      const { header, rows } = logOf(turns(2))

      const text = (await writtenFrames(context)).map((frame) => frame.text).join('')

      const hint = 'Compress the text of the raw log, and nothing else.'
      same('the text ends with LF', text.endsWith('\n'), true, hint)
      same('rows', await rowsAt(logPath(context), hint), [header, ...rows], hint)
    },
  }),

  ...check('encodings/every-frame-is-read', {
    title: 'a log of many frames is read to its end',
    rules: ['ZST-1'],
    needs: ['zstd'],
    async run(context) {
      const log = (await samplesFor(context)).currentLog(emptyTurns(3))
      plantBytes(logPath(context), await encodeLog(log.header, log.rows.map((row) => [row]), 'zstd'))

      const hint = "Walk the file frame by frame. Node's zstdDecompress stops after the first frame, without an error."
      sameLog(await succeeds(loadFresh(context, ID), hint), log.restored, hint)
    },
  }),

  ...check('encodings/header-has-own-frame', {
    title: 'the first frame holds the header line and nothing else',
    rules: ['ZST-2'],
    needs: ['zstd'],
    async run(context) {
      const [first] = await writtenFrames(context)

      const hint = 'Compress the header line by itself, so that stat and list need decode only that.'
      same('the first frame', first?.text, `${first?.text.split('\n')[0]}\n`, hint)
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
      for (const { start, checksummed, text } of await writtenFrames(context)) {
        same(`the frame at byte ${start} has a checksum`, checksummed, true, 'Set ZSTD_c_checksumFlag when compressing.')
        same(`the frame at byte ${start} ends a line`, /(^|\n)$/.test(text), true, 'Start a frame only between lines.')
      }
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

      const kept = bytesAt(logPath(context)).subarray(0, earlier.length).equals(earlier)
      const hint = 'Add a frame at the end of the file. Recompressing the log puts all of it at risk at every append.'
      same(`the first ${earlier.length} bytes are unchanged`, kept, true, hint)
    },
  }),

  ...check('encodings/mixed-root-is-refused', {
    title: 'a root that holds a log in the other encoding refuses calls for every id',
    rules: ['MIX-1'],
    needs: ['files'],
    variants: ROOT_CALLS,
    async run(context, call) {
      const { currentLog, header } = await samplesFor(context)
      const other = { ...context, compression: context.compression === 'zstd' ? 'none' : 'zstd' } as const
      await plantFile(context, currentLog())
      await plantFile(other, currentLog(undefined, { id: 'other', cwd: '/elsewhere' }))
      const disk = snapshot(context.root)

      const provider = await succeeds(context.mount(), 'Let the mount succeed, and refuse the calls.')

      const hint = 'Scan the root for the other suffix before the first call. Skipping such logs makes them seem lost.'
      await rejects(call(provider, header()), hint)
      unchanged(disk, 'Never convert a log to the other encoding.')
    },
  }),
]

/** A log whose one message cites the events `flat`, with `stored` in its row. */
async function logCiting(context: CheckContext, flat: number[], stored: unknown[]): Promise<SampleLog> {
  const citing = { ...userMessage('Sum up.'), sourceEventSeqs: flat }
  const log = (await samplesFor(context)).currentLog((version) => [...emptyTurns(5)(version), ...turn(6, ...step(6, citing))])
  return { ...log, rows: log.rows.map((row) => ('sourceEventSeqs' in row ? { ...row, sourceEventSeqs: stored } : row)) }
}

/** The frames of a log that the provider wrote in two batches. */
async function writtenFrames(context: CheckContext): Promise<{ start: number; checksummed: boolean; text: string }[]> {
  const { header, turn } = await samplesFor(context)
  await store(await context.mount(), header(), turn(1), turn(2))
  const bytes = bytesAt(logPath(context))
  return Promise.all(
    walkFrames(bytes).map(async ({ start, end, state, checksummed }) => {
      const plaintext = state === 'complete' ? await decodeFrames(bytes.subarray(start, end)) : undefined
      if (plaintext) return { start, checksummed, text: plaintext.toString() }
      return fail({
        expected: `a complete Zstandard frame at byte ${start}`,
        observed: `${state === 'complete' ? 'an undecodable' : `a ${state}`} frame`,
        hint: 'Write standard frames with no dictionary, no skippable frame and nothing in between.',
      })
    }),
  )
}
