// The text of a fixture's next generation: its restored events, written with the same omissions and tokens.

import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { JsonObject, SessionEvent } from '../../formats/kernel/model.ts'
import { EventWriter } from '../../formats/kernel/sinks.ts'
import {
  CWD_TOKEN,
  FIXTURE_CWD,
  type Omissions,
  requestHeaderOf,
  toolsFor,
  type ToolToken,
} from '../gate/fixtures/materialize.ts'
import { projectedRow } from '../gate/fixtures/write.ts'
import type { Restored } from '../gate/restore.ts'
import { type Spool, SpooledText } from './spool.ts'

/** Written while the fixture is restored, with `sink` and `onStart` as the options of that name. */
export class SuccessorText {
  readonly sink = new EventWriter((event) => this.add(event))
  readonly onStart = (omissions: Omissions): void => void (this.omissions = omissions)
  private readonly catalog: Catalog
  private readonly rows: SpooledText
  private omissions!: Omissions
  private requests = 0

  constructor(catalog: Catalog, spool: Spool) {
    this.catalog = catalog
    this.rows = new SpooledText(spool)
  }

  /** Throws what the catalog's encoder threw. */
  finish({ header, inheritedEventCount }: Restored): Iterable<Buffer> {
    const stored = { ...this.catalog.encodeCurrentHeader(header, inheritedEventCount) }
    if (`${String(stored.cwd)}/`.startsWith(`${FIXTURE_CWD}/`))
      stored.cwd = String(stored.cwd).replace(FIXTURE_CWD, CWD_TOKEN)
    this.sink.finish()
    return this.rows.below(JSON.stringify(stored))
  }

  private add(event: SessionEvent): void {
    const { catalog, omissions } = this
    let row = catalog.encodeCurrentEvent(event)
    if (requestHeaderOf(row)) row = withToolToken(structuredClone(row), omissions.toolTokens[this.requests++])
    this.rows.addLine(JSON.stringify(omissions.projected ? projectedRow(row, catalog.currentVersion) : row))
  }
}

/** Tools that an edge has changed stay written out, since the token would undo the change. */
function withToolToken(row: JsonObject, token: ToolToken | undefined): JsonObject {
  const request = requestHeaderOf(row)!
  if (token && isDeepStrictEqual(request.tools, toolsFor(token))) request.tools = token
  return row
}
