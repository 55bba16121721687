// Migrates a parent as a provider would: knowing its children, where the scenario has them.

import { catalogFor } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../../formats/kernel/catalog-api.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import { type ChildFactCollector, unreadChildFact } from '../../formats/v4/child-facts.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from '../gate/codes.ts'
import type { Restoration, Restored } from '../gate/restore.ts'

/**
 * `alone` is the session as restored without children. It stands when they contradict their parent, which is common:
 * the roles of a scenario are often recorded in different runs.
 */
export async function withChildren<Migrated extends Restoration>(
  alone: Migrated,
  children: readonly ChildFact[],
  module: CatalogModule,
  restore: (catalog: Catalog) => Promise<Migrated>,
): Promise<{ migrated: Migrated; findings: Finding[] }> {
  if (children.length === 0) return { migrated: alone, findings: [] }
  const migrated = await restore(catalogFor(module, children))
  const { outcome } = migrated
  if (outcome.verdict === 'restored') return { migrated, findings: [] }
  const message = `migrated as if it had no children, because their logs contradict its own: ${outcome.finding.message}`
  return { migrated: alone, findings: [gateFinding('children-disagree', { message })] }
}

export function factOf(child: Restored, descriptors: ChildFactCollector): ChildFact {
  try {
    return descriptors.finish(child)
  } catch {
    // An invalid descriptor. DSH's provider then knows the child by its header alone.
    return unreadChildFact(child.header)
  }
}
