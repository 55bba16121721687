// A worker thread of the audit.

import { serveItems } from '../../base/threads/serve.ts'
import { loadCatalog } from '../../project/catalogs.ts'
import type { WorkerSetup } from './audit.ts'
import { policiesFor } from './catalogs.ts'
import { judgeSession, type SessionTask } from './session.ts'

await serveItems(async ({ choice, limits }: WorkerSetup) => {
  const policies = policiesFor(await loadCatalog(choice), limits)
  return (task: SessionTask) => judgeSession(policies, task)
})
