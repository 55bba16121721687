// The trials of a check that goes on after a failure. The first failure is shown, but a baseline pins them all, or a
// greater loss could hide behind it.

import { digestOf } from '../../../src/base/digest.ts'
import type { Breach } from '../../../src/harness/failure.ts'
import { repeatableText } from '../../../src/harness/faults/repeatable.ts'
import { undrawn } from '../../../src/report/baseline/pin.ts'
import { failureOf } from '../expect.ts'

export class Trials {
  private readonly ways = new Set<string>()

  /** Stands for each different way in which a trial failed. */
  get digest(): string {
    return digestOf([...this.ways].toSorted())
  }

  /** An error that is no failure of the check is thrown, unless a failure came before. `kind` tells trials apart. */
  async failureOf(trial: Promise<unknown>, kind = ''): Promise<Breach | undefined> {
    const failure = await failureOf(trial).catch((error: unknown): Breach => {
      if (this.ways.size === 0) throw error
      return { code: 'unexpected-error' }
    })
    if (!failure) return undefined
    const words = [failure.message, failure.expected, failure.observed].map((text = '') =>
      undrawn(repeatableText(text)),
    )
    this.ways.add(JSON.stringify([kind, failure.code, words, failure.digest]))
    return failure
  }
}
