// Damage that is not a torn tail. It must be reported, never papered over.

import type { StoredLog } from '../src/contract/adapter.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { encodeLog, toLines } from '../src/logs/bytes/encode.ts'
import { walkFrames } from '../src/logs/bytes/frames.ts'
import { CORRUPT, refuses, rejectionOf, same, succeeds, UNSUPPORTED } from './support/expect.ts'
import { migratedVersions, oldLog } from './support/history.ts'
import { bytesOf, logPath, plantBytes, plantFile, plantText } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { ACCESSES, listedIds, load, loadFresh } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'
import { emptyTurns, foreignEvent } from './support/stories.ts'

/** Spoils the second of a log's body lines, which a `turn/end` follows. */
type Damage = (lines: string[]) => string[]

const notJson: Damage = (lines) => lines.with(1, 'not JSON\n')

const BODY_DAMAGE: Record<string, Damage> = {
  'not-json': notJson,
  'blank-line': (lines) => lines.toSpliced(1, 0, '\n'),
  'missing-seq': (lines) => lines.toSpliced(1, 1),
  'repeated-seq': (lines) => lines.toSpliced(1, 0, ...lines.slice(0, 1)),
}

const BAD_HEADERS: Record<string, string[]> = {
  empty: [],
  'not-json': ['not JSON\n'],
  'wrong-shape': ['{"type":"not a session"}\n'],
}

const COMMITTED_HINT = 'A turn/end after a bad row shows that the row is no torn tail. Refuse the log; skip nothing.'

