// The versions at which the reference catalog can be assembled.

export const TARGETS = [1, 2, 3, 4, 'latest'] as const

/** A format version, or `latest` for v4 with what later releases are known to accept. */
export type Target = (typeof TARGETS)[number]

/** The target that is nearest to any format version. */
export function nearestTarget(version: number): Exclude<Target, 'latest'> {
  return Math.min(Math.max(version, 1), 4) as Exclude<Target, 'latest'>
}
