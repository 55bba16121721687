// One check of a release, and how it becomes a result.

import type { ReleaseDetails } from '../../report/details/release.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult, skippedResult } from '../../report/results.ts'
import { CheckSkipped, skip } from '../../report/skip.ts'

export interface ReleaseCheck {
  id: string
  title: string
  /** Gives every fault that it finds, and may add to `details`. It ends early by throwing `Unusable` or a skip. */
  run(details: ReleaseDetails): Promise<Finding[]>
}

/** Something that a check needs cannot be used. Each check that needs it fails with these findings. */
export class Unusable extends Error {
  readonly findings: Finding[]

  constructor(findings: Finding | Finding[]) {
    super([findings].flat()[0]?.message)
    this.findings = [findings].flat()
  }
}

/** A part that the checkout does not have, as older ones do not. */
export function notApplicable(reason: string): never {
  skip('not-applicable', reason)
}

export async function runCheck(check: ReleaseCheck): Promise<Result<ReleaseDetails>> {
  const details: ReleaseDetails = {}
  try {
    return judgedResult(check, await collectFindings(() => check.run(details)), details)
  } catch (error) {
    if (!(error instanceof CheckSkipped)) throw error
    return skippedResult(check, error.why, error.message, {})
  }
}

/** Runs every step, even after one has met something unusable. */
export async function collectFindings(...steps: (() => Promise<Finding[]> | Finding[])[]): Promise<Finding[]> {
  const findings: Finding[][] = []
  for (const step of steps) {
    try {
      findings.push(await step())
    } catch (error) {
      if (!(error instanceof Unusable)) throw error
      findings.push(error.findings)
    }
  }
  return [...new Set(findings.flat())]
}

/** Computes a value when it is first needed, and keeps it. */
export function lazy<Value>(compute: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined
  return () => (value ??= compute())
}
