// An older generation is the user's way back to an older build, so nothing may touch it.

import { truncateSync } from 'node:fs'
import { type Check, check } from '../src/harness/check.ts'
import { creating } from '../src/harness/faults/step.ts'
import { failing } from '../src/harness/faults/traps.ts'
import { encodeLog } from '../src/logs/bytes/encode.ts'
import { prefixOf, rejectionOf, same, sameLog, succeeds } from './support/expect.ts'
import { ONLY_READ } from './support/hints.ts'
import {
  historicalLog,
  newestMigratedVersion,
  oldLog,
  olderVersions,
  plantEachFormat,
  plantFamily,
  plantHistorical,
  plantRefused,
} from './support/history.ts'
import { rowsAt } from './support/log-files.ts'
import { logPath, plantBytes, plantFile } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { ACCESSES, extend, load, loadFresh, readAll } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'
import {
  conversation,
  emptyTurns,
  foreignEvent,
  fork,
  numbered,
  question,
  type Sample,
  turn,
} from './support/stories.ts'

export const sourcePreservation: Check[] = [
  ...check('source-preservation/after-migration', {
    title: 'a source in any older format keeps its path, bytes, inode and time through migration and appends',
    rules: ['PUB-3'],
    needs: ['files', 'history'],
    variants: { conversation, fork },
    async run(context, story) {
      const { turnAfter } = await samplesFor(context)
      const planted = await plantEachFormat(context, story)
      const provider = await context.mount()

      for (const { log, source } of planted) {
        const original = snapshot(source)
        await extend(provider, log.id, turnAfter((await load(provider, log.id)).events))
        unchanged(original, ONLY_READ)
      }
    },
  }),

  ...check('source-preservation/after-failed-publication', {
    title: 'the source is unchanged when the successor cannot be published',
    rules: ['PUB-3'],
    needs: ['files', 'history'],
    async run(context) {
      const { source, target } = await plantHistorical(context)
      const provider = await context.mount()
      const original = snapshot(source)

      await context.watch(() => load(provider, ID, 'write'), failing(creating(target), 'EIO'))

      unchanged(original, ONLY_READ)
    },
  }),

  ...check('source-preservation/after-refusal', {
    title: 'a source that migration refuses is unchanged',
    rules: ['REP-7', 'PUB-3'],
    needs: ['files', 'history'],
    async run(context) {
      const original = snapshot(await plantRefused(context))

      for (const access of ACCESSES) await rejectionOf(loadFresh(context, ID, access))

      unchanged(original, 'Leave a refused log where it is, as it is. Another build may be able to read it.')
    },
  }),

  ...check('source-preservation/children', {
    title: "migrating a parent leaves its children's files unchanged",
    rules: ['PUB-3'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source, childFiles } = await plantFamily(context, await newestMigratedVersion(context))
      const originals = [source, ...childFiles].map((path) => snapshot(path))

      await loadFresh(context, log.id, 'write')

      for (const original of originals) unchanged(original, ONLY_READ)
    },
  }),

  ...check('source-preservation/torn-source', {
    title: 'a torn source keeps its tear, and the successor gets the events before it',
    rules: ['REP-6'],
    needs: ['files', 'history'],
    async run(context) {
      // Migration changes this story's length, so no offset in the source is right for the successor.
      const story: Sample = (version) => [...question(version), ...turn(2)]
      const { header, rows, version, restored } = await historicalLog(context, { story })
      const intact = await historicalLog(context, { story: question })
      const committed = await encodeLog(header, [intact.rows], context.compression)
      const whole = await encodeLog(header, [intact.rows, rows.slice(intact.rows.length)], context.compression)
      const source = plantBytes(logPath(context, { version }), whole)
      truncateSync(source, committed.length + 20)
      const original = snapshot(source)

      const hint = 'Recover a historical log in memory only, and publish what was recovered.'
      const writer = await succeeds((await context.mount()).open(ID, 'write'), hint)
      const events = await readAll(writer)

      prefixOf(events, restored.events, intact.restored.events.length, hint)
      await rowsAt(logPath(context), hint)

      const forget = 'The tear belongs to the source. Do not repair the successor for it.'
      const next = numbered([foreignEvent('resumed')], events.length)
      await succeeds(writer.append(next), forget)
      await writer.close()

      unchanged(original, hint)
      same('events', (await succeeds(loadFresh(context, ID), forget)).events, [...events, ...next], forget)
    },
  }),

  ...check('source-preservation/earlier-generations', {
    title: 'publishing leaves the generations below the source where they are',
    rules: ['PUB-7', 'GEN-5'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source } = await plantHistorical(context)
      const paths = [source]
      for (let version = 0; version < log.version; version++) {
        paths.push(await plantFile(context, oldLog(version, emptyTurns(1))))
      }
      const originals = paths.map((path) => snapshot(path))

      const served = await loadFresh(context, ID, 'write')

      for (const original of originals) unchanged(original, 'Never clean up older generations. Each serves some build.')
      sameLog(served, log.restored, 'Migrate from the highest generation.')
    },
  }),

  ...check('source-preservation/damaged-lower-generations', {
    title: 'damaged generations below the current one are neither read nor changed',
    rules: ['GEN-5'],
    needs: ['files', 'history'],
    async run(context) {
      const { currentLog, turnAfter, turns } = await samplesFor(context)
      await plantFile(context, currentLog())
      const damaged = olderVersions(context).map((version) => plantBytes(logPath(context, { version }), 'damaged\n'))
      const originals = damaged.map((path) => snapshot(path))
      const provider = await context.mount()

      const hint = 'Choose the generation by its name, and open no other.'
      same('listed sessions', (await succeeds(provider.list(), hint)).length, 1, hint)
      await succeeds(extend(provider, ID, turnAfter(turns(2))), hint)

      same('events', (await loadFresh(context, ID)).events, turns(3), hint)
      for (const original of originals) unchanged(original, hint)
    },
  }),

  ...check('source-preservation/current-log', {
    title: 'opening a current log without appending leaves it untouched',
    rules: ['PUB-9'],
    needs: ['files'],
    async run(context) {
      const log = snapshot(await plantFile(context, (await samplesFor(context)).currentLog(conversation)))

      for (const access of ACCESSES) await loadFresh(context, ID, access)

      unchanged(log, 'Do not rewrite or touch a log when it is opened or closed.')
    },
  }),
]