export const corruption: Check[] = [
  ...check('corruption/bad-row-before-turn-end', {
    title: 'a bad row with a turn/end after it makes the log corrupt',
    rules: ['DMG-2'],
    needs: ['files'],
    variants: BODY_DAMAGE,
    async run(context, damage) {
      await plantDamaged(context, (await samplesFor(context)).currentLog(), damage)

      await refusedAsCorrupt(context, COMMITTED_HINT)
    },
  }),

  ...check('corruption/bad-row-in-old-log', {
    title: 'a bad row with a turn/end after it makes a historical log corrupt too',
    rules: ['DMG-2'],
    needs: ['files', 'history'],
    async run(context) {
      for (const version of await migratedVersions(context)) {
        const log = oldLog(version, emptyTurns(2), { id: `from-v${version}` })
        await plantDamaged(context, log, notJson)

        await refusedAsCorrupt(context, COMMITTED_HINT, log.id)
      }
    },
  }),

  ...check('corruption/wrong-checksum', {
    title: 'a complete frame with a wrong checksum makes the log corrupt',
    rules: ['DMG-6'],
    needs: ['zstd'],
    variants: { 'middle-frame': -2, 'last-frame': -1 },
    async run(context, position) {
      const { logOf, turn } = await samplesFor(context)
      const bytes = await encodeLog(logOf([]).header, [logOf(turn(1)).rows, logOf(turn(2)).rows], 'zstd')
      const index = (walkFrames(bytes).at(position)?.end ?? 0) - 1
      plantBytes(logPath(context), Buffer.from(bytes.with(index, bytes.readUInt8(index) ^ 1)))

      await refusedAsCorrupt(context, 'Verify every checksum. Only a frame that the file ends inside is a torn tail.')
    },
  }),

  ...check('corruption/frame-ends-inside-line', {
    title: 'complete frames that end inside a line make the log corrupt',
    rules: ['DMG-7'],
    needs: ['zstd'],
    async run(context) {
      const { header, rows } = (await samplesFor(context)).currentLog()
      await plantText(context, [toLines([header]), toLines(rows).slice(0, -1)])

      await refusedAsCorrupt(context, 'No crash cuts a line and still completes its frame, so this is not a torn tail.')
    },
  }),

  ...check('corruption/incomplete-header', {
    title: 'a file that ends anywhere inside its header is corrupt, not absent',
    rules: ['DMG-11'],
    needs: ['files'],
    async run(context) {
      const header = await bytesOf(context, (await samplesFor(context)).logOf([]))

      for (let length = 0; length < header.length; length++) {
        plantBytes(logPath(context), header.subarray(0, length))
        const provider = await context.mount()
        const hint = `The file has ${length} of the header's ${header.length} bytes. Calling it absent invites overwriting it.`
        await refuses(provider.open(ID, 'read'), CORRUPT, hint)
        await provider.retire()
        context.cut(length, 'corrupt')
      }
    },
  }),

  ...check('corruption/refused-log-is-untouched', {
    title: 'refusing a corrupt log leaves its file as it is',
    rules: ['REP-7'],
    needs: ['files'],
    async run(context) {
      await plantDamaged(context, (await samplesFor(context)).currentLog(), notJson)
      const log = snapshot(logPath(context))

      for (const access of ACCESSES) await rejectionOf(loadFresh(context, ID, access))

      unchanged(log, 'Do not truncate, move or repair a corrupt log. Its owner may be able to recover it.')
    },
  }),

  ...check('corruption/bad-body-is-still-listed', {
    title: 'a log with a good header and a corrupt body shows in stat and list, and does not open',
    rules: ['ENT-1', 'GEN-8'],
    needs: ['files'],
    async run(context) {
      await plantDamaged(context, (await samplesFor(context)).currentLog(), notJson)
      const provider = await context.mount()

      const hint = 'In stat and list, read the header and nothing after it.'
      same('stat header.id', (await succeeds(provider.stat(ID), hint))?.header.id, ID, hint)
      same('listed ids', await succeeds(listedIds(provider), hint), [ID], hint)
      await refuses(load(provider, ID), [CORRUPT, UNSUPPORTED], COMMITTED_HINT)
    },
  }),

  ...check('corruption/bad-header-is-not-listed', {
    title: 'a log without a usable header is left out of stat and list, and is corrupt on open',
    rules: ['ENT-2'],
    needs: ['files'],
    variants: BAD_HEADERS,
    async run(context, text) {
      await plantText(context, text)
      const provider = await context.mount()

      const hint = 'With no usable header, give undefined from stat and skip the log in list, but report it in open.'
      same('snapshot', await succeeds(provider.stat(ID), hint), undefined, hint)
      same('listed ids', await succeeds(listedIds(provider), hint), [], hint)
      await refuses(provider.open(ID, 'read'), CORRUPT, hint)
    },
  }),

  ...check('corruption/neighbours-are-unaffected', {
    title: 'damaged and refused logs do not stop other sessions from being listed or opened',
    rules: ['ENT-11'],
    needs: ['files'],
    async run(context) {
      const { currentLog, futureLog, logOf, turnAfter, turns } = await samplesFor(context)
      const future = futureLog()
      await plantDamaged(context, currentLog(undefined, { id: 'bad-body' }), notJson)
      await plantFile(context, logOf(turnAfter([], foreignEvent({}, {})), { id: 'unknown-type' }))
      await plantText(context, [], { id: 'empty' })
      await plantText(context, 'not JSON\n', { id: 'bad-header' })
      await plantText(context, 'not JSON\n', { id: 'future-bad-header', version: future.version })
      await plantFile(context, { ...future, id: 'future', header: { ...future.header, id: 'future' } })
      await plantFile(context, currentLog())
      const provider = await context.mount()

      const hint = "Handle each session's faults by themselves. One bad log must not take the others with it."
      same('the healthy session is listed', (await succeeds(listedIds(provider), hint)).includes(ID), true, hint)
      same('events', (await succeeds(load(provider, ID, 'write'), hint)).events, turns(2), hint)
    },
  }),
]

function plantDamaged(
  context: CheckContext,
  { id, version, header, rows }: StoredLog,
  damage: Damage,
): Promise<string> {
  const lines = damage(rows.map((row) => toLines([row])))
  return plantText(context, [toLines([header]), lines.join('')], { id, version })
}

async function refusedAsCorrupt(context: CheckContext, hint: string, id = ID): Promise<void> {
  for (const access of ACCESSES) await refuses(loadFresh(context, id, access), CORRUPT, hint)
}
