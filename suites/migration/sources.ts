// The older log itself: large, torn or damaged. What migration drops here is gone, since the successor hides it.

import { createHash } from 'node:crypto'
import type { StoredLog } from '../../src/contract/adapter.ts'
import type { Artifact } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { encodeLog, encodeText, toLines } from '../../src/logs/bytes/encode.ts'
import { readLines } from '../../src/logs/bytes/reader.ts'
import { skip } from '../../src/report/skip.ts'
import { CORRUPT, refuses, rejectionOf, rejects, same } from '../support/expect.ts'
import { migratedVersions, oldLog } from '../support/history.ts'
import { losesNothing } from '../support/losses.ts'
import { extremes, MIGRATE_WHOLE, migratesWhole, migrationCase } from '../support/migrations.ts'
import { plant, plantBytes } from '../support/planting.ts'
import { ID, migrate } from '../support/released-logs.ts'
import { ACCESSES, listedIds, load, loadFresh } from '../support/sessions.ts'
import { snapshot, unchanged } from '../support/snapshot.ts'
import { conversation, emptyTurns, foreignEvent, type Sample, step, turn, userMessage } from '../support/stories.ts'
import { pathOf } from './relatives.ts'

const MIB = 2 ** 20

/** Three-byte characters in no order: a cut by bytes splits one, and Zstandard saves only a third. */
function noise(seed: number, bytes: number): string {
  const units = createHash('shake256', { outputLength: 2 * Math.ceil(bytes / 3) })
    .update(String(seed))
    .digest()
  for (let high = 1; high < units.length; high += 2) units[high] = 0x10 + (units[high]! & 0x7f)
  return units.toString('utf16le')
}

/** The conversation, and then a turn for each text. */
function talk(texts: string[]): Sample {
  const turns = texts.flatMap((text, index) => turn(index + 2, ...step(index + 2, userMessage(text, `m${index}`))))
  return (version) => [...conversation(version), ...turns]
}

/** Past 4 MiB even when compressed, with a line of over 2 MiB, and more rows than one SQL statement can bind. */
function largeStory({ exhaustive }: CheckContext): Sample {
  const scale = exhaustive ? 4 : 1
  const texts = Array.from({ length: 2100 * scale }, (_, n) => noise(n, 2048))
  return talk(texts.with(700, noise(-1, 2.2 * scale * MIB)))
}

/** Both kinds of open refuse the sample session, and leave it as it was. */
async function staysRefused(context: CheckContext, hint: string, name?: string): Promise<void> {
  const provider = await context.mount()
  const listed = await listedIds(provider)
  const files = context.adapter.files && snapshot(context.root)
  for (const access of ACCESSES) {
    const loading = load(provider, ID, access)
    await (name ? refuses(loading, name, hint) : rejects(loading, hint))
  }
  await provider.retire()

  const leave =
    'Store nothing of a migration until the catalog has accepted the whole log, and leave the older log as it is.'
  if (files) unchanged(files, leave)
  await rejects(loadFresh(context, ID), leave)
  same('listed ids', await listedIds(await context.mount()), listed, leave)
}

/** The fault comes late, after more sound rows than a provider is likely to store at once. */
const REFUSED_LOGS: Record<string, (version: number) => StoredLog> = {
  'missing-seq'(version) {
    const log = oldLog(version, emptyTurns(600))
    return { ...log, rows: log.rows.toSpliced(-4, 2) }
  },
  'unknown-type': (version) => oldLog(version, () => [...emptyTurns(600)(version), ...turn(601, foreignEvent({}, {}))]),
}

/** Each takes a frame of whole lines, and gives what lies in its place. */
const DAMAGED_FRAMES: Record<string, { rule: string; damage(text: string): Promise<Buffer> }> = {
  'wrong-checksum': {
    rule: 'DMG-6',
    async damage(text) {
      const frame = await encodeText(text, 'zstd')
      return Buffer.from(frame.with(-1, frame.at(-1)! ^ 1))
    },
  },
  'ends-inside-line': { rule: 'DMG-7', damage: (text) => encodeText(text.slice(0, -9), 'zstd') },
}

