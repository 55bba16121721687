// What a provider with files of its own leaves behind if it is killed between two of its calls to `node:fs`.
//
// The kill is simulated: the storage is copied before each call that changes it, and each copy is mounted. This assumes
// that the system outlives the process, so nothing here depends on a sync.

import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { setInterceptor } from '../../src/harness/faults/interpose.ts'
import { type IoStep, reportedSteps } from '../../src/harness/faults/step.ts'
import { Watch } from '../../src/harness/faults/watch.ts'
import { skip } from '../../src/report/skip.ts'
import {
  ALREADY_EXISTS,
  ALREADY_OWNED,
  failureOf,
  NOT_FOUND,
  prefixOf,
  rejectionOf,
  same,
  succeeds,
} from '../support/expect.ts'
import { historicalLog, probedVersions } from '../support/history.ts'
import { plant } from '../support/planting.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, listedIds, load, loadFresh, store } from '../support/sessions.ts'
import { foreignEvent, numbered } from '../support/stories.ts'

const HINT =
  'Order the steps of a write so that the storage is whole between any two: write new data beside the old, and switch to it in one step, such as a rename or a commit record.'

/** Enough small writes for a store to roll over or merge what it has. */
const APPENDS = 40

interface SessionState {
  events: SessionEvent[]
  /** Absent while the session may not exist. */
  durable?: number
}

interface Image {
  directory: string
  durable: Map<string, number | undefined>
  steps: IoStep[]
}

export const killedAtEachStep: Check[] = check('restart/killed-at-each-step', {
  title: 'wherever its process is killed, a store keeps what was flushed, gives only whole events, and goes on',
  rules: ['REP-1', 'REP-2', 'HND-13'],
  needs: ['own-layout'],
  async run(context) {
    const sessions = new Map<string, SessionState>()
    const { images, root } = await context.withFreshStorage((fresh) => record(fresh, sessions, context.scratchDir))
    const last = images.pop()!
    if (images.length === 0) skip('not-applicable', 'the provider writes nothing through node:fs')
    if (await failureOf(survives(context, last, sessions)))
      skip('not-applicable', 'a copy of the scratch directory is not a whole storage')

    for (const image of images) {
      const breach = await failureOf(survives(context, image, sessions))
      context.tried('faults')
      if (breach)
        fail({ ...breach, after: 'a kill before the last of these steps', steps: reportedSteps(root, image.steps) })
    }
  },
})

/** Gives an image before each step that differs from those before it, and one at the end. */
async function record(
  context: CheckContext,
  sessions: Map<string, SessionState>,
  keepIn: string,
): Promise<{ images: Image[]; root: string }> {
  const { storageDir: root } = context
  const { header, turn, turnAfter } = await samplesFor(context)
  const images: Image[] = []
  let call = { steps: [] as IoStep[], images: [] as Image[] }
  const capture = (): Image => {
    const directory = join(keepIn, `${images.length}-${call.images.length}`)
    rmSync(directory, { recursive: true, force: true })
    cpSync(root, directory, { recursive: true })
    return {
      directory,
      durable: new Map([...sessions].map(([id, { durable }]) => [id, durable])),
      steps: [...call.steps],
    }
  }
  const shapes = new Set<string>()
  /** A call that takes the same steps as an earlier one shows nothing new. */
  const observed = async (act: () => Promise<unknown>): Promise<void> => {
    call = { steps: [], images: [] }
    const spring = (step: IoStep): void => {
      call.steps.push(step)
      try {
        call.images.push(capture())
      } catch {
        // A call that was already under way has removed a file from under the copy.
      }
    }
    setInterceptor(new Watch(root, [{ at: ({ mutates }) => mutates, when: 'before', always: true, spring }]))
    await succeeds(act(), HINT).finally(() => setInterceptor(undefined))
    const shape = call.steps.map(({ operation }) => operation).join()
    if (!shapes.has(shape)) images.push(...call.images)
    shapes.add(shape)
  }

  if (context.adapter.plant && (await probedVersions(context)).length > 0) {
    const older = await historicalLog(context, { members: { id: 'older' } })
    await plant(context, older)
    sessions.set('older', { events: older.restored.events, durable: older.restored.events.length })
  }
  const provider = await context.mount()
  await store(provider, header({ id: 'neighbour' }), turn(1))
  sessions.set('neighbour', { events: turn(1), durable: turn(1).length })
  if (sessions.has('older')) await observed(() => load(provider, 'older', 'write'))

  const session: SessionState = { events: [] }
  sessions.set(ID, session)
  const handle = await provider.create(header())
  for (const text of [...Array<string>(APPENDS).fill('short'), 'long '.repeat(40_000)]) {
    const batch = turnAfter(session.events, foreignEvent(text))
    session.events.push(...batch)
    await observed(() => handle.append(batch).then(() => handle.flush()))
    session.durable = session.events.length
  }
  await observed(() => handle.close().then(provider.dispose))
  call = { steps: [], images: [] }
  return { images: [...images, capture()], root }
}

function survives(context: CheckContext, image: Image, sessions: Map<string, SessionState>): Promise<void> {
  return context.withFreshStorage(async (fresh) => {
    rmSync(fresh.storageDir, { recursive: true })
    cpSync(image.directory, fresh.storageDir, { recursive: true })
    const provider = await succeeds(fresh.mount(), HINT)
    const listed = await succeeds(listedIds(provider), HINT)

    for (const [id, durable] of image.durable) {
      const loading = load(provider, id)
      const isAbsent = durable === undefined && (await rejectionOf(loading))?.name === NOT_FOUND
      const events = isAbsent ? [] : (await succeeds(loading, HINT)).events
      same(`whether "${id}" is listed`, listed.includes(id), !isAbsent, HINT)
      prefixOf(events, sessions.get(id)!.events, durable ?? 0, HINT)

      const next = numbered([foreignEvent('resumed')], events.length)
      const going = isAbsent
        ? store(provider, (await samplesFor(fresh)).header({ id }), next)
        : extend(provider, id, next)
      // The copy may hold a claim in the name of this process, which is alive.
      const { name } = (await rejectionOf(going)) ?? {}
      if (name === ALREADY_OWNED || (name === ALREADY_EXISTS && fresh.adapter.writers?.exclusion === 'cross-process'))
        continue
      await succeeds(going, HINT)
      same('events', (await succeeds(loadFresh(fresh, id), HINT)).events, [...events, ...next], HINT)
    }
  })
}
