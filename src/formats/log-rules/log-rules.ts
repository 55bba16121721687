// The frame of every format's whole-log rules: dense seqs and the inherited cut, around what the format adds.

import { formatFault } from '../codes.ts'
import { kernelFault } from '../kernel/codes.ts'
import { isCount } from '../kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Fault, Origin, RuleContext } from '../kernel/refusal.ts'
import type { LogValidator } from '../kernel/validator.ts'
import { describeKind } from '../kernel/wording.ts'
import { isSeedMarker, missingMarkerFault, unexpectedMarkerFault } from '../seed-marker.ts'
import { Ledger } from './ledger.ts'

/** DSH's passes, in the order in which their faults rank. A format uses those that it has. */
const PASSES = ['canonicalForm', 'cut', 'vocabulary', 'seedMarker', 'payloads', 'relationships'] as const

export abstract class LogRules implements LogValidator {
  protected readonly header: SessionHeader
  private readonly ledger = new Ledger()
  protected readonly passes = this.ledger.openPasses(PASSES)
  protected eventCount = 0
  private lastMarker?: number
  private isDense = true

  constructor(header: SessionHeader) {
    this.header = header
  }

  protected abstract judge(event: SessionEvent, origin: Origin): void

  acceptEvent(event: SessionEvent, origin: Origin): void {
    this.ledger.take(origin)
    this.judge(event, origin)
    if (event.seq !== this.eventCount && this.isDense) {
      this.isDense = false
      const message = `seq must be ${this.eventCount}, but is ${describeKind(event.seq)}`
      this.passes.vocabulary.note(formatFault('seq-gap', message, ['seq']))
    }
    if (isSeedMarker(event)) this.lastMarker = this.eventCount
    this.eventCount++
  }

  finish(cut: number, context: RuleContext): void {
    this.ledger.take(context.origin)
    this.passes.cut.note(this.cutFault(cut))
    this.passes.seedMarker.note(this.markerFault(cut))
    this.ledger.report(cut, context)
  }

  protected markerFault(cut: number): Fault | undefined {
    const { lastMarker } = this
    if (!this.header.isSeeded) return lastMarker === undefined ? undefined : unexpectedMarkerFault()
    if (lastMarker === undefined) return missingMarkerFault()
    if (lastMarker === cut) return undefined
    return kernelFault('broken-contract', `the inherited cut is ${cut}, but the last seed marker has seq ${lastMarker}`)
  }

  private cutFault(cut: number): Fault | undefined {
    if (!isCount(cut) || (cut > 0 && !this.header.isSeeded)) {
      const expected = this.header.isSeeded ? 'a whole number from 0' : '0 in a log that is not seeded'
      return kernelFault('broken-contract', `the inherited cut must be ${expected}, but is ${describeKind(cut)}`)
    }
    if (cut <= this.eventCount) return undefined
    return formatFault('cut-beyond-log', `${cut} events are said to be inherited, but the log has ${this.eventCount}`)
  }
}
