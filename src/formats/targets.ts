// The versions at which the reference catalog can be assembled.

export const TARGETS = [1, 2, 3, 4, 'latest'] as const

/** A format version, or `latest` for the newest with what later releases are known to accept. */
export type Target = (typeof TARGETS)[number]

export type TargetVersion = Exclude<Target, 'latest'>

export const NEWEST_VERSION: TargetVersion = 4

/** Up to this version a fork's header holds the inherited cut, as `seedLength`. */
export const LAST_WITH_SEED_LENGTH = 1

/** The target that is nearest to any format version. */
export function nearestTarget(version: number): TargetVersion {
  return Math.min(Math.max(version, 1), NEWEST_VERSION) as TargetVersion
}
