// Holds what a provider serves of an older log against the catalog's migration of it.

import type { StoredLog } from '../../src/contract/adapter.ts'
import type { SessionPersistence } from '../../src/contract/api.ts'
import type { Artifact, ChildFact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { member } from '../../src/formats/unchecked.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { CheckFailure } from '../../src/harness/failure.ts'
import { difference } from './difference.ts'
import { rejectionOf, succeeds, UNSUPPORTED } from './expect.ts'
import { losesNothing } from './losses.ts'
import { migrate } from './released-logs.ts'
import { load, readAll } from './sessions.ts'
import { foreignEvent, numbered } from './stories.ts'

export const MIGRATE_WHOLE =
  "Pass every stored row through the catalog's restore, and serve and store exactly its header, events and inherited count."
const LIST_CHILDREN =
  "Give the catalog a fact for each session with origin 'subagent' and this parentSession, in any project and any " +
  'format (childFactOf, or unreadChildFact if its log does not open). Once the parent is stored, it is too late.'

/** A direct child, as its parent's migration should know it. */
export interface KnownChild {
  fact: ChildFact
  /** `damaged`: providers may differ in how much they make of it. `hidden`: they may also not find it at all. */
  state?: 'damaged' | 'hidden'
}

/**
 * Fails unless `served` is the catalog's migration of the log with some account of its true children. Which children
 * a provider finds is bound by no rule, so a poorer account than DSH's is a warning.
 */
export async function isMigration(
  context: CheckContext,
  served: Artifact,
  log: StoredLog,
  children: readonly KnownChild[] = [],
): Promise<void> {
  const catalog = await context.catalog()
  const facts = children.filter(({ state }) => state !== 'hidden').map(({ fact }) => fact)
  const expected = migrate(catalog, log, facts)
  if (children.length === 0 || !difference(served.events, expected.events))
    return losesNothing(served, expected, MIGRATE_WHOLE)

  const alone = migrate(catalog, log).events
  const entries = served.events.slice(alone.length)
  const unlisted = new Set<unknown>(children.map(({ fact }) => fact.childId))
  const isEntry = ({ type, seq, data }: SessionEvent, index: number): boolean =>
    type === 'subagent/catalog' && seq === alone.length + index && unlisted.delete(member(data, 'childId'))
  if (!entries.every(isEntry)) {
    const hint = `${MIGRATE_WHOLE} A fork, a grandchild or another session's child is no child, and each child counts once.`
    losesNothing(served, expected, hint)
  }
  losesNothing(served, { ...expected, events: [...alone, ...entries] }, MIGRATE_WHOLE)

  for (const { fact, state } of children) {
    const [due, given] = [expected.events.slice(alone.length), entries].map(
      (events) => events.find(({ data }) => member(data, 'childId') === fact.childId)?.data,
    )
    if (due && !given) {
      context.warn('A migrated parent does not list one of its subagents, so DSH cannot reach it.', LIST_CHILDREN)
    } else if (due && !state && difference(given, due)) {
      context.warn('A migrated parent lists a subagent with the wrong mode, label or time.', LIST_CHILDREN)
    }
  }
}

/** DSH refuses one open when a child has changed since it last looked, so a check that changes one may try twice. */
export async function atSecondTry<T>(attempt: () => Promise<T>): Promise<T> {
  const first = attempt()
  return (await rejectionOf(first)) ? attempt() : first
}

export interface Resumed {
  /** What the write open gave. */
  served: Artifact
  /** The same, with the event that was appended. */
  stored: Artifact
}

/** Opens for writing, reads, appends one event that may follow any log, and closes. */
export async function resume(provider: SessionPersistence, id: string): Promise<Resumed> {
  const writer = await provider.open(id, 'write')
  try {
    const { header, inheritedEventCount } = writer
    const served = { header, inheritedEventCount, events: await readAll(writer) }
    const added = numbered([foreignEvent('resumed')], served.events.length)
    await writer.append(added)
    await writer.flush()
    return { served, stored: { ...served, events: [...served.events, ...added] } }
  } finally {
    await writer.close()
  }
}

/** What a fresh instance finds of each session is what its writer saw and added. */
export async function areKept(context: CheckContext, resumed: readonly Resumed[]): Promise<void> {
  const hint = 'Store the migrated log whole, just as the write open served it, and append after its last event.'
  const provider = await context.mount()
  for (const { stored } of resumed) losesNothing(await succeeds(load(provider, stored.header.id), hint), stored, hint)
  await provider.retire()
}

/** Reads the only log of the storage, resumes it, and has a fresh instance read it back. */
export async function migratesWhole(
  context: CheckContext,
  id: string,
  judge: (served: Artifact) => unknown,
): Promise<void> {
  const provider = await context.mount()
  await judge(await succeeds(load(provider, id), MIGRATE_WHOLE))
  const resumed = await succeeds(resume(provider, id), MIGRATE_WHOLE)
  await judge(resumed.served)
  await provider.retire()
  await areKept(context, [resumed])
}

export function claimsToMigrate({ adapter }: CheckContext, version: number): boolean {
  return adapter.migrates?.includes(version) ?? false
}

/**
 * One of a check's cases, on a storage of its own. A failure says which it was. Unless the adapter claims the format,
 * the provider may refuse a sound log of it as unsupported, which ends the case with a warning.
 */
export async function migrationCase<T>(
  context: CheckContext,
  version: number,
  what: string,
  body: (fresh: CheckContext) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await context.withFreshStorage(body)
  } catch (error) {
    if (!(error instanceof CheckFailure)) throw error
    const { code, cause, observed } = error.failure
    const isRefusal = code === 'wrongly-refused' && member(cause, 'name') === UNSUPPORTED
    if (!isRefusal || claimsToMigrate(context, version))
      throw new CheckFailure({ ...error.failure, observed: `${observed} (v${version}, ${what})` })
    context.warn(
      `The provider migrates some v${version} logs, but refuses one that DSH migrates (${what}).`,
      MIGRATE_WHOLE,
    )
    return undefined
  } finally {
    context.tried()
  }
}

/** The first and the last, or with `exhaustive` all of them. */
export function extremes<T>({ exhaustive }: CheckContext, values: readonly T[]): T[] {
  return values.filter((_, index) => exhaustive || index === 0 || index === values.length - 1)
}
