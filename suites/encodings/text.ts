// The text of a log, and one encoding per root.

import { basename, dirname } from 'node:path'
import type { SessionPersistence } from '../../src/contract/api.ts'
import type { SessionHeader } from '../../src/formats/kernel/model.ts'
import { AWKWARD_TEXT } from '../../src/generators/awkward.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { toLines } from '../../src/logs/bytes/encode.ts'
import { rejects, same, sameLog, succeeds } from '../support/expect.ts'
import { historicalLog, oldLog, packedVersions } from '../support/history.ts'
import { linesAt, rowsAt } from '../support/log-files.ts'
import { logPath, plantFile, plantText } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { needsFormat, type SampleLog, samplesFor } from '../support/samples.ts'
import { load, loadFresh, mountStored } from '../support/sessions.ts'
import { snapshot, unchanged } from '../support/snapshot.ts'
import { conversation, emptyTurns, step, turn, userMessage } from '../support/stories.ts'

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

export const text: Check[] = [
  ...check('encodings/lines-are-compact-json', {
    title: 'each line is UTF-8, as JSON.stringify prints it, and ends with LF alone',
    rules: ['HDR-1'],
    needs: ['files'],
    async run(context) {
      const { messagesAfter } = await samplesFor(context)
      const text = AWKWARD_TEXT['non-ascii'] + AWKWARD_TEXT['line-breaks'] + AWKWARD_TEXT['lone-surrogates']
      await mountStored(context, messagesAfter([], `${text} </a> & \x7f`))

      const hint = 'Write JSON.stringify(row) + "\\n" as UTF-8: no byte-order mark, CR, spaces or further escapes.'
      const rows = await rowsAt(logPath(context), hint)

      same(
        'lines',
        await linesAt(logPath(context), hint),
        rows.map((row) => JSON.stringify(row)),
        hint,
      )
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

        const hint =
          'A text-chunks row has seq0 in place of seq and stands for several events. Let the catalog decode it.'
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

      const hint =
        "Write what the catalog's encodeCurrentEvent returns. It packs runs of three or more, and never sorts."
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

  ...check('encodings/mixed-root-is-refused', {
    title: 'a root that holds a log in the other encoding refuses calls for every id',
    rules: ['MIX-1'],
    needs: ['files'],
    variants: ROOT_CALLS,
    async run(context, call) {
      const { currentLog, header } = await samplesFor(context)
      const compression = context.compression === 'zstd' ? 'none' : 'zstd'
      const members = { id: 'other', cwd: '/elsewhere' }
      for (const stray of [currentLog(undefined, members), oldLog(0, emptyTurns(1), members)]) {
        await context.withFreshStorage(async (fresh) => {
          await plantFile(fresh, currentLog())
          const path = await plantFile({ ...fresh, compression }, stray)
          const disk = snapshot(dirname(path))

          const provider = await succeeds(fresh.mount(), 'Let the mount succeed, and refuse the calls.')

          const hint = `Scan the whole root for the other suffix, here ${basename(path)}. A skipped log seems lost.`
          await rejects(call(provider, header()), hint)
          unchanged(disk, 'Never convert a log to the other encoding.')
        })
      }
    },
  }),
]

/** A log whose one message cites the events `flat`, with `stored` in its row. */
async function logCiting(context: CheckContext, flat: number[], stored: unknown[]): Promise<SampleLog> {
  const citing = { ...userMessage('Sum up.'), sourceEventSeqs: flat }
  const log = (await samplesFor(context)).currentLog((version) => [
    ...emptyTurns(5)(version),
    ...turn(6, ...step(6, citing)),
  ])
  return { ...log, rows: log.rows.map((row) => ('sourceEventSeqs' in row ? { ...row, sourceEventSeqs: stored } : row)) }
}
