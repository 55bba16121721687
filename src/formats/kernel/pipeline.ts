// One log on its way through a catalog: decoder, stages, then the whole-log rules.

import type { ScanOptions, ScanResult } from './catalog-api.ts'
import { type Chain, checkCut } from './chain.ts'
import { originOf } from './context.ts'
import type { EchoRules } from './echoes.ts'
import { attributed, type Layer, toRefusal } from './errors.ts'
import { expectArtifact, expectVersion } from './header.ts'
import { Judge, LayerContext } from './judge.ts'
import type { Artifact, ChildFact, EventRun, EventSink, SessionEvent, SessionHeader } from './model.ts'
import type { Codec, Context, Decoder, Restorer } from './parts.ts'
import type { Origin } from './refusal.ts'
import { Validation } from './restorer.ts'

interface Route {
  codec: Codec
  chain: Chain
  /** None runs on a current log under `transformed`. */
  restorer: Restorer | undefined
  /** Whether the artifact is wanted. */
  keepsEvents: boolean
  /** Whether some part is other people's code. */
  isForeign: boolean
  /** What its edges were told about the session's children. */
  children: readonly ChildFact[] | undefined
  echoRules: EchoRules
}

export class Pipeline implements EventSink {
  readonly header: SessionHeader
  private readonly route: Route
  private readonly options: ScanOptions
  private readonly headerOrigin: Origin
  private readonly judge: Judge
  private readonly codecLayer: Layer
  private readonly decoder: Decoder
  private readonly decoderContext: Context
  private readonly finishStages: (sourceCut: number) => number
  private readonly validation: Validation
  private readonly events: SessionEvent[] | undefined
  private eventCount = 0
  private decoderStopped = false

  constructor(physicalHeader: unknown, route: Route, options: ScanOptions) {
    const { codec, chain, restorer, children, echoRules } = route
    const log = route.isForeign ? [physicalHeader, children] : undefined
    this.route = route
    this.options = options
    this.headerOrigin = { line: options.headerLine ?? 1 }
    this.judge = new Judge(this.headerOrigin, { onRefusal: options.onRefusal, echoRules, log })
    this.codecLayer = { stage: `v${codec.version}` }
    this.decoder = attributed(this.codecLayer, this.headerOrigin, physicalHeader, () =>
      codec.createDecoder(physicalHeader, options.recovery),
    )
    const stages = chain.createStages(this.decoder.header, this.decoder.headerInheritedEventCount, this.judge, children)
    const { input, finish } = stages.connect(this)
    this.header = stages.header
    this.decoderContext = new LayerContext(this.judge, this.codecLayer, input)
    this.finishStages = finish
    this.validation = new Validation(restorer?.layers ?? [], this.header)
    this.events = route.keepsEvents || (restorer && !restorer.layers) ? [] : undefined
  }

  decodeRow(row: unknown, line: number): void {
    this.judge.remember(row)
    this.judge.enter(originOf(row, line))
    try {
      if (!this.decoderStopped) this.decoder.decodeRow(row, this.decoderContext)
    } catch (error) {
      this.judge.blame(this.codecLayer, error)
      this.decoderStopped = true
    }
  }

  emitEvent(event: SessionEvent): void {
    this.eventCount++
    this.events?.push(event)
    try {
      this.validation.acceptEvent(event, this.judge.origin)
      this.options.sink?.emitEvent(event, this.judge.origin)
    } catch (error) {
      throw this.judge.letEscape(error)
    }
  }

  emitRun(run: EventRun): void {
    this.eventCount += run.eventCount
    if (this.events) for (const event of run.expand()) this.events.push(event)
    try {
      this.validation.acceptRun(run, this.judge.origin)
      this.options.sink?.emitRun(run, this.judge.origin)
    } catch (error) {
      throw this.judge.letEscape(error)
    }
  }

  /** The artifact has its events only where they were kept. */
  finish(): { artifact: Artifact; result: ScanResult } {
    this.judge.enter(this.headerOrigin)
    const cut = this.finishStages(this.finishDecoder())
    const artifact = this.restore({ header: this.header, inheritedEventCount: cut, events: this.events ?? [] })
    const { header, inheritedEventCount } = artifact
    const result: ScanResult = { header, inheritedEventCount, eventCount: this.eventCount }
    const tail = this.decoder.droppedTail?.()
    if (tail) result.droppedTail = toRefusal(tail.fault, this.codecLayer, tail.origin)
    return { artifact, result }
  }

  private finishDecoder(): number {
    if (this.decoderStopped) return 0
    try {
      const cut = this.decoder.finish(this.decoderContext)
      checkCut(this.judge, `the ${this.codecLayer.stage} codec`, cut, this.decoder.headerInheritedEventCount)
      return cut
    } catch (error) {
      this.judge.blame(this.codecLayer, error)
      return 0
    }
  }

  private restore(artifact: Artifact): Artifact {
    const { restorer, chain } = this.route
    if (!restorer || !this.judge.sawWholeLog) return artifact
    // DSH blames the migration, not the log, for what the restorer finds in a transformed artifact.
    const alwaysUnsupported = this.options.validation !== 'current'
    if (restorer.layers) {
      this.validation.finish(artifact.inheritedEventCount, this.judge, alwaysUnsupported)
      return artifact
    }
    let restored = artifact
    try {
      restored = expectArtifact(restorer(artifact), 'the restorer')
    } catch (error) {
      this.judge.blame({ stage: `v${chain.currentVersion}`, alwaysUnsupported }, error)
    }
    expectVersion(restored.header, chain.currentVersion, 'the restorer', this.headerOrigin)
    return restored
  }
}
