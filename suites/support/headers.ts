// A stored header with a fault in it.

import type { JsonObject } from '../../src/formats/kernel/model.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { rejects } from './expect.ts'
import { bytesOf, logPath, plantBytes } from './planting.ts'
import { ID, withMembers } from './released-logs.ts'
import { samplesFor } from './samples.ts'
import { ACCESSES, loadFresh } from './sessions.ts'

export async function refusesHeader(context: CheckContext, fault: JsonObject, hint: string): Promise<void> {
  const log = (await samplesFor(context)).currentLog()
  plantBytes(logPath(context), await bytesOf(context, { ...log, header: withMembers(log.header, fault) }))
  for (const access of ACCESSES) await rejects(loadFresh(context, ID, access), hint)
}
