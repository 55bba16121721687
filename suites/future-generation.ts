// Logs that a newer build has written.

import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import {
  ALREADY_EXISTS,
  CORRUPT,
  refuses,
  rejectionOf,
  rejects,
  same,
  says,
  succeeds,
  UNSUPPORTED,
} from './support/expect.ts'
import { plantRefused } from './support/history.ts'
import { plant, plantFile, plantText } from './support/planting.ts'
import { CWD, ID } from './support/released-logs.ts'
import { FIRST_WITH_GENERATIONS, needsFormat, samplesFor } from './support/samples.ts'
import { ACCESSES, listedIds, load } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'
import { foreignEvent } from './support/stories.ts'

const UPGRADE_PHRASE = 'the log was written by a newer harness — upgrade the harness to open it'
const OMIT = 'Leave out of list any log whose header you cannot translate.'
const NO_FALLBACK = 'Choose the highest generation by name alone. Falling back would hide events and fork the history.'

export const futureGeneration: Check[] = [
  ...check('future-generation/open-says-upgrade', {
    title: 'a newer format is refused as unsupported, with the advice to upgrade',
    rules: ['ERR-2'],
    needs: ['plant'],
    variants: { read: 'read', write: 'write' } as const,
    async run(context, access) {
      await plant(context, (await samplesFor(context)).futureLog())
      const provider = await context.mount()

      const hint =
        'Compare the stored version with your own during open. Users search for this phrase; its dash is U+2014.'
      says(await refuses(provider.open(ID, access), UNSUPPORTED, hint), UPGRADE_PHRASE, hint)
    },
  }),

  ...check('future-generation/blocks-fallback', {
    title: 'a newer generation is refused even when an older one is readable',
    rules: ['GEN-4'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      const { currentLog, futureLog } = await samplesFor(context)
      await plantFile(context, currentLog())
      await plantFile(context, futureLog())
      const provider = await context.mount()

      for (const access of ACCESSES) await rejects(provider.open(ID, access), NO_FALLBACK)
      same('listed ids', await succeeds(listedIds(provider), OMIT), [], NO_FALLBACK)
    },
  }),

  ...check('future-generation/versions-compare-as-numbers', {
    title: 'generation 100 outranks the current one, although its name sorts first',
    rules: ['GEN-3'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      const { currentLog, futureLog } = await samplesFor(context)
      await plantFile(context, currentLog())
      await plantFile(context, futureLog(100))

      const hint = 'Parse every digit of the version in each name, and compare the numbers.'
      await refuses((await context.mount()).open(ID, 'read'), UNSUPPORTED, hint)
    },
  }),

  ...check('future-generation/keeps-id-taken', {
    title: 'create refuses an id that only a newer generation holds',
    rules: ['GEN-6'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      const { header, futureLog } = await samplesFor(context)
      await plantFile(context, futureLog())

      const hint = 'In create, look for any generation name, without reading the file.'
      await refuses((await context.mount()).create(header()), ALREADY_EXISTS, hint)
    },
  }),

  ...check('future-generation/stat-refuses-and-list-omits', {
    title: 'stat refuses a newer format as unsupported, and list leaves it out',
    rules: ['ENT-3'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      await plantFile(context, (await samplesFor(context)).futureLog())
      const provider = await context.mount()

      await refuses(provider.stat(ID), UNSUPPORTED, 'A snapshot would misreport the log, and undefined would deny it.')
      same('listed ids', await succeeds(listedIds(provider), OMIT), [], OMIT)
    },
  }),

  ...check('future-generation/unreadable-header-is-corrupt', {
    title: 'a newer name over a header that is not JSON is corrupt, and is not listed',
    rules: ['ENT-4'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, FIRST_WITH_GENERATIONS)
      await plantText(context, 'not JSON\n', { version: context.formatVersion + 1 })
      const provider = await context.mount()

      const hint = 'The name alone does not prove a newer format. Read the header before calling a log unsupported.'
      same('snapshot', await provider.stat(ID), undefined, hint)
      same('listed ids', await listedIds(provider), [], hint)
      await refuses(provider.open(ID, 'read'), CORRUPT, hint)
    },
  }),

  ...check('future-generation/unfamiliar-header-is-not-corrupt', {
    title: 'a newer header is unsupported, whatever its shape',
    rules: ['HDR-6'],
    needs: ['files'],
    async run(context) {
      const version = context.formatVersion + 38
      const header = { type: 'session', version, id: ID, cwd: CWD }
      await plantFile(context, { id: ID, version, header, rows: [] })

      const hint = "Look at the header's version first. You cannot know which members a newer format needs."
      await refuses((await context.mount()).open(ID, 'read'), UNSUPPORTED, hint)
    },
  }),

  ...check('future-generation/stays-untouched', {
    title: 'refusing a newer generation leaves its file as it is',
    rules: ['REP-7'],
    needs: ['files'],
    async run(context) {
      const log = snapshot(await plantFile(context, (await samplesFor(context)).futureLog()))
      const provider = await context.mount()

      for (const access of ACCESSES) await rejectionOf(load(provider, ID, access))

      unchanged(log, 'Leave a refused log where it is, as it is. The build that wrote it still needs it.')
    },
  }),

  ...check('future-generation/refusal-names-the-file', {
    title: 'an unsupported log is named in the location and in the message',
    rules: ['ERR-5'],
    needs: ['files'],
    variants: { 'newer-format': true, 'unknown-type': false },
    async run(context, isNewer) {
      const { futureLog, logOf, turnAfter } = await samplesFor(context)
      const log = isNewer ? futureLog() : logOf(turnAfter([], foreignEvent({}, {})))
      const path = await plantFile(context, log)

      await refusalNames(context, path)
    },
  }),

  ...check('future-generation/refusal-names-the-file/refused-migration', {
    title: 'a log that migration refuses is named in the location and in the message',
    rules: ['ERR-5'],
    needs: ['files', 'history'],
    run: async (context) => refusalNames(context, await plantRefused(context)),
  }),
]

async function refusalNames(context: CheckContext, path: string): Promise<void> {
  const hint = 'Give the error { kind: "jsonl", path } as `location`, and end its message with "(raw log: <path>)".'
  const error = await refuses(load(await context.mount(), ID), UNSUPPORTED, hint)

  same('error.location', error.location, { kind: 'jsonl', path }, hint)
  says(error, `(raw log: ${path})`, hint)
}
