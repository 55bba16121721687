// Generated families in every older format, beside relatives in every state, opened in every order.

import fc from 'fast-check'
import type { SessionPersistence } from '../../src/contract/api.ts'
import type { Artifact } from '../../src/formats/kernel/model.ts'
import { familyStories } from '../../src/generators/stories.ts'
import type { Story } from '../../src/generators/story.ts'
import { writeStory } from '../../src/generators/write-story.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { rejectionOf, same, showRejection, succeeds } from '../support/expect.ts'
import { migratedVersions } from '../support/history.ts'
import { losesNothing } from '../support/losses.ts'
import {
  areKept,
  atSecondTry,
  isMigration,
  MIGRATE_WHOLE,
  migrationCase,
  resume,
  type Resumed,
} from '../support/migrations.ts'
import { migrate } from '../support/released-logs.ts'
import { type SampleLog, samplesFor } from '../support/samples.ts'
import { ACCESSES, listedIds, load, loadFresh } from '../support/sessions.ts'
import {
  BROKEN_FILES,
  childrenOf,
  descriptorOf,
  plantRelative,
  type Relative,
  type Relatives,
  SOUND_RELATIVES,
  UNREADABLE_RELATIVES,
} from './relatives.ts'

/** The ways in which the sessions of a family are used. Each ends with the parent resumed. */
type Order = (calls: Calls, parent: Relative, others: Relative[]) => Promise<unknown>

interface Calls {
  read(this: void, session: Relative): Promise<void>
  resume(this: void, session: Relative): Promise<void>
}

async function inTurn(sessions: Relative[], call: (session: Relative) => Promise<void>): Promise<void> {
  for (const session of sessions) await call(session)
}

const ORDERS: Record<string, Order> = {
  'the parent is resumed first': ({ resume }, parent, others) => inTurn([parent, ...others], resume),
  'the parent is resumed last': ({ resume }, parent, others) => inTurn([...others.toReversed(), parent], resume),
  async 'the parent is read first and resumed last'({ read, resume }, parent, others) {
    await inTurn([...others, parent], read)
    await inTurn([...others.slice(0, 1), parent], resume)
  },
  async 'all are read at once, then resumed at once'({ read, resume }, parent, others) {
    // Migrations that overlap may turn each other down. What is left is then done in turn.
    for (const call of [read, resume]) {
      const sessions = [parent, ...others]
      const refusals = await Promise.all(sessions.map((session) => rejectionOf(call(session))))
      await inTurn(
        sessions.filter((_, index) => refusals[index]),
        call,
      )
    }
  },
}

/** How many sessions beside the parent are opened. A table lists first those that it is about. */
const OPENED_RELATIVES = 2

export const families: Check[] = [
  ...check('migration/family', {
    title: 'each session of a family migrates as the catalog says, whichever is opened first',
    rules: ['STO-1'],
    needs: ['plant', 'history', 'one-encoding'],
    variants: SOUND_RELATIVES,
    run: tryFamilies,
  }),

  ...check('migration/unreadable-relative', {
    title: 'a session that does not open keeps no relative from migrating',
    rules: ['STO-4', 'STO-1'],
    needs: ['plant', 'history', 'one-encoding'],
    variants: UNREADABLE_RELATIVES,
    run: tryFamilies,
  }),

  ...check('migration/broken-relative-file', {
    title: 'a torn or broken file keeps no relative from migrating',
    rules: ['STO-4', 'ENT-11'],
    needs: ['files', 'history'],
    variants: BROKEN_FILES,
    run: tryFamilies,
  }),
]

/** By default each format and each order comes up at least once; `exhaustive` tries every pair, three times. */
async function tryFamilies(context: CheckContext, relativesOf: Relatives): Promise<void> {
  const versions = await migratedVersions(context)
  const samples = await samplesFor(context)
  const orders = Object.entries(ORDERS)
  const count = context.exhaustive ? 3 * versions.length * orders.length : Math.max(versions.length, orders.length)
  // Each table row gets other stories, and pairs formats with other orders.
  const row = [SOUND_RELATIVES, UNREADABLE_RELATIVES, BROKEN_FILES].flatMap(Object.values).indexOf(relativesOf)
  const drawn = fc.sample(familyStories, { seed: context.seed + row, numRuns: count })

  for (const [index, stories] of drawn.entries()) {
    const version = versions[index % versions.length]!
    const round = context.exhaustive ? Math.floor(index / versions.length) : index
    const [what, order] = orders[(round + row) % orders.length]!
    const [parent, ...children] = await written(context, [stories.parent, ...stories.children], version)
    const { id, cwd } = stories.parent
    const others = [...relativesOf({ id, cwd, version, versions, samples }), ...children]
    await migrationCase(context, version, what, (fresh) => tryFamily(fresh, parent!, others, order))
  }
}

