// A worker thread of the gate. It loads the chosen catalog again, and judges the fixtures that it claims.

import { serveItems } from '../../base/threads/serve.ts'
import type { CatalogChoice } from '../../project/catalog-choice.ts'
import { loadCatalog } from '../../project/catalogs.ts'
import { judgeFixture, type JudgeSettings } from './judge.ts'
import type { FixtureTask } from './plan.ts'

await serveItems(async ({ choice, ...settings }: JudgeSettings & { choice: CatalogChoice }) => {
  const { catalog } = await loadCatalog(choice)
  return (task: FixtureTask) => judgeFixture(task, catalog, settings)
})
