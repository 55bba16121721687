// A mutant is a provider that breaks one rule, the way a real one might. It proves that the rule's checks can fail.

import type { Adapter } from '../../src/contract/adapter.ts'

export interface Mutant {
  /** The mistake, such as `renames-over-target`. Unique. */
  name: string
  /** At least one check that cites this rule must catch it. */
  rule: string
  adapter(this: void): Adapter | Promise<Adapter>
}
