// What DSH does with a stored session: list it, show it, and resume it.

import type { JsonObject } from '../../format/model.ts'
import { type Access, eventsOf, type SessionPersistence } from '../../persistence/api.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from '../codes.ts'
import type { Restored } from '../restore.ts'
import { compareLogs } from '../compare.ts'
import type { Steps } from './steps.ts'

/** Opening for writing publishes an older log's successor, so the last read is of what was published. */
const OPENINGS: [access: Access, name: string][] = [
  ['read', 'open(id, "read")'],
  ['write', 'open(id, "write")'],
  ['read', 'a second open(id, "read")'],
]

/** With `restored`, every handle must read exactly that. */
export async function exercise(
  persistence: SessionPersistence,
  id: string,
  restored: Restored | undefined,
  steps: Steps,
): Promise<Finding[]> {
  const isListed = await steps.run('list()', async () =>
    (await persistence.list()).some(({ header }) => header.id === id),
  )
  if (!isListed) return [gateFinding('provider-omits', { after: 'list()' })]
  for (const [access, after] of OPENINGS) {
    const observed = await steps.run(after, () => readAll(persistence, id, access))
    const [difference] = restored ? compareLogs(comparable(restored), observed) : []
    if (!difference) continue
    const { index: _index, message, ...members } = difference
    const said = `the provider reads something other than the catalog restores: ${message}`
    return [gateFinding('provider-differs', { message: said, after, ...members })]
  }
  return []
}

async function readAll(persistence: SessionPersistence, id: string, access: Access): Promise<JsonObject[]> {
  const handle = await persistence.open(id, access)
  try {
    const { header, inheritedEventCount } = handle
    return comparable({ header, inheritedEventCount, events: eventsOf(await handle.read()) })
  } finally {
    await handle.close()
  }
}

/** As plain JSON, since a provider may return frozen objects or ones without a prototype. */
function comparable({
  header,
  inheritedEventCount,
  events,
}: Pick<Restored, 'header' | 'inheritedEventCount' | 'events'>): JsonObject[] {
  const { id, version } = header
  return JSON.parse(JSON.stringify([{ id, version, inheritedEventCount }, ...events]))
}
