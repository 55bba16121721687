// A store that changes between two opens of an older log, as it does while two builds of DSH share one home.

import { appendFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import type { StoredLog } from '../../src/contract/adapter.ts'
import type { Access, SessionPersistence } from '../../src/contract/api.ts'
import type { Artifact } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { before } from '../../src/harness/faults/traps.ts'
import { encodeText, toLines } from '../../src/logs/bytes/encode.ts'
import { skip } from '../../src/report/skip.ts'
import { difference } from '../support/difference.ts'
import { rejectionOf, same, succeeds } from '../support/expect.ts'
import { migratedVersions, oldLog, staging } from '../support/history.ts'
import { losesNothing } from '../support/losses.ts'
import {
  areKept,
  atSecondTry,
  extremes,
  isMigration,
  MIGRATE_WHOLE,
  migrationCase,
  resume,
} from '../support/migrations.ts'
import { bytesOf, plant, plantBytes } from '../support/planting.ts'
import { CWD, ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { ACCESSES, load, loadFresh } from '../support/sessions.ts'
import { conversation, emptyTurns, type Sample, turn } from '../support/stories.ts'
import { child, childrenOf, type Kin, pathOf, type Relative } from './relatives.ts'

const LOOK_AGAIN =
  'Keep a migrated log in memory only while the stored log, its highest generation and its children are unchanged.'

interface Change {
  /** The children that are there from the start. */
  children?: (kin: Kin) => Relative[]
  make(context: CheckContext, kin: Kin): Promise<unknown>
  /** The session's own events change. Which children it lists is bound by no rule. */
  isOwn?: boolean
}

const longer: Sample = (version) => [...conversation(version), ...turn(2)]
const parentLog = ({ version }: Kin): StoredLog => oldLog(version, conversation)
const unborn = (kin: Kin): Relative => child(kin, 'child', { descriptor: null, story: emptyTurns(0) })

const CHANGES: Record<string, Change> = {
  'log-grows': { isOwn: true, make: (context, kin) => grow(context, parentLog(kin), oldLog(kin.version, longer)) },
  'another-instance-resumes': {
    isOwn: true,
    async make(context) {
      const other = await context.mount()
      await succeeds(resume(other, ID), MIGRATE_WHOLE)
      await other.retire()
    },
  },
  'child-appears': { make: (context, kin) => plant(context, child(kin, 'child').log) },
  'child-grows': {
    children: (kin) => [unborn(kin)],
    make: (context, kin) => grow(context, unborn(kin).log, child(kin, 'child').log),
  },
}

const FILE_CHANGES: Record<string, Change> = {
  // A build in between has migrated it, and gone on.
  'generation-appears': {
    isOwn: true,
    async make(context, { version, versions }) {
      const next = versions.find((other) => other > version)
      await plant(context, next ? oldLog(next, longer) : (await samplesFor(context)).currentLog(longer))
    },
  },
  'child-is-deleted': {
    children: (kin) => [child(kin, 'child')],
    make: async (context, kin) => rmSync(dirname(pathOf(context, child(kin, 'child').log)), { recursive: true }),
  },
}

export const changes: Check[] = [
  ...check('migration/between-opens', {
    title: 'an instance that has read an older log opens what a fresh one would, after the storage has changed',
    rules: ['MEM-1', 'STO-1'],
    needs: ['plant', 'history', 'one-encoding'],
    variants: CHANGES,
    run: tryChange,
  }),

  ...check('migration/between-opens', {
    title: 'an instance that has read an older log opens what a fresh one would, after the files have changed',
    rules: ['MEM-1'],
    needs: ['files', 'history', 'on-write-open', 'one-encoding'],
    variants: FILE_CHANGES,
    run: tryChange,
  }),

  ...check('migration/child-appears-meanwhile', {
    title: 'a parent whose child is stored while it is being migrated still migrates, at the next open at the latest',
    rules: ['STO-1'],
    needs: ['files', 'history', 'one-encoding'],
    async run(context) {
      const kin = await kinIn(context, Math.max(...(await migratedVersions(context))))
      const late = child(kin, 'late')
      const bytes = await bytesOf(context, late.log)
      await plant(context, parentLog(kin))
      const provider = await context.mount()

      const { outcome } = await context.watch(
        () => atSecondTry(() => load(provider, ID, 'write')),
        before(staging(pathOf(context, parentLog(kin))), 'an older build stores a child', () => {
          plantBytes(pathOf(context, late.log), bytes)
        }),
      )

      await isMigration(context, await succeeds(outcome, LOOK_AGAIN), parentLog(kin), childrenOf(ID, [late]))
    },
  }),
]

async function kinIn(context: CheckContext, version: number): Promise<Kin> {
  return { id: ID, cwd: CWD, version, versions: await migratedVersions(context), samples: await samplesFor(context) }
}

/** As an older build would append. A `plant` hook is given the whole log again, which it need not accept. */
async function grow(context: CheckContext, from: StoredLog, to: StoredLog): Promise<void> {
  if (context.adapter.files) {
    const added = toLines(to.rows.slice(from.rows.length))
    return appendFileSync(pathOf(context, from), await encodeText(added, context.compression))
  }
  const refusal = await rejectionOf(plant(context, to).then(() => loadFresh(context, to.id)))
  if (refusal)
    skip('not-observable', `the plant hook cannot replace a stored log (${String(refusal.code ?? refusal.name)})`)
}

async function tryChange(context: CheckContext, change: Change): Promise<void> {
  let mattered = false
  for (const version of extremes(context, await migratedVersions(context))) {
    const kin = await kinIn(context, version)
    const arrange = async (fresh: CheckContext): Promise<void> => {
      for (const { log } of [{ log: parentLog(kin) }, ...(change.children?.(kin) ?? [])]) await plant(fresh, log)
    }
    // What the change means to an instance that remembers nothing. It is none if the first read has published.
    const expected = await migrationCase(context, version, 'fresh instances', async (fresh) => {
      await arrange(fresh)
      const earlier = await succeeds(loadFresh(fresh, ID), MIGRATE_WHOLE)
      await change.make(fresh, kin)
      const later = await succeeds(loadFresh(fresh, ID), MIGRATE_WHOLE)
      const differs = difference(later.events, earlier.events) !== undefined
      if (change.isOwn && fresh.adapter.files && fresh.publishes === 'on-write-open')
        same('a fresh instance sees the change', differs, true, LOOK_AGAIN)
      return differs && later
    })
    if (!expected) continue
    mattered = true

    for (const access of ACCESSES) {
      await migrationCase(context, version, `a read, the change, and a ${access} open`, async (fresh) => {
        await arrange(fresh)
        await opensAnew(fresh, access, change, () => change.make(fresh, kin), expected)
      })
    }
  }
  if (!mattered) skip('not-applicable', 'the change makes no difference to what a fresh instance serves')
}

async function opensAnew(
  context: CheckContext,
  access: Access,
  { isOwn }: Change,
  makeChange: () => Promise<unknown>,
  expected: Artifact,
): Promise<void> {
  const provider = await context.mount()
  const earlier = await succeeds(load(provider, ID), MIGRATE_WHOLE)
  const revisions = await revisionsOf(provider)

  await makeChange()

  if ((await revisionsOf(provider)).some((revision, index) => revision === revisions[index])) {
    context.warn(
      'An older session keeps its revision although its events have changed, so DSH goes on using what it has cached.',
      "Make the revision of an older log, in stat and in list, depend on its format, its length and its children's revisions.",
    )
  }
  const served = await succeeds(
    atSecondTry(() => load(provider, ID, access)),
    LOOK_AGAIN,
  )
  if (!(isOwn && context.adapter.files) && !difference(served.events, earlier.events)) {
    return context.warn(
      'An instance serves an older log from memory after the storage has changed. Resuming it can lose the change.',
      LOOK_AGAIN,
    )
  }
  losesNothing(served, expected, LOOK_AGAIN)
  if (access === 'write') await areKept(context, [{ served, stored: served }])
}

async function revisionsOf(provider: SessionPersistence): Promise<(string | undefined)[]> {
  const listed = (await provider.list()).find(({ header }) => header.id === ID)
  return [(await provider.stat(ID))?.revision, listed?.revision]
}
