// Which file in a session's directory is the log, and how soon a change on disk shows.

import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Check, check } from '../src/harness/check.ts'
import { generationsAmong } from '../src/logs/bytes/layout.ts'
import { ALREADY_EXISTS, NOT_FOUND, refuses, rejects, same, sameLog, succeeds, under } from './support/expect.ts'
import { oldLog, olderVersions, plantEachFormat, plantHistorical } from './support/history.ts'
import { bytesOf, logPath, plantBytes, plantFile, plantText } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { FIRST_WITH_GENERATIONS, needsFormat, samplesFor } from './support/samples.ts'
import { ACCESSES, extend, listedIds, load, loadFresh, mountStored, store } from './support/sessions.ts'
import { namesIn, snapshot, unchanged } from './support/snapshot.ts'
import { emptyTurns } from './support/stories.ts'

const LOOKALIKE_STEMS = ['session.v0', 'session.v01', 'session.V9', 'session.v9.backup', 'session.v9007199254740992']

export const generations: Check[] = [
  ...check('generations/new-session-has-current-name', {
    title: 'a new session is stored under the name of the current generation, and no other',
    rules: ['GEN-1', 'GEN-7'],
    needs: ['files'],
    async run(context) {
      const { formatVersion, compression } = context
      const name = `session${formatVersion === 0 ? '' : `.v${formatVersion}`}.jsonl${compression === 'zstd' ? '.zstd' : ''}`

      await mountStored(context)

      const names = namesIn(dirname(logPath(context)))
      const hint = `Write format ${formatVersion} as ${name} alone. An older name would mislead an older build.`
      if (!names.includes(name)) same('files', names, [name], hint)
      const generations = generationsAmong(names).map((file) => file.name)
      await under('GEN-7', () => same('generations', generations, [name], hint))
    },
  }),

  ...check('generations/lookalike-names-are-ignored', {
    title: 'a name that only resembles a generation is not read and does not take the id',
    rules: ['GEN-2'],
    needs: ['files'],
    async run(context) {
      const { currentLog, header, turn } = await samplesFor(context)
      const path = logPath(context)
      const suffix = context.compression === 'zstd' ? '.jsonl.zstd' : '.jsonl'
      const lookalikes = [`${path}.0a1b2c.tmp`, ...LOOKALIKE_STEMS.map((stem) => join(dirname(path), stem + suffix))]
      const bytes = await bytesOf(context, currentLog())
      for (const lookalike of lookalikes) plantBytes(lookalike, bytes)
      const provider = await context.mount()

      const hint =
        'Match the whole name: session.jsonl, or session.v<N>.jsonl with a safe N above 0 and no leading zero.'
      same('listed ids', await succeeds(listedIds(provider), hint), [], hint)
      await refuses(provider.open(ID, 'read'), NOT_FOUND, hint)
      await succeeds(store(provider, header(), turn(1)), hint)
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, turn(1), hint)
    },
  }),

  ...check('generations/highest-is-used', {
    title: 'the highest generation is used, even when lower ones are longer and more recent',
    rules: ['GEN-3'],
    needs: ['files', 'history'],
    async run(context) {
      const log = (await samplesFor(context)).currentLog(emptyTurns(1), { agentPreset: 'highest' })
      await plantFile(context, log)
      for (const version of olderVersions(context)) {
        plantBytes(logPath(context, { version }), await bytesOf(context, oldLog(version, emptyTurns(3))))
      }
      const provider = await context.mount()

      const hint = 'Choose the generation by the number in its name, in stat, list and open alike.'
      same('stat header.agentPreset', (await provider.stat(ID))?.header.agentPreset, 'highest', hint)
      same(
        'listed presets',
        (await provider.list()).map(({ header }) => header.agentPreset),
        ['highest'],
        hint,
      )
      for (const access of ACCESSES) sameLog(await load(provider, ID, access), log.restored, hint)
    },
  }),

  ...check('generations/damaged-highest-blocks-fallback', {
    title: 'an unreadable current generation is refused even when an older one is readable',
    rules: ['GEN-4'],
    needs: ['files', 'history'],
    variants: { empty: [], 'not-json': ['not JSON\n'] },
    async run(context, text) {
      await plantHistorical(context)
      await plantText(context, text)
      const provider = await context.mount()

      const hint = 'Report the damage. Migrating the older generation again would silently drop what came after it.'
      for (const access of ACCESSES) await rejects(load(provider, ID, access), hint)
    },
  }),

  ...check('generations/damaged-file-keeps-id-taken', {
    title: 'create refuses an id whose only generation is unreadable',
    rules: ['GEN-6'],
    needs: ['files'],
    async run(context) {
      const { header } = await samplesFor(context)
      await plantText(context, [])

      const hint = 'In create, look for any generation name, without reading the file.'
      await refuses((await context.mount()).create(header()), ALREADY_EXISTS, hint)
    },
  }),

  ...check('generations/old-log-keeps-id-taken', {
    title: 'create refuses an id whose only generation is an older one',
    rules: ['GEN-6'],
    needs: ['files', 'history'],
    async run(context) {
      const { header } = await samplesFor(context)
      for (const version of olderVersions(context)) {
        await plantFile(context, oldLog(version, emptyTurns(1), { id: `from-v${version}` }))
      }
      const provider = await context.mount()

      const hint = 'In create, look for every generation name. A new current log would hide the older one for good.'
      for (const version of olderVersions(context)) {
        await refuses(provider.create(header({ id: `from-v${version}` })), ALREADY_EXISTS, hint)
      }
    },
  }),

  ...check('generations/stat-and-list-rescan', {
    title: 'stat and list show sessions that come and go on disk',
    rules: ['GEN-8'],
    needs: ['files'],
    async run(context) {
      const provider = await context.mount()
      const shows = async (ids: string[]): Promise<void> => {
        const hint = 'Scan the disk at every call. Other processes add and remove sessions.'
        same('listed ids', await listedIds(provider), ids, hint)
        same('stat header.id', (await provider.stat(ID))?.header.id, ids[0], hint)
      }

      await shows([])
      const path = await plantFile(context, (await samplesFor(context)).currentLog())
      await shows([ID])
      rmSync(dirname(path), { recursive: true })
      await shows([])
    },
  }),

  ...check('generations/stat-and-list-write-nothing', {
    title: 'stat and list do not migrate',
    rules: ['GEN-8'],
    needs: ['files', 'history'],
    async run(context) {
      const planted = await plantEachFormat(context)
      const provider = await context.mount()
      const disk = snapshot(context.root, { locks: true })

      await provider.list()
      for (const { log } of planted) await provider.stat(log.id)

      unchanged(disk, 'In stat and list, read the header line and translate it in memory.')
    },
  }),

  ...check('generations/deleted-successor-reselects-source', {
    title: 'after the successor is deleted, the next open selects the source again',
    rules: ['GEN-9'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, target } = await plantHistorical(context)
      const provider = await context.mount()
      await extend(provider, ID, (await samplesFor(context)).turnAfter(log.restored.events))
      await load(provider, ID)

      rmSync(target, { force: true })

      const hint = 'Select the generation anew at every open. Deleting the successor is how users undo a migration.'
      for (const access of ACCESSES) sameLog(await succeeds(load(provider, ID, access), hint), log.restored, hint)
    },
  }),

  ...check('generations/open-sees-other-instances-append', {
    title: 'an open shows what another instance has appended since the last one',
    rules: ['MEM-1'],
    needs: ['files'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await mountStored(context)
      await load(provider, ID)

      await extend(await context.mount(), ID, turn(2))

      const hint = "Use a cached log only while the file's inode, size and times are those that it was read at."
      for (const access of ACCESSES) same('events', (await load(provider, ID, access)).events, turns(2), hint)
    },
  }),

  ...check('generations/open-sees-new-generation', {
    title: 'an open shows a higher generation that has appeared since the last one',
    rules: ['MEM-1'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      const provider = await mountStored(context)
      await load(provider, ID)

      await plantFile(context, (await samplesFor(context)).futureLog())

      await rejects(load(provider, ID), 'Select the generation anew at every open, before consulting any cache.')
    },
  }),
]
