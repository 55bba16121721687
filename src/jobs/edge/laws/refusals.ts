// An edge must not open what was closed: old faults stay refused, in old logs and in new ones.

import { groupBy } from '../../../base/collections.ts'
import { createCatalog } from '../../../formats/catalog.ts'
import { DELIVERY } from '../../../formats/delivery.ts'
import { catalogFor } from '../../../formats/kernel/any-catalog.ts'
import type { Catalog } from '../../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../../formats/kernel/errors.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { CatalogParts } from '../../../formats/kernel/parts.ts'
import { createRestorer } from '../../../formats/kernel/restorer.ts'
import { encodeWith, type Log, restoreWith } from '../../../formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../../formats/reference.ts'
import { nearestTarget, NEWEST_VERSION } from '../../../formats/targets.ts'
import { attempt } from '../cases/attempt.ts'
import { refusedFixtures } from '../cases/history.ts'
import { versionOf } from '../cases/logs.ts'
import { FAULTS, oneEvent, withDelivery } from '../cases/probes.ts'
import { decodeArtifact } from '../cases/stage-run.ts'
import { restoreTarget, storeTarget, TestCase } from '../cases/test-case.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Law, NOT_JUDGED, whenMigrated } from './law.ts'

/** Whether the source format's own codec or restorer refuses a log of that format. */
function isRefusedAtSource({ edge, below }: EdgeSubject, log: Log): boolean {
  return !!attempt(() => (below ? restoreWith(below, log, 'current') : decodeArtifact(edge.sourceCodec, log))).error
}

const RETIRED = 'The new format has no delivery markers, so an old one means nothing in it.'

/** Whether the edge drops a sound marker, renames it, or leaves it as an ignorable event that nothing reads. */
function retiresDelivery(subject: EdgeSubject): boolean {
  const { target, isDeclared } = subject.vocabulary
  if (!target.has(DELIVERY)) return true
  const { value } = new TestCase(subject, withDelivery(oneEvent(subject), subject.from)).outcome
  return !isDeclared && value?.events.every(({ type, ignorable }) => type !== DELIVERY || ignorable) === true
}

function plantedFaults(subject: EdgeSubject): { code: string; log: Log }[] {
  const sound = oneEvent(subject)
  const planted = Object.entries(FAULTS).map(([code, plant]) => ({ code, log: plant(sound, subject.from) }))
  return planted.filter(({ log }) => isRefusedAtSource(subject, log))
}

export async function sourceRefusalLaws(subject: EdgeSubject): Promise<Law[]> {
  const fixtures = (await refusedFixtures()).flatMap(({ code, log }) => {
    const native = attempt(() => faultyAtSource(subject, log)).value
    return native && isRefusedAtSource(subject, native) ? { code, log: native } : []
  })
  const byCode = groupBy([...plantedFaults(subject), ...fixtures], ({ code }) => code)
  const isRetired = retiresDelivery(subject)
  return [...byCode.keys()].toSorted().map((code) => ({
    id: `source-refusals/${code}`,
    title: `a v${subject.from} log that was refused for this is still refused`,
    hint: "Only the last edge's restorer runs, so the stage or the new restorer must repeat the checks of the old one.",
    exempt: isRetired && code.startsWith('delivery-') && RETIRED,
    probes: (byCode.get(code) ?? []).map(({ log }) => ({ ...log, name: `a log with the fault ${code}` })),
    judge: (testCase) =>
      attempt(() => restoreTarget(subject, testCase.migrate())).value && {
        code: 'refusal-lifted',
        message: `v${subject.from} refuses it, but it opens as v${subject.to}`,
      },
  }))
}

/**
 * One of our refused fixtures as a log of the source format. Nothing if its fault is one for an earlier edge, or for
 * DSH's Session, which goes on checking whatever the edge does.
 */
function faultyAtSource({ from, below }: EdgeSubject, log: Log): Log | undefined {
  const version = Math.min(from, NEWEST_VERSION)
  const reference = catalogFor(referenceCatalog(nearestTarget(version)), [])
  const { error } = attempt(() => restoreWith(reference, log, 'current'))
  if (versionOf(log) > version || refusalOf(error)?.stage !== `v${version}`) return undefined
  const released =
    versionOf(log) === version ? log : encodeWith(reference, restoreWith(withoutRules(reference), log, 'current'))
  if (!below || from === version) return released
  const { header } = below.createRestore(released.header, { recovery: 'strict', validation: 'transformed' })
  return { header: below.encodeCurrentHeader(header, 0), rows: released.rows }
}

function withoutRules({ parts }: Catalog): Catalog {
  return createCatalog({ ...(parts as CatalogParts), restoreCurrent: createRestorer([]) })
}

export function targetRefusalLaws(subject: EdgeSubject): Law[] {
  const { edge, from, to } = subject
  const refused = new Set(plantedFaults(subject).map(({ code }) => code))
  const opens = (log: Log): boolean =>
    !attempt(() => restoreTarget(subject, decodeArtifact(edge.targetCodec, log))).error
  return Object.entries(FAULTS).map(([code, plant]) => ({
    id: `target-refusals/${code}`,
    title: `a log that is written as v${to} with this fault is refused`,
    hint: `A restorer that only relabels the header judges markers of v${from}. Show it those of v${to} as its own.`,
    exempt:
      from < 2
        ? 'Before v2 a format has no whole-log rules to keep.'
        : refused.has(code)
          ? code.startsWith('delivery-') && retiresDelivery(subject) && RETIRED
          : `Nor does v${from} refuse it.`,
    probes: [oneEvent(subject)],
    judge: whenMigrated((migrated) => {
      const sound = attempt(() => storeTarget(subject, migrated)).value
      if (!sound || !opens(sound)) return NOT_JUDGED
      if (!opens(plant(sound, to))) return undefined
      const { type, data } = plant(sound, to).rows.at(-1) ?? {}
      const message = `migrated, and then given this event, it opens as v${to}: ${JSON.stringify({ type, data })}`
      return { code: 'fault-accepted', message }
    }),
  }))
}

export function dormantDeliveryLaw(subject: EdgeSubject): Law {
  const { to } = subject
  return {
    id: 'dormant-delivery',
    title: `a delivery marker that names v${to} does not come alive by migration`,
    hint: `Nothing checked such a marker in the older log. Refuse it as unsupported, as DSH's edges to v3 and v4 do, or drop it.`,
    probes: [{ ...withDelivery(oneEvent(subject), to), name: `a log with a delivery marker that names v${to}` }],
    judge(testCase) {
      const events = attempt(() => restoreTarget(subject, testCase.migrate())).value?.events
      const marker = events?.find(({ type, data }) => type === DELIVERY && membersOf(data).sessionFormatVersion === to)
      if (marker?.ignorable && retiresDelivery(subject)) return undefined
      return (
        marker && { code: 'delivery-activated', message: `the marker now counts as one of v${to}`, eventType: DELIVERY }
      )
    },
  }
}
