// What a checkout says about its schemas: the current inventory, the change records and the policy. Each is read once.

import { lazy } from '../check.ts'
import type { Checkout } from '../checkout.ts'
import type { ReleasePolicy } from './changes.ts'
import { type Inventory, parseInventory } from './inventory.ts'
import { type ChangeRecord, readRecord, recordIds, RECORDS } from './records.ts'

export const INVENTORY = 'docs/persistence-schema.json'
export const CHECKPOINTS = `${RECORDS}/finalized`
export const POLICY_SCRIPT = 'scripts/persistence-changes.ts'

export interface Schemas {
  hasInventory: boolean
  current: () => Promise<Inventory>
  /** By id. */
  records: ReadonlyMap<string, () => Promise<ChangeRecord>>
  /** Rejects if any record is unusable. */
  history: () => Promise<ChangeRecord[]>
  policy: () => Promise<ReleasePolicy>
}

export function schemasOf(checkout: Checkout): Schemas {
  const records = new Map(recordIds(checkout).map((id) => [id, lazy(() => readRecord(checkout, id))]))
  return {
    hasInventory: checkout.has(INVENTORY),
    current: lazy(async () => parseInventory(await checkout.json(INVENTORY), INVENTORY)),
    records,
    history: lazy(async () => {
      const history: ChangeRecord[] = []
      for (const read of records.values()) history.push(await read())
      return history
    }),
    // DSH renamed its flag when a breaking change stopped forcing a new version.
    policy: lazy(async () => {
      const script = checkout.has(POLICY_SCRIPT) ? await checkout.text(POLICY_SCRIPT) : ''
      return script.includes('requiresCompatibilityReview') ? 'review' : 'bump'
    }),
  }
}
