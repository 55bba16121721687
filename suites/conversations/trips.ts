// Takes logs through a provider by one of its three ways in, and says what became of each.

import { groupBy } from '../../src/base/collections.ts'
import { digestOf } from '../../src/base/digest.ts'
import type { StoredLog } from '../../src/contract/adapter.ts'
import type { Access } from '../../src/contract/api.ts'
import type { Artifact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { copyJson } from '../../src/formats/kernel/whole-log.ts'
import { wasAddedLater } from '../../src/generators/specimens/specimens.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { type Rejection, rejectionOf, showRejection, UNSUPPORTED } from '../support/expect.ts'
import { announce } from '../support/live-sessions.ts'
import { describeLosses, logLosses, type Loss, symptomIn, untimed } from '../support/losses.ts'
import { claimsToMigrate } from '../support/migrations.ts'
import { plant } from '../support/planting.ts'
import { load } from '../support/sessions.ts'

export interface Trip {
  route: 'appended' | 'announced' | 'planted'
  /** Completes "when ...", such as `planted in v2`. */
  label: string
  /** What must come back. */
  log: Artifact
  /** What is planted. */
  source?: StoredLog
  /** What else may come back. */
  alternative?: Artifact
  /** No rule says that the provider must take this log, only that it must keep what it takes. */
  isOptional?: boolean
  /** Whether the losses of an event type count. By default all do. */
  concerns?: (type: string) => boolean
}

export interface Mishap {
  trip: Trip
  losses: Loss[]
  refusal?: Rejection
}

const WHOLE = 'Store each event whole, whatever its type: no list of types or members, no filter and no new seq.'
const HINTS = {
  appended: WHOLE,
  announced: `These events were announced live. ${WHOLE}`,
  planted: 'This log was stored in an older format. Migrate with the catalog, and store all that it gives.',
}
const RULES = { appended: 'HND-13', announced: 'LIV-1', planted: 'STO-1' }

/** The logs' ids must differ. A refusal that the rules allow becomes a note or a warning, and is no mishap. */
export async function travel(context: CheckContext, trips: Trip[]): Promise<Mishap[]> {
  for (const { source } of trips) if (source) await plant(context, source)
  const mishaps: Mishap[] = []
  const arrived: Trip[] = []

  /** Gives whether the trip may go on. */
  const attempt = async (trip: Trip, leg: Promise<Loss[] | void>, isWrite = false): Promise<boolean> => {
    const refusal = await rejectionOf(leg)
    if (refusal && excuse(context, trip, refusal, isWrite)) return false
    const losses = refusal
      ? [{ text: `the log is refused with ${String(refusal.name)}`, example: String(refusal.message) }]
      : ((await leg) ?? [])
    if (losses.length > 0) mishaps.push({ trip, losses, refusal })
    return losses.length === 0
  }

  const writer = await context.mount()
  for (const trip of trips) {
    const isIn = trip.source
      ? (await attempt(trip, readBack(writer, trip, 'read'))) && (await attempt(trip, readBack(writer, trip, 'write')))
      : await attempt(trip, write(context, writer, trip), true)
    if (isIn) arrived.push(trip)
    context.tried()
  }
  await writer.retire()

  const fresh = await context.mount()
  for (const trip of arrived) await attempt(trip, readBack(fresh, trip, 'read'))
  return mishaps
}

/** The hook, or the session store behind it, would not take an event. That says nothing about the provider. */
class NotCarried extends Error {}

/** DSH's session store takes this type only beside the plugin that owns it. */
const NEEDS_PLUGIN = 'image/offload'

/** That store also refuses a message if the hook does not pass on its `surfaceOp`. */
function blameHook({ type, surfaceOp }: SessionEvent, cause: unknown): never {
  throw type === NEEDS_PLUGIN || surfaceOp ? new NotCarried(type, { cause }) : cause
}

async function write(context: CheckContext, provider: Provider, { route, log }: Trip): Promise<void> {
  const { header, inheritedEventCount, events } = copyJson(log)
  const session = route === 'announced' && (await context.adapter.live!(provider.instance, header.id))
  const handle = await provider.create(header, { inheritedEventCount })
  if (session) {
    for (const event of events) await announce(session, [event]).catch((cause: unknown) => blameHook(event, cause))
    await session.flush()
  } else {
    await handle.append(events)
  }
  await handle.flush()
  await handle.close()
}

async function readBack(provider: Provider, trip: Trip, access: Access): Promise<Loss[]> {
  const { log, alternative, route, concerns = () => true } = trip
  const found = await load(provider, log.header.id, access)
  if (alternative && logLosses(found, alternative).length === 0) return []
  const comparable = (each: Artifact): Artifact =>
    route === 'announced' ? { ...each, events: untimed(each.events) } : each
  const losses = logLosses(comparable(found), comparable(log))
  const own = losses.filter(({ type }) => type === undefined || concerns(type))
  // Later seqs move with any loss, and that is for the check of the lost type to report.
  return own.length < losses.length && own.every(({ type }) => type === undefined) ? [] : own
}

function excuse(context: CheckContext, trip: Trip, refusal: Rejection, isWrite: boolean): boolean {
  const { source, log, label, isOptional } = trip
  const { version, rows } = source ?? { version: log.header.version, rows: log.events }
  const late = rows.find(({ type }) => wasAddedLater(type as string, version))?.type as string | undefined
  const isUnsupported = refusal.name === UNSUPPORTED
  if (refusal instanceof NotCarried) {
    const reason = `The \`live\` hook refuses ${refusal.message}, so the log was not judged live (${showRejection(refusal.cause)}).`
    if (refusal.message !== NEEDS_PLUGIN) context.warn(reason, 'Pass on `surfaceOp` and `sourceEventSeqs` in the hook.')
  } else if (isUnsupported && late) {
    context.note(`The provider refuses a v${version} log with ${late}, which the last v${version} release knows.`)
  } else if (isUnsupported && source && !claimsToMigrate(context, version)) {
    context.warn(
      `The provider migrates some v${version} logs, but refuses one that DSH migrates (${showRejection(refusal)}).`,
      'Users cannot open such sessions. Migrate with the catalog, which knows every event type.',
    )
  } else if (isOptional && isWrite) {
    context.note(`The provider refuses a log when it is ${label}, which DSH stores (${showRejection(refusal)}).`)
  } else {
    return false
  }
  return true
}

/** Fails with every loss at once. A seeded sample has no digest, since its losses change with the seed. */
export function failFor(mishaps: Mishap[], { isSeeded = false } = {}): void {
  if (mishaps.length === 0) return
  const byLabel = [...groupBy(mishaps, ({ trip }) => trip.label)]
  const accounts = groupBy(byLabel, ([, group]) => describeLosses(group.flatMap(({ losses }) => losses)))
  const all = mishaps.flatMap(({ trip, losses }) => losses.map(({ text }) => `${trip.label}: ${text}`))
  const changed = mishaps.filter(({ refusal }) => !refusal)
  const telling = changed.length > 0 ? changed : mishaps
  // What also happens to an appended log is no fault of the live path or of migration.
  const { trip, refusal } = telling.find((each) => each.trip.route === 'appended') ?? telling[0]!
  fail({
    ...(refusal
      ? { code: 'wrongly-refused', cause: refusal }
      : { code: 'wrong-result', symptom: symptomIn(changed.flatMap(({ losses }) => losses)) }),
    rule: RULES[trip.route],
    after: `reading back ${mishaps[0]!.trip.log.header.id}`,
    expected: 'every event comes back, with every member',
    observed: [...accounts]
      .map(([account, group]) => `when ${group.map(([label]) => label).join(' or ')}: ${account}`)
      .join('\n'),
    hint: HINTS[trip.route],
    ...(!isSeeded && { digest: digestOf([...new Set(all)].toSorted()) }),
  })
}
