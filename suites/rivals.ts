// Another writer acts at every step: it takes the name that the provider is about to use, or extends the source.

import { appendFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { before } from '../src/harness/faults/traps.ts'
import { encodeText, toLines } from '../src/logs/bytes/encode.ts'
import { rejectionOf, rejects, same, succeeds } from './support/expect.ts'
import { explore, rehearsePublication, rehearseWrite, requireNaming, type Rehearsed } from './support/faults/explore.ts'
import { firstWrite, mountWorkload, perform, publication } from './support/faults/workloads.ts'
import { NEVER_REPLACE, ONLY_READ } from './support/hints.ts'
import { historicalLog } from './support/history.ts'
import { bytesAt } from './support/log-files.ts'
import { bytesOf, logPath, plantBytes } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { load, loadFresh, readAll } from './support/sessions.ts'
import { type Snapshot, snapshot, unchanged } from './support/snapshot.ts'
import { emptyTurns } from './support/stories.ts'

function untilNamed({ phase }: Rehearsed): [true] | [] {
  return phase === 'after-naming' ? [] : [true]
}

interface Successors {
  /** What the provider itself publishes. */
  own: Buffer
  /** A valid log with other events. */
  other: Buffer
}

const RIVALS: Record<string, (target: string, successors: Successors, context: CheckContext) => unknown> = {
  'same-bytes': (target, { own }) => plantBytes(target, own),
  'other-bytes': (target, { other }) => plantBytes(target, other),
  truncated: (target, { own }) => plantBytes(target, own.subarray(0, -9)),
  symlink: (target, { own }, { scratchDir }) => symlinkSync(plantBytes(join(scratchDir, 'elsewhere'), own), target),
  directory: (target) => mkdirSync(target),
}

function publicationMeets(name: keyof typeof RIVALS, rule: string): Check[] {
  return check(`rivals/publication/${name}`, {
    title: 'a successor that appears at any step of a publication is left alone, and never contradicted',
    rules: [rule, 'PUB-7'],
    needs: name === 'symlink' ? ['files', 'history', 'posix'] : ['files', 'history'],
    async run(context) {
      const workload = await publication(context)
      const { logOf, turns } = await samplesFor(context)
      const steps = await rehearsePublication(context, workload)
      await load(await mountWorkload(context, workload), ID, 'write')
      const other = logOf(turns(2).map((event) => ({ ...event, time: event.time + 1 })))
      const successors = { own: bytesAt(logPath(context)), other: await bytesOf(context, other) }

      await explore(context, steps, untilNamed, async ({ context, step, disturb }) => {
        const provider = await mountWorkload(context, workload)
        const source = snapshot(logPath(context, { version: workload.planted.version }))
        let rival!: Snapshot
        const arrive = () => {
          RIVALS[name]!(logPath(context), successors, context)
          rival = snapshot(logPath(context))
        }
        const { outcome } = await disturb(
          () => provider.open(ID, 'write'),
          (at) => before(at, `a rival publishes (${name})`, arrive),
        )

        // A torn log that was simply opened may have been repaired, which no rule holds back until the first append.
        const mayBeRepaired = name === 'truncated' && step.phase !== 'naming' && !(await rejectionOf(outcome))
        if (!mayBeRepaired) unchanged(rival, NEVER_REPLACE)
        unchanged(source, ONLY_READ)
        // Any earlier, the rival's file may simply be taken for the newest generation.
        if (step.phase === 'naming' && name === 'same-bytes') {
          await succeeds(outcome, 'When the name is taken by exactly the staged bytes, the rival did the same work.')
        } else if (step.phase === 'naming') {
          await rejects(outcome, 'When the name is taken, accept only a regular file with exactly the staged bytes.')
        }
        if (await rejectionOf(outcome)) return
        const hint = 'Serve what the newest generation holds, not a migration that lost the race.'
        same('events', await readAll(await outcome), (await succeeds(loadFresh(context, ID), hint)).events, hint)
      })
    },
  })
}

const creating = check('rivals/first-write', {
  title: 'a log that appears at any step of a first write is left alone, and the write is refused',
  rules: ['WRT-2'],
  needs: ['files'],
  async run(context) {
    const workload = await firstWrite(context)
    const { logOf, turns } = await samplesFor(context)
    const bytes = await bytesOf(context, logOf(turns(3)))
    const steps = await rehearseWrite(context, workload).then(requireNaming)

    await explore(context, steps, untilNamed, async ({ context, disturb }) => {
      const provider = await mountWorkload(context, workload)
      let rival!: Snapshot
      const arrive = () => void (rival = snapshot(plantBytes(logPath(context), bytes)))
      const { outcome } = await disturb(
        () => perform(provider, workload),
        (at) => before(at, 'a rival stores the same id', arrive),
      )

      unchanged(rival, NEVER_REPLACE)
      await rejects(outcome, 'The events were not stored, so the write must reject.')
    })
  },
})

const growing = check('rivals/source-grows', {
  title: 'events that reach the source at any step before the stage is synced are never left out of the successor',
  rules: ['RAC-6'],
  needs: ['files', 'history'],
  async run(context) {
    const workload = await publication(context)
    const { source } = workload
    const short = await historicalLog(context, { version: source.version, story: emptyTurns(2) })
    const grown = await historicalLog(context, { version: source.version, story: emptyTurns(3) })
    const growth = await encodeText(toLines(grown.rows.slice(short.rows.length)), context.compression)
    const staged = { ...workload, planted: { version: source.version, bytes: await bytesOf(context, short) } }
    const steps = await rehearsePublication(context, staged)
    // After the stage is complete comes the last look at the source, and no provider can see a change later than that.
    const lastStaging = steps.findLastIndex(
      ({ operation, phase, path }, index) =>
        phase === 'before-naming' &&
        (operation === 'write' || operation === 'sync') &&
        steps.slice(0, index + 1).some((step) => step.operation === 'write' && step.path === path),
    )

    await explore(context, steps.slice(0, lastStaging + 1), untilNamed, async ({ context, disturb }) => {
      const provider = await mountWorkload(context, staged)
      const grow = () => appendFileSync(logPath(context, { version: source.version }), growth)
      const { outcome } = await disturb(
        () => provider.open(ID, 'write'),
        (at) => before(at, 'the source grows', grow),
      )

      const hint = 'Once the stage is synced, compare the source with what was read. If it differs, publish nothing.'
      if (await rejectionOf(outcome)) same('successor exists', existsSync(logPath(context)), false, hint)
      else await (await outcome).close()
      same('events', (await succeeds(load(provider, ID, 'write'), hint)).events, grown.restored.events, hint)
    })
  },
})

export const rivals: Check[] = [
  ...publicationMeets('same-bytes', 'RAC-1'),
  ...publicationMeets('other-bytes', 'RAC-2'),
  ...publicationMeets('truncated', 'RAC-2'),
  ...publicationMeets('symlink', 'RAC-3'),
  ...publicationMeets('directory', 'RAC-3'),
  ...creating,
  ...growing,
]
