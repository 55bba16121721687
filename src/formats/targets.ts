// The versions at which the reference catalog can be assembled.

import { type DshRelease, isRelease } from '../base/target.ts'
import { formatWrittenBy, isUnknownRelease, NEWEST_RELEASE } from './releases.ts'

export const TARGETS = [1, 2, 3, 4, 'latest'] as const

export type TargetVersion = Exclude<(typeof TARGETS)[number], 'latest'>

/** A format version, a DSH release, or `latest` for all that DSH's newest source is known to accept. */
export type Target = TargetVersion | DshRelease | 'latest'

export const NEWEST_VERSION: TargetVersion = 4

/** Up to this version a fork's header holds the inherited cut, as `seedLength`. */
export const LAST_WITH_SEED_LENGTH = 1

/** The target that is nearest to any format version. */
export function nearestTarget(version: number): TargetVersion {
  return Math.min(Math.max(version, 1), NEWEST_VERSION) as TargetVersion
}

/** Why the reference catalog cannot be assembled for this. Nothing when it can. */
export function targetFault(target: unknown): string | undefined {
  if (!isRelease(target)) {
    if (TARGETS.some((known) => known === target)) return undefined
    return `The reference catalog has no target ${String(target)}: give 1, 2, 3, 4 or latest, or a DSH release such as 0.2.2.`
  }
  if (isUnknownRelease(target)) {
    return `DSH ${target} is newer than ${NEWEST_RELEASE}, the last release whose rules are known. Give the target latest, or that release's own catalog.`
  }
  if (formatWrittenBy(target) > 0) return undefined
  return `DSH ${target} writes format v0, and has no catalog. Give the release that you will upgrade to.`
}

export function formatOf(target: Target): TargetVersion {
  return target === 'latest' ? NEWEST_VERSION : isRelease(target) ? (formatWrittenBy(target) as TargetVersion) : target
}

/** Every format before this one, oldest first. */
export function versionsBelow(formatVersion: number): number[] {
  return Array.from({ length: formatVersion }, (_, version) => version)
}
