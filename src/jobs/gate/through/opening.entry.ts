// The check that a harness worker runs for one fixture: plant it, then list, show and resume it as DSH does.

import { dirname } from 'node:path'
import { safeErrorText } from '../../../base/privacy/error-text.ts'
import { shownName } from '../../../base/privacy/names.ts'
import type { StoredLog } from '../../../contract/adapter.ts'
import { type Access, eventsOf, type SessionPersistence } from '../../../contract/api.ts'
import type { JsonObject } from '../../../formats/kernel/model.ts'
import type { CheckContext } from '../../../harness/context.ts'
import { GuestFailure } from '../../../harness/failure.ts'
import { plantLog } from '../../../logs/bytes/encode.ts'
import { gateFinding } from '../codes.ts'
import { compareLogs } from '../compare.ts'
import type { Restored } from '../restore.ts'

type RestoredLog = Pick<Restored, 'header' | 'inheritedEventCount' | 'events'>

export interface ThroughTask {
  log: StoredLog
  /** If present, every handle must read exactly this. */
  expected?: RestoredLog
}

/** Opening for writing publishes an older log's successor, so the last read is of what was published. */
const OPENINGS: [access: Access, name: string][] = [
  ['read', 'open(id, "read")'],
  ['write', 'open(id, "write")'],
  ['read', 'a second open(id, "read")'],
]

export default async function open(context: CheckContext, { log, expected }: ThroughTask): Promise<void> {
  const { adapter, root, storage, compression } = context
  let after = 'planting the fixture'
  try {
    await (adapter.files ? plantLog(root, log, compression) : adapter.plant!(storage, log))
    after = 'mount()'
    const provider = await context.mount()
    after = 'list()'
    if (!(await provider.list()).some(({ header }) => header.id === log.id))
      throw new GuestFailure(gateFinding('provider-omits', { after }))
    for (const [access, name] of OPENINGS) {
      after = name
      const observed = await readAll(provider, log.id, access)
      if (expected) requireSame(comparable(expected), observed, after)
    }
    after = 'dispose()'
    await provider.dispose()
  } catch (error) {
    if (error instanceof GuestFailure) throw error
    // The same message on every run, and none that names this machine's folders.
    const { name = 'Error', message = error } = Object(error)
    const text = String(message).replaceAll(dirname(context.scratchDir), 'scratch')
    const observed = `${shownName(String(name))}: ${safeErrorText(text, [log.header, ...log.rows])}`
    throw new GuestFailure(gateFinding('provider-fails', { after, observed }))
  }
}

function requireSame(expected: JsonObject[], observed: JsonObject[], after: string): void {
  const [difference] = compareLogs(expected, observed)
  if (!difference) return
  const { index: _index, message, ...members } = difference
  const said = `the provider reads something other than the catalog restores: ${message}`
  throw new GuestFailure(gateFinding('provider-differs', { message: said, after, ...members }))
}

async function readAll(persistence: SessionPersistence, id: string, access: Access): Promise<JsonObject[]> {
  const handle = await persistence.open(id, access)
  const { header, inheritedEventCount } = handle
  const events = eventsOf(await handle.read())
  await handle.close()
  return comparable({ header, inheritedEventCount, events })
}

/** As plain JSON, since a provider may return frozen objects or ones without a prototype. */
function comparable({ header: { id, version }, inheritedEventCount, events }: RestoredLog): JsonObject[] {
  return JSON.parse(JSON.stringify([{ id, version, inheritedEventCount }, ...events]))
}