/**
 * Notes are left out, since which types a release knew is not the matter here. A story that the adapter's own catalog
 * turns down is replaced by an empty one.
 */
async function written(context: CheckContext, stories: Story[], version: number): Promise<Relative[]> {
  const catalog = await context.catalog()
  return stories.map((story) => {
    const [scenes = [], inherited] = [story.scenes, story.inherited].map((all) =>
      all?.filter(({ kind }) => kind !== 'note'),
    )
    let log = writeStory({ ...story, scenes, inherited }, version)
    try {
      migrate(catalog, log)
    } catch {
      log = writeStory({ ...story, scenes: [], inherited: undefined }, version)
    }
    const { id: childId, createdAt: childCreatedAt, subagent } = story
    if (!subagent) return { log }
    const descriptor = subagent.descriptor ? descriptorOf(subagent.label) : null
    const fact = { childId, childCreatedAt, descriptorCount: descriptor ? 1 : 0, descriptor }
    return { log, child: { parent: subagent.parent, fact } }
  })
}

async function tryFamily(context: CheckContext, parent: Relative, others: Relative[], order: Order): Promise<void> {
  const family = [parent, ...others]
  for (const session of family) await plantRelative(context, session)
  const provider = await context.mount()
  const resumed = new Map<Relative, Resumed>()
  const served: [Relative, Artifact][] = []

  const opening = (use: (session: Relative) => Promise<Artifact>) => async (session: Relative) => {
    if (!session.isUnreadable) return void served.push([session, await atSecondTry(() => use(session))])
    for (const access of ACCESSES) await rejectionOf(load(provider, session.log.id, access))
  }
  const calls: Calls = {
    read: opening(({ log }) => load(provider, log.id)),
    resume: opening(
      async (session) => resumed.set(session, await resume(provider, session.log.id)).get(session)!.served,
    ),
  }
  const using = order(calls, parent, others.slice(0, context.exhaustive ? 8 : OPENED_RELATIVES))
  const refusal = await rejectionOf(using)
  if (refusal) await blameUnreadable(context, family, refusal)
  await succeeds(
    using,
    'Each of these logs is sound, and opens whatever lies beside it and whichever was opened first.',
  )

  for (const [{ log }, artifact] of served) {
    if ('restored' in log) losesNothing(artifact, (log as SampleLog).restored, MIGRATE_WHOLE)
    else await isMigration(context, artifact, log, childrenOf(log.id, family))
  }
  await areListed(provider, family)
  await provider.retire()
  await areKept(context, [...resumed.values()])
}

/** Even a refusal as unsupported is a failure, if the same sessions open once the unreadable ones are gone. */
async function blameUnreadable(context: CheckContext, family: Relative[], cause: unknown): Promise<void> {
  const sound = family.filter(({ isUnreadable }) => !isUnreadable)
  if (sound.length === family.length) return
  const control = context.withFreshStorage(async (fresh) => {
    for (const session of sound) await plantRelative(fresh, session)
    for (const { log } of sound) await loadFresh(fresh, log.id, 'write')
  })
  if (await rejectionOf(control)) return
  fail({
    expected: 'a sound session opens, as it does without its unreadable relative',
    observed: showRejection(cause),
    hint: 'Catch the refusal of a child, and give the catalog unreadChildFact(header) for it. Skip what has no readable header.',
    cause,
  })
}

async function areListed(provider: SessionPersistence, family: Relative[]): Promise<void> {
  const hint = 'List each session once, be it migrated or not. Migrating one must not remove or hide another.'
  const sound = family.flatMap(({ log, isUnreadable }) => (isUnreadable ? [] : [log.id]))
  const listed = await succeeds(listedIds(provider), hint)
  same(
    'listed ids',
    listed.filter((id) => sound.includes(id)),
    sound.sort(),
    hint,
  )
}
