// The commands that begin a session with a history. Each makes several calls, so none overlaps another command.

import type { SessionHandle } from '../../../src/contract/api.ts'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import { show } from '../../support/difference.ts'
import { succeeds } from '../../support/expect.ts'
import { historicalLog, probedVersions } from '../../support/history.ts'
import { logPath, plant } from '../../support/planting.ts'
import { fork as forkStory } from '../../support/stories.ts'
import type { Action, Cue } from '../world.ts'
import { adopt } from './opening.ts'

/** A fork without its inherited events is corrupt, so they are appended at once. */
export const fork: Action = async (cue) => {
  const { world, session, instance } = cue
  if (!isVacant(cue)) return
  const { header, inheritedEventCount, events } = world.samples.currentLog(forkStory, { id: session.id }).restored
  world.say(`${instance.name}.create(${show(session.id)}, { inheritedEventCount }), with its inherited events`)
  const hint = 'A fork is created with its inheritedEventCount, and its inherited events are then appended.'
  const handle = await succeeds(instance.provider.create({ ...header }, { inheritedEventCount }), hint)
  await succeeds(appendInTwo(handle, structuredClone(events), (cue.command.pick ?? 0) % 3), hint)
  session.restart(events)
  Object.assign(session, { header, inheritedEventCount })
  session.known.set(instance, events.length)
  adopt(cue, handle)
}

export const plantOlder: Action = async (cue) => {
  const { world, session, command } = cue
  const { context } = world
  if (!isVacant(cue) || !(context.adapter.files ?? context.adapter.plant)) return
  if (!context.adapter.files && world.writers().length > 0) return
  const versions = await probedVersions(context)
  // The oldest by default, since its migration changes the most.
  const version = versions[(command.pick ?? 0) % versions.length]
  if (version === undefined) return
  const log = await historicalLog(context, { version, members: { id: session.id } })
  world.say(`a v${version} log of ${show(session.id)} is planted`)
  await plant(context, log)
  if (context.adapter.files) world.disk.syncs.trust(logPath(context, { id: log.id, version }))
  // A hook writes behind the provider's back, which only a later instance is sure to notice.
  if (!context.adapter.files) await world.remount()
  const { header, inheritedEventCount, events } = log.restored
  session.restart(events)
  Object.assign(session, { header, inheritedEventCount, isHistorical: true })
}

function isVacant({ world, session, instance }: Cue): boolean {
  return !world.isRacing && !world.outage && !session.writer && session.presenceIn(instance) === 'no'
}

async function appendInTwo(handle: SessionHandle, events: SessionEvent[], first: number): Promise<void> {
  for (const batch of [events.slice(0, first), events.slice(first)]) await handle.append(batch)
  await handle.flush()
}
