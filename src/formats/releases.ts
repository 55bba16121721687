// DSH's releases: how their numbers order, and which format each writes.

import type { DshRelease } from '../base/target.ts'
import type { TargetVersion } from './targets.ts'

export const NEWEST_RELEASE: DshRelease = '0.2.3-alpha.2'
/** Later builds with the newest release's number are taken to be like it. */
const NEWEST_NUMBER: DshRelease = '0.2.3'

/** The first release to write each format, newest first. None wrote v1. */
const FIRST_WRITERS: [DshRelease, TargetVersion][] = [
  ['0.1.7-alpha.1', 4],
  ['0.1.5-alpha.1', 3],
  ['0.1.3-alpha.1', 2],
]

export function isAtLeast(release: DshRelease, other: DshRelease): boolean {
  const sortable = (text: string) =>
    (text.includes('-') ? text : `${text}-~`).replace(/\d+/g, (n) => n.padStart(9, '0'))
  return sortable(release) >= sortable(other)
}

/** Whether it is too new for its rules to be known. */
export function isUnknownRelease(release: DshRelease): boolean {
  return !isAtLeast(NEWEST_NUMBER, release)
}

export function formatWrittenBy(release: DshRelease): TargetVersion | 0 {
  return FIRST_WRITERS.find(([first]) => isAtLeast(release, first))?.[1] ?? 0
}

export function firstWriterOf(format: number): DshRelease | undefined {
  return FIRST_WRITERS.find(([, written]) => written === format)?.[0]
}
