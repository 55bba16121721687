// Opening a historical log: what is served, and when and how its successor appears.

import { lstatSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { type Check, check } from '../../src/harness/check.ts'
import { failing } from '../../src/harness/faults/traps.ts'
import { includes, rejectionOf, same, sameLog, says, succeeds, UNSUPPORTED } from '../support/expect.ts'
import {
  migratedVersions,
  oldLog,
  olderVersions,
  plantEachFormat,
  plantFamily,
  plantHistorical,
  plantRefused,
  staging,
} from '../support/history.ts'
import { linesAt, rowsAt } from '../support/log-files.ts'
import { isMigration } from '../support/migrations.ts'
import { plant } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, load, loadFresh, readAll } from '../support/sessions.ts'
import { isPresent, shownNamesIn, snapshot, unchanged } from '../support/snapshot.ts'
import { conversation, emptyTurns, fork } from '../support/stories.ts'

const MIGRATION_HINT =
  "Serve and store exactly what the catalog's restore gives: its header, events and inherited count."
const WHOLE_HINT = 'Publish the successor only when it is complete.'

export const successor: Check[] = [
  ...check('publication/resume-oldest-log', {
    title: 'resuming the oldest log publishes a successor, spares the source, and appends to the successor',
    rules: ['PUB-1', 'PUB-3', 'PUB-9'],
    needs: ['files', 'history'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      const [version] = await migratedVersions(context)
      const { log, source, target } = await plantHistorical(context, { version })
      const original = snapshot(source)
      const next = turnAfter(log.restored.events)

      const writer = await (await context.mount()).open(ID, 'write')
      isPresent(target, 'Publish during the write open, not at the first append.')
      const published = await rowsAt(target, WHOLE_HINT)
      await writer.append(next)
      await writer.close()

      const hint = 'After publishing, write to the successor and never to the source.'
      unchanged(original, hint)
      same('rows added to the successor', (await rowsAt(target, hint)).length - published.length, next.length, hint)
      same('events', (await loadFresh(context, ID)).events, [...log.restored.events, ...next], hint)
    },
  }),

  ...check('publication/write-open-publishes', {
    title: 'a write open of any older format has published the successor by the time it resolves',
    rules: ['PUB-1'],
    needs: ['files', 'history'],
    async run(context) {
      const planted = await plantEachFormat(context)
      const provider = await context.mount()

      const hint = 'Publish during the write open, under the name of the current generation.'
      for (const { log, target } of planted) {
        await succeeds(provider.open(log.id, 'write'), hint)
        isPresent(target, hint)
      }
    },
  }),

  ...check('publication/read-open-writes-nothing', {
    title: 'reading a historical log changes nothing on disk',
    rules: ['PUB-2'],
    needs: ['files', 'history', 'on-write-open'],
    async run(context) {
      const planted = await plantEachFormat(context)
      const provider = await context.mount()
      const disk = snapshot(context.root, { locks: true })

      for (const { log } of planted) await readAll(await provider.open(log.id, 'read'))
      await provider.flush()

      const hint =
        "Migrate in memory for a reader. If read opens are meant to publish, declare publishes: 'on-any-open'."
      unchanged(disk, hint)
    },
  }),

  ...check('publication/read-open-publishes', {
    title: 'a read open of any older format publishes the successor',
    rules: ['PUB-2'],
    needs: ['files', 'history', 'on-any-open'],
    async run(context) {
      const planted = await plantEachFormat(context)
      const provider = await context.mount()

      const hint = "Publish during every open. If only write opens are meant to, declare publishes: 'on-write-open'."
      for (const { log, target } of planted) {
        await provider.open(log.id, 'read')
        isPresent(target, hint)
      }
    },
  }),

  ...check('publication/only-the-current-generation-appears', {
    title: 'migration adds the current generation, and no backup or format in between',
    rules: ['PUB-4'],
    needs: ['files', 'history'],
    async run(context) {
      const planted = await plantEachFormat(context)
      const provider = await context.mount()

      const hint = 'Run all the edges in memory and write only their result. The source is its own backup.'
      for (const { log, source, target } of planted) {
        await load(provider, log.id, 'write')
        same('files', shownNamesIn(dirname(source)).join(' '), namesOf(source, target), hint)
      }
    },
  }),

  ...check('publication/successor-equals-migration', {
    title: 'the migrating open and a fresh instance both give the migration of every older format',
    rules: ['PUB-5'],
    needs: ['files', 'history'],
    variants: { conversation, fork, empty: emptyTurns(0) },
    async run(context, story) {
      const planted = await plantEachFormat(context, story)
      const provider = await context.mount()

      for (const { log, target } of planted) {
        sameLog(await succeeds(load(provider, log.id, 'read'), MIGRATION_HINT), log.restored, MIGRATION_HINT)
        const served = await succeeds(load(provider, log.id, 'write'), MIGRATION_HINT)

        sameLog(served, log.restored, MIGRATION_HINT)
        const [header] = await rowsAt(target, WHOLE_HINT)
        same("the successor's version", header?.version, context.formatVersion, MIGRATION_HINT)
        same('the successor is a regular file', lstatSync(target).isFile(), true, 'Link the stage; do not symlink it.')
        same('the stored log', await succeeds(loadFresh(context, log.id), MIGRATION_HINT), served, MIGRATION_HINT)
      }
    },
  }),

  ...check('publication/headers-are-translated', {
    title: "stat, list and open give a historical header in the provider's own format",
    rules: ['API-15', 'GEN-8'],
    needs: ['files', 'history'],
    async run(context) {
      const planted = await plantEachFormat(context, fork)
      const provider = await context.mount()

      const hint = "Translate a stored header with the catalog's readHeader before handing it out."
      for (const { log } of planted) {
        const listed = (await provider.list()).find(({ header }) => header.id === log.id)
        includes('list header', listed?.header, log.restored.header, hint)
        includes('stat header', (await provider.stat(log.id))?.header, log.restored.header, hint)
        includes('handle.header', (await load(provider, log.id)).header, log.restored.header, hint)
      }
    },
  }),

  ...check('publication/old-format-migrates-or-says-why-not', {
    title: 'an older format is either migrated or refused in the words that DSH shows its users',
    rules: ['ERR-3'],
    needs: ['plant', 'history'],
    async run(context) {
      const phrase = `older than the supported v${context.formatVersion}, and this build ships no upgrade path for it`
      const hint = `Migrate the log, or reject with ${UNSUPPORTED} and the phrase "${phrase}".`
      for (const version of olderVersions(context)) {
        await context.withFreshStorage(async (fresh) => {
          await plant(fresh, oldLog(version, emptyTurns(1)))

          const refusal = await rejectionOf(loadFresh(fresh, ID))

          if (!refusal) return
          same(`error.name for a v${version} log`, refusal.name, UNSUPPORTED, hint)
          says(refusal, phrase, hint)
        })
      }
    },
  }),

  ...check('publication/success-leaves-no-stage', {
    title: 'no stage remains once the successor is published',
    rules: ['PUB-8'],
    needs: ['files', 'history'],
    async run(context) {
      const { source, target } = await plantHistorical(context)

      await (await context.mount()).open(ID, 'write')

      same(
        'files',
        shownNamesIn(dirname(source)).join(' '),
        namesOf(source, target),
        'Remove the stage after linking it.',
      )
    },
  }),

  ...check('publication/refusal-leaves-no-stage', {
    title: 'a refused migration leaves neither a stage nor a successor',
    rules: ['PUB-8'],
    needs: ['files', 'history'],
    async run(context) {
      const source = await plantRefused(context)

      await rejectionOf((await context.mount()).open(ID, 'write'))

      const hint = 'Finish and validate the migration before publishing, and remove the stage on every failure.'
      same('files', shownNamesIn(dirname(source)).join(' '), namesOf(source), hint)
    },
  }),

  ...check('publication/retry-after-failed-stage', {
    title: 'after the stage could not be created, the next write open publishes',
    rules: ['PUB-8'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source } = await plantHistorical(context)
      const provider = await context.mount()

      await context.watch(() => load(provider, ID, 'write'), failing(staging(source), 'ENOSPC'))

      const hint = 'Do not remember a failed migration: the disk may have room again.'
      sameLog(await succeeds(load(provider, ID, 'write'), hint), log.restored, hint)
    },
  }),

  ...check('publication/current-log-is-not-republished', {
    title: 'opening a migrated session again touches neither generation',
    rules: ['PUB-9'],
    needs: ['files', 'history'],
    async run(context) {
      const { source } = await plantHistorical(context)
      await loadFresh(context, ID, 'write')
      const disk = snapshot(dirname(source))

      await loadFresh(context, ID, 'read')
      await loadFresh(context, ID, 'write')

      unchanged(disk, 'Migrate only when the highest generation is historical, and write only when appending.')
    },
  }),

  ...check('publication/earlier-reader-follows-successor', {
    title: 'a reader from before publication sees the appends after it',
    rules: ['PUB-11'],
    needs: ['files', 'history', 'on-write-open'],
    async run(context) {
      const { events } = (await plantHistorical(context)).log.restored
      const next = (await samplesFor(context)).turnAfter(events)
      const provider = await context.mount()
      const reader = await provider.open(ID, 'read')
      await readAll(reader)

      await extend(provider, ID, next)

      const hint = 'Have a read handle look for a successor at each read, instead of keeping its migrated copy.'
      same('events', await readAll(reader), [...events, ...next], hint)
    },
  }),

  ...check('publication/migration-is-deterministic', {
    title: 'two equal roots migrate to the same text',
    rules: ['PUB-14'],
    needs: ['files', 'history'],
    async run(context) {
      const migrateRoot = (): Promise<string[]> =>
        context.withFreshStorage(async (fresh) => {
          const lines: string[] = []
          for (const { log, target } of await plantEachFormat(fresh, fork)) {
            await loadFresh(fresh, log.id, 'write')
            lines.push(...(await linesAt(target, WHOLE_HINT)))
          }
          return lines
        })

      const hint = 'Put no clock reading or random value into a successor. Racing publishers compare their bytes.'
      same('lines of the second migration', await migrateRoot(), await migrateRoot(), hint)
    },
  }),

  ...check('publication/parent-with-children', {
    title: 'a parent with subagent children migrates, and is stored as it was served',
    rules: ['PUB-5'],
    needs: ['files', 'history'],
    async run(context) {
      const provider = await context.mount()
      for (const version of await migratedVersions(context)) {
        const { log, children } = await plantFamily(context, version)

        const served = await succeeds(load(provider, log.id, 'write'), MIGRATION_HINT)

        await isMigration(
          context,
          served,
          log,
          children.map((fact) => ({ fact })),
        )
        same('the stored log', await succeeds(loadFresh(context, log.id), MIGRATION_HINT), served, MIGRATION_HINT)
      }
    },
  }),
]

function namesOf(...paths: string[]): string {
  return paths
    .map((path) => basename(path))
    .sort()
    .join(' ')
}
