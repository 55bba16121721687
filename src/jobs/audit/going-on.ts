// The findings of a log that opens, but with which DSH cannot go on.

import { GOING_ON_CODES } from '../../formats/going-on/codes.ts'
import type { Obstacle } from '../../formats/going-on/obstacles.ts'
import { findingsOf } from '../../report/findings.ts'
import type { EntryFinding } from './verdict.ts'

export interface GoingOnOptions {
  /** With `other`, what only DSH's DeepSeek adapter is known to refuse is a warning. Defaults to `deepseek`. */
  modelAdapter?: 'deepseek' | 'other'
}

const goingOnFinding = findingsOf(GOING_ON_CODES)

/** The provider that a log names does not count: its owner can change that at any time. */
export function obstacleFinding(
  { code, grade, ...obstacle }: Obstacle,
  { modelAdapter }: GoingOnOptions,
): EntryFinding {
  const fails = grade === 'stuck' || (grade === 'route' && modelAdapter !== 'other')
  const lead = {
    stuck: 'the session cannot go on',
    route: "DSH's DeepSeek adapter refuses every further request",
    likely: 'the session may not go on',
  }[grade]
  const message = `${lead}: ${obstacle.message}`
  const finding = goingOnFinding(code, { ...obstacle, message, severity: fails ? 'error' : 'warning' })
  return { ...finding, successor: 'published' }
}