export const sources: Check[] = [
  ...check('migration/large-log', {
    title: 'an older log of several MiB and thousands of rows migrates whole',
    rules: ['STO-1'],
    needs: ['plant', 'history'],
    async run(context) {
      const versions = await migratedVersions(context)
      const story = largeStory(context)
      // The oldest format passes through every edge, and the newest is the one that most users have.
      for (const version of context.exhaustive ? versions : [versions.at(context.compression === 'zstd' ? -1 : 0)!]) {
        const log = oldLog(version, story)
        const expected = migrate(await context.catalog(), log)
        await migrationCase(context, version, `${log.rows.length} rows`, async (fresh) => {
          await plantLarge(fresh, log)
          await migratesWhole(fresh, ID, (served) => losesNothing(served, expected, MIGRATE_WHOLE))
        })
      }
    },
  }),

  ...check('migration/torn-log', {
    title: 'a torn older log migrates with every whole line that can be decoded, and with no other',
    rules: ['REP-6', 'DMG-1', 'DMG-4', 'DMG-5'],
    needs: ['files', 'history'],
    async run(context) {
      const { compression } = context
      const catalog = await context.catalog()
      // The last batch takes several Zstandard blocks, each of which can be decoded alone.
      const story = talk([1, 2, 3].map((n) => noise(n, 100_000)))
      const hint = 'Recover an older log as you do a current one. What its successor lacks is lost to the user.'
      for (const version of extremes(context, await migratedVersions(context))) {
        const log = oldLog(version, story)
        const first = conversation(version).length
        const whole = await encodeLog(log.header, [log.rows.slice(0, first), log.rows.slice(first)], compression)
        for (const missing of context.exhaustive ? [1, 2, 3, 4, 5, 20, 30_000, 100_000] : [1, 5]) {
          const bytes = whole.subarray(0, -missing)
          const { lines } = await readLines([bytes], { compression }, () => {})
          const upTo = (count: number): Artifact => migrate(catalog, { ...log, rows: log.rows.slice(0, count) })
          await migrationCase(context, version, `without its last ${missing} bytes`, async (fresh) => {
            plantBytes(pathOf(fresh, log), bytes)
            await migratesWhole(fresh, ID, (served) => {
              // Another decoder may get more out of an unfinished block than ours does.
              const surplus = compression === 'zstd' ? served.events.length - upTo(lines - 1).events.length : 0
              losesNothing(served, upTo(lines - 1 + Math.max(surplus, 0)), hint)
            })
          })
        }
      }
    },
  }),

  ...check('migration/refused-log', {
    title: 'an older log that the catalog refuses near its end is never served or stored in part',
    rules: ['STO-4', 'STO-3'],
    needs: ['plant', 'history', 'one-encoding'],
    variants: REFUSED_LOGS,
    async run(context, refusedLog) {
      for (const version of await migratedVersions(context)) {
        await migrationCase(context, version, 'with a fault in its last turns', async (fresh) => {
          await plant(fresh, refusedLog(version))
          await staysRefused(fresh, "Pass on the catalog's refusal. Do not skip the row, or cut the log there.")
        })
      }
    },
  }),

  ...Object.entries(DAMAGED_FRAMES).flatMap(([name, frames]) =>
    check(`migration/damaged-frame/${name}`, {
      title: 'an older log whose last frame is complete but damaged is corrupt, and gets no successor',
      rules: [frames.rule],
      needs: ['zstd', 'history'],
      async run(context) {
        for (const version of extremes(context, await migratedVersions(context))) {
          const log = oldLog(version, emptyTurns(2))
          const sound = await encodeLog(log.header, [log.rows.slice(0, 2)], 'zstd')
          const bytes = Buffer.concat([sound, await frames.damage(toLines(log.rows.slice(2)))])
          await migrationCase(context, version, name, async (fresh) => {
            plantBytes(pathOf(fresh, log), bytes)
            await staysRefused(fresh, 'Only an unfinished frame is a torn tail, in an older log as well.', CORRUPT)
          })
        }
      },
    }),
  ),
]

/** In a file, the rows come in batches of growing size, as frames of a few rows and of several MiB. */
async function plantLarge(context: CheckContext, log: StoredLog): Promise<void> {
  if (context.adapter.files) {
    const starts = [0, 1, 10, 100, 1000]
    const batches = starts.map((start, index) => log.rows.slice(start, starts[index + 1]))
    return void plantBytes(pathOf(context, log), await encodeLog(log.header, batches, context.compression))
  }
  const refusal = await rejectionOf(plant(context, log))
  if (refusal)
    skip('not-observable', `the plant hook does not take a log of this size (${String(refusal.code ?? refusal.name)})`)
}
