// The text of a fixture's next generation: its restored events, written with the same omissions and tokens.

import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { toLines } from '../../logs/bytes/encode.ts'
import { CWD_TOKEN, FIXTURE_CWD, requestHeaderOf, toolsFor, type ToolToken } from '../gate/fixtures/materialize.ts'
import { fixtureText } from '../gate/fixtures/write.ts'
import type { Restored } from '../gate/restore.ts'

/** Throws what the catalog's encoder throws. */
export function successorText({ header, inheritedEventCount, events, omissions }: Restored, catalog: Catalog): string {
  const stored = { ...catalog.encodeCurrentHeader(header, inheritedEventCount) }
  if (`${String(stored.cwd)}/`.startsWith(`${FIXTURE_CWD}/`))
    stored.cwd = String(stored.cwd).replace(FIXTURE_CWD, CWD_TOKEN)
  const toolTokens = omissions.toolTokens.values()
  const rows = events.map((event) => {
    const row = catalog.encodeCurrentEvent(event)
    return requestHeaderOf(row) ? withToolToken(structuredClone(row), toolTokens.next().value) : row
  })
  return omissions.projected ? fixtureText(stored, rows) : toLines([stored, ...rows])
}

/** Tools that an edge has changed stay written out, since the token would undo the change. */
function withToolToken(row: JsonObject, token: ToolToken | undefined): JsonObject {
  const request = requestHeaderOf(row)!
  if (token && isDeepStrictEqual(request.tools, toolsFor(token))) request.tools = token
  return row
}
