// Publication against a rival that takes the successor's name first, or a source that grows meanwhile.

import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Artifact } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { before } from '../../src/harness/faults/traps.ts'
import { encodeText, toLines } from '../../src/logs/bytes/encode.ts'
import { rejectionOf, rejects, sameLog, succeeds } from '../support/expect.ts'
import { NEVER_REPLACE } from '../support/hints.ts'
import { historicalLog, plantHistorical, staging } from '../support/history.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { load, loadFresh } from '../support/sessions.ts'
import { isAbsent, type Snapshot, snapshot, unchanged } from '../support/snapshot.ts'
import { conversation, type Sample, turn } from '../support/stories.ts'

/** Takes the successor's name, knowing the bytes that the provider has staged. */
type Rival = (target: string, staged: Buffer, scratchDir: string) => void

const UNEQUAL_RIVALS: Record<string, Rival> = {
  shorter: (target, staged) => writeFileSync(target, staged.subarray(0, -1)),
  different(target, staged) {
    // A digit of the last event's time in a raw log, which leaves it valid, and otherwise a byte of the checksum.
    const time = staged.lastIndexOf('"time":')
    const index = time < 0 ? staged.length - 1 : time + '"time":1'.length
    writeFileSync(target, staged.with(index, staged.readUInt8(index) ^ 1))
  },
}

export const races: Check[] = [
  ...check('publication/equal-rival-is-accepted', {
    title: "when a rival publishes the same bytes first, the open succeeds on the rival's file",
    rules: ['RAC-1'],
    needs: ['files', 'history'],
    async run(context) {
      const { outcome, rivalEntry, migration } = await race(context, (target, staged) => writeFileSync(target, staged))

      const hint = 'On EEXIST, compare the existing file with the stage, and go on with it if the bytes are equal.'
      sameLog(await succeeds(outcome, hint), migration, hint)
      unchanged(rivalEntry, NEVER_REPLACE)
    },
  }),

  ...check('publication/unequal-rival-is-refused', {
    title: "when a rival publishes other bytes first, the open rejects and spares the rival's file",
    rules: ['RAC-2'],
    needs: ['files', 'history'],
    variants: UNEQUAL_RIVALS,
    run: (context, rival) => losesTo(context, rival, 'EEXIST does not prove an equal successor. Compare every byte.'),
  }),

  ...check('publication/rival-directory-is-refused', {
    title: "when a directory takes the successor's name first, the open rejects and spares it",
    rules: ['RAC-3'],
    needs: ['files', 'history'],
    run: (context) => losesTo(context, (target) => mkdirSync(target), 'On EEXIST, accept only a regular file.'),
  }),

  ...check('publication/rival-symlink-is-refused', {
    title: "when a symbolic link to the right bytes takes the successor's name first, the open rejects and spares it",
    rules: ['RAC-3'],
    needs: ['files', 'history', 'posix'],
    run(context) {
      const rival: Rival = (target, staged, scratchDir) => {
        writeFileSync(join(scratchDir, 'elsewhere'), staged)
        symlinkSync(join(scratchDir, 'elsewhere'), target)
      }
      return losesTo(
        context,
        rival,
        'On EEXIST, examine the name with lstat, not stat, and accept only a regular file.',
      )
    },
  }),

  ...check('publication/rival-with-appends-is-never-replaced', {
    title: 'a successor that a rival has published and appended to is never replaced',
    rules: ['PUB-7'],
    needs: ['files', 'history'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      const next = turnAfter((await historicalLog(context)).restored.events)
      const appended = await encodeText(toLines(next), context.compression)

      // No rule says whether such a rival counts as equal, so the open may go either way.
      const { rivalEntry } = await race(context, (target, staged) => {
        writeFileSync(target, Buffer.concat([staged, appended]))
      })

      unchanged(rivalEntry, NEVER_REPLACE)
    },
  }),

  ...check('publication/grown-source-is-never-published-stale', {
    title: 'events that reach the source while it is being migrated are not lost',
    rules: ['RAC-6'],
    needs: ['files', 'history'],
    async run(context) {
      const { log, source, target } = await plantHistorical(context)
      const story: Sample = (version) => [...conversation(version), ...turn(2)]
      const grown = await historicalLog(context, { story })
      const growth = await encodeText(toLines(grown.rows.slice(log.rows.length)), context.compression)
      const provider = await context.mount()

      const { outcome } = await context.watch(
        () => load(provider, ID, 'write'),
        before(staging(source), 'an older build appends to the source', () => appendFileSync(source, growth)),
      )

      const hint =
        'Just before linking, stat the source again. If it has changed, drop the stage and start over or reject.'
      const refusal = await rejectionOf(outcome)
      if (refusal) isAbsent(target, hint)
      sameLog(await succeeds(refusal ? load(provider, ID, 'write') : outcome, hint), grown.restored, hint)
      sameLog(await loadFresh(context, ID), grown.restored, hint)
    },
  }),
]

interface Race {
  outcome: Promise<Artifact>
  rivalEntry: Snapshot
  migration: Artifact
}

/** Lets the rival act at the last moment: any earlier, and its file would simply be the highest generation. */
async function race(context: CheckContext, rival: Rival): Promise<Race> {
  const { log, target } = await plantHistorical(context)
  const provider = await context.mount()
  let rivalEntry = snapshot(target)
  const { outcome } = await context.watch(
    () => load(provider, ID, 'write'),
    before(
      ({ creates, path, from }) => creates && path === target && from !== undefined,
      'a rival takes the name',
      ({ from }) => {
        rival(target, readFileSync(from as string), context.scratchDir)
        rivalEntry = snapshot(target)
      },
    ),
  )
  return { outcome, rivalEntry, migration: log.restored }
}

async function losesTo(context: CheckContext, rival: Rival, hint: string): Promise<void> {
  const { outcome, rivalEntry } = await race(context, rival)
  unchanged(rivalEntry, NEVER_REPLACE)
  await rejects(outcome, hint)
}
