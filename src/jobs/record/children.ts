// Migrates a parent as a provider would: knowing its children, where the scenario has them.

import { catalogFor } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../../formats/kernel/catalog-api.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import { childFactOf, parentOf, unreadChildFact } from '../../formats/v4/child-facts.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from '../gate/codes.ts'
import type { Restoration, Restored } from '../gate/restore.ts'

/**
 * `alone` is the session as restored without children. It stands when they contradict their parent, which is common:
 * the roles of a scenario are often recorded in different runs.
 */
export async function withChildren(
  alone: Restored,
  family: readonly Restored[],
  module: CatalogModule,
  restore: (catalog: Catalog) => Promise<Restoration>,
): Promise<{ restored: Restored; findings: Finding[] }> {
  const children = family.filter(({ header }) => parentOf(header) === alone.header.id)
  if (children.length === 0) return { restored: alone, findings: [] }
  const { outcome } = await restore(catalogFor(module, children.map(factOf)))
  if (outcome.verdict === 'restored') return { restored: outcome, findings: [] }
  const message = `migrated as if it had no children, because their logs contradict its own: ${outcome.finding.message}`
  return { restored: alone, findings: [gateFinding('children-disagree', { message })] }
}

function factOf(child: Restored): ChildFact {
  try {
    return childFactOf(child)
  } catch {
    // An invalid descriptor. DSH's provider then knows the child by its header alone.
    return unreadChildFact(child.header)
  }
}
