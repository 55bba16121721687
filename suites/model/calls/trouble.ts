// The commands that make writes fail, for every session or for one, and that end it.

import { sessionDirectory } from '../../../src/logs/bytes/layout.ts'
import { show } from '../../support/difference.ts'
import { succeeds } from '../../support/expect.ts'
import { canFailWrites, failAllWrites, failWritesBelow, type Recover } from '../outages.ts'
import type { Action, World } from '../world.ts'

export const failAll: Action = async ({ world, instance }) => {
  if (world.outage || !canFailWrites(world.context)) return
  world.say('every write begins to fail')
  await beginOutage(world, {}, () => failAllWrites(world.context, instance))
}

export const failOne: Action = async ({ world, session }) => {
  const { adapter, root } = world.context
  const { header } = session
  if (world.outage || !adapter.files || !header || !session.writer) return
  world.say(`every write to ${show(session.id)} begins to fail`)
  await beginOutage(world, { session }, () => failWritesBelow(world.context, sessionDirectory(root, header)))
}

export async function recover({ world }: { world: World }): Promise<void> {
  const { outage } = world
  const end = outage?.recover
  if (!outage || !end) return
  world.say('the storage recovers')
  outage.recover = undefined
  await end()
  world.outage = undefined
  world.changed()
}

/**
 * Adds a session whose live events have seqs that its log has used, so that its writes alone fail, on any storage.
 * What becomes of that session is not judged.
 */
export const poison: Action = async ({ world, instance }) => {
  const { adapter } = world.context
  if (!adapter.live || world.isRacing || world.outage || world.poisoned.has(instance)) return
  const id = `failing-${world.ids.size}`
  world.say(`${instance.name} gets a session whose live events cannot be stored`)
  world.ids.add(id)
  world.poisoned.add(instance)
  const live = await adapter.live(instance.provider.instance, id)
  const hint = 'Create and append work beside any other session.'
  const handle = await succeeds(instance.provider.create(world.samples.header({ id })), hint)
  await succeeds(handle.append(world.samples.turn(1)), hint)
  await live.announce(world.narrator.note('misplaced', 0))
}

async function beginOutage(
  world: World,
  outage: NonNullable<World['outage']>,
  begin: () => Promise<Recover> | Recover,
): Promise<void> {
  world.outage = outage
  for (const [session, writer] of world.writers())
    if (world.isFailing(session)) writer.isTroubled = writer.mayBePaused = true
  world.changed()
  outage.recover = await begin()
}
