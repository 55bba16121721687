// The commands that make writes fail, for every session or for one, and that end it.

import { sessionDirectory } from '../../../src/logs/bytes/layout.ts'
import { show } from '../../support/difference.ts'
import { succeeds } from '../../support/expect.ts'
import { type DiskFault, OUTAGES } from '../disk.ts'
import type { Action, Outage, Recover, World } from '../world.ts'

const WORDS = { refuses: 'fail', 'writes-half': 'fail halfway', 'cannot-sync': 'fail in its sync' }

/** By the adapter's hook, or else through `node:fs`. */
export const failAll: Action = async ({ world, instance, command: { pick = 0 } }) => {
  const { adapter, storage, root } = world.context
  const kind = OUTAGES[pick % OUTAGES.length]!
  if (world.outage || !(adapter.failWrites ?? adapter.files)) return
  world.say(`every write begins to ${WORDS[adapter.failWrites ? 'refuses' : kind]}`)
  if (!adapter.failWrites) return failDisk(world, {}, { kind, directory: root })
  await beginOutage(world, { through: instance }, async () => {
    let end!: () => void
    void world.context.outage(() => new Promise<void>((resolve) => (end = resolve)))
    const restore = await adapter.failWrites!(storage, instance.provider.instance)
    return () => Promise.resolve(restore()).finally(end)
  })
}

export const failOne: Action = async ({ world, session, command: { pick = 0 } }) => {
  const { adapter, root } = world.context
  const { header } = session
  const kind = OUTAGES[pick % OUTAGES.length]!
  if (world.outage || !adapter.files || !header || !session.writer) return
  world.say(`every write to ${show(session.id)} begins to ${WORDS[kind]}`)
  await failDisk(world, { session }, { kind, directory: sessionDirectory(root, header) })
}

export const failStep: Action = async ({ world, command: { pick = 0 } }) => {
  world.say(`one call to node:fs will fail: number ${pick + 1}, counted from here`)
  await failDisk(world, {}, { kind: 'one-step', after: pick })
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

function failDisk(world: World, outage: Outage, fault: DiskFault): Promise<void> {
  return beginOutage(world, outage, () => {
    world.disk.fault = fault
    return () => (world.disk.fault = undefined)
  })
}

async function beginOutage(world: World, outage: Outage, begin: () => Promise<Recover> | Recover): Promise<void> {
  world.outage = outage
  for (const [session, writer] of world.writers())
    if (world.isFailing(session)) writer.isTroubled = writer.mayBePaused = true
  world.changed()
  outage.recover = await begin()
}
