// Holds the result of a reading to all that DSH asks of a v4 log: it restores strictly, takes a turn, and restores again.

import { createCatalog } from '../../../formats/catalog.ts'
import { GoingOn } from '../../../formats/going-on/going-on.ts'
import type { Catalog, Scan } from '../../../formats/kernel/catalog-api.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../../../formats/kernel/model.ts'
import type { Origin } from '../../../formats/kernel/refusal.ts'
import { createRestorer } from '../../../formats/kernel/restorer.ts'
import { toRow } from '../../../formats/seq-lists.ts'
import { replayLayer } from '../../../logs/open/layers.ts'
import { CURRENT } from './edit.ts'
import type { Flaw } from './model.ts'
import { Outline } from './outline.ts'

const FIRST_LINE = 2

export class Trial {
  readonly outline = new Outline(CURRENT)
  /** As stored. At v4 it does not hold the inherited cut. */
  readonly header: JsonObject
  private readonly origins: Origin[] = []
  private readonly refusals: Flaw[] = []
  private readonly goingOn: GoingOn
  private readonly scan: Scan

  /** DSH replays the streams of a log only when it migrates it. */
  constructor({ parts, encodeCurrentHeader }: Required<Catalog>, header: SessionHeader, isMigrated: boolean) {
    const goingOn = (this.goingOn = GoingOn.at(header)!)
    const layers = parts.restoreCurrent.layers!.map((layer) => goingOn.onResuming(layer))
    const restoreCurrent = createRestorer(isMigrated ? [...layers, replayLayer(CURRENT)] : layers)
    this.header = encodeCurrentHeader(header, 0)
    this.scan = createCatalog({ ...parts, restoreCurrent }).createScan(this.header, {
      recovery: 'strict',
      validation: 'current',
      onRefusal: (refusal) => this.refusals.push(refusal),
      sink: { emitEvent: (event, origin) => goingOn.acceptEvent(event, origin), emitRun() {} },
    })
  }

  get eventCount(): number {
    return this.origins.length
  }

  accept(event: SessionEvent, origin: Origin): void {
    this.outline.accept(event)
    this.scan.decodeRow(toRow(event), FIRST_LINE + this.origins.push(origin) - 1)
  }

  /** The flaws have the seqs and types of the result. Only a log that restores is asked whether it goes on. */
  finish(): Flaw[] {
    const { inheritedEventCount } = this.scan.finish()
    if (this.refusals.length > 0) return this.refusals
    return this.goingOn.finish(inheritedEventCount, { mustTakeTurn: true }).obstacles
  }

  /** The flaw at its place in the stored log. */
  locate(flaw: Flaw): Flaw {
    return { ...flaw, ...this.origins[(flaw.line ?? 0) - FIRST_LINE] }
  }
}
