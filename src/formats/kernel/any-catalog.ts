// One way to use any catalog, whether it is built on our kernel or on DSH's.

import type { Catalog, CatalogModule, Restore, Scan, ScanOptions, ScanResult } from './catalog-api.ts'
import { refuseCatalog } from './chain.ts'
import { originOf } from './context.ts'
import { attributed, CATALOG, faultOf } from './errors.ts'
import { expectArtifact } from './header.ts'
import { itemsOf, membersOf } from './json.ts'
import { Judge } from './judge.ts'
import type { ChildFact, SessionHeader } from './model.ts'
import type { Origin } from './refusal.ts'

/** One shape for whatever a user calls a catalog: a catalog package's exports, or a single catalog. */
export function asCatalogModule(value: Catalog | CatalogModule): CatalogModule {
  return 'createRestore' in value ? { sessionFormatCatalog: value } : value
}

/** What each catalog was told about children, which its errors may quote like the log itself. */
export const toldChildren = new WeakMap<Catalog, readonly ChildFact[]>()

/** The catalog that migrates a session with these direct children. Pass `[]` for one that has none. */
export function catalogFor(source: Catalog | CatalogModule, children: readonly ChildFact[]): Catalog {
  if ('createRestore' in source) return source
  const catalog =
    source.createSessionFormatCatalogWithChildren?.(children) ??
    source.sessionFormatCatalog ??
    refuseCatalog('a catalog module must export createSessionFormatCatalogWithChildren or sessionFormatCatalog')
  if (children.length > 0) toldChildren.set(catalog, children)
  return catalog
}

/**
 * Starts a scan. A catalog without `createScan` keeps the events, gives them to the sink at the end with no origin,
 * and stops at its first refusal.
 */
export function scanWith(catalog: Catalog, physicalHeader: unknown, options: ScanOptions): Scan {
  return catalog.createScan?.(physicalHeader, options) ?? new RestoreAsScan(catalog, physicalHeader, options)
}

class RestoreAsScan implements Scan {
  readonly header: SessionHeader
  private readonly restore: Restore
  private readonly options: ScanOptions
  private readonly headerOrigin: Origin
  private readonly judge: Judge
  private readonly rows: { origin: Origin; firstEvent: number }[] = []
  private storedEvents = 0

  constructor(catalog: Catalog, physicalHeader: unknown, options: ScanOptions) {
    const { recovery, validation, headerLine = 1 } = options
    this.options = options
    this.headerOrigin = { line: headerLine }
    const log = [physicalHeader, toldChildren.get(catalog)]
    this.judge = new Judge(this.headerOrigin, { onRefusal: options.onRefusal, log })
    this.restore = attributed(CATALOG, this.headerOrigin, log, () =>
      catalog.createRestore(physicalHeader, { recovery, validation }),
    )
    this.header = this.restore.header
  }

  decodeRow(row: unknown, line: number): void {
    if (!this.judge.sawWholeLog) return
    const origin = originOf(row, line)
    this.rows.push({ origin, firstEvent: this.storedEvents })
    this.judge.remember(row)
    this.storedEvents += eventsIn(row)
    this.attempt(() => this.restore.decodeRow(row), origin)
  }

  finish(): ScanResult {
    const artifact = this.judge.sawWholeLog
      ? this.attempt(() => expectArtifact(this.restore.finish(), 'the catalog'))
      : undefined
    const { header, inheritedEventCount, events } = artifact ?? {
      header: this.header,
      inheritedEventCount: 0,
      events: [],
    }
    for (const event of events) this.options.sink?.emitEvent(event, {})
    return { header, inheritedEventCount, eventCount: events.length }
  }

  private attempt<Result>(call: () => Result, inHand?: Origin): Result | undefined {
    try {
      return call()
    } catch (error) {
      const { message } = faultOf(membersOf(error).cause ?? error)
      this.judge.enter(this.rowNamedIn(message) ?? inHand ?? this.eventNamedIn(message) ?? this.headerOrigin)
      this.judge.blame(CATALOG, error)
      return undefined
    }
  }

  /** Recovery throws the fault of an earlier row, so a row's number counts for more than the row in hand. */
  private rowNamedIn(message: string): Origin | undefined {
    return this.rows[Number(/^released \S+ row (\d+)/.exec(message)?.[1])]?.origin
  }

  /** Reads the number as a stored seq, as DSH's own gate does, although an edge may have renumbered the event. */
  private eventNamedIn(message: string): Origin | undefined {
    const seq = Number(EVENT_PHRASES.map((phrase) => phrase.exec(message)?.[1]).find(Boolean))
    return seq < this.storedEvents ? this.rows.findLast((row) => row.firstEvent <= seq)?.origin : undefined
  }
}

const EVENT_PHRASES = [/Session event (\d+)/, / at seq (\d+)/, /inherited Session cut (\d+)/]

function eventsIn(row: unknown): number {
  const { seq0, data } = membersOf(row)
  return seq0 === undefined ? 1 : itemsOf(membersOf(data).dt).length + 1
}
