// The gap-free chain of adjacent edges, and their composition into one stream with nothing stored in between.

import { kernelFault } from './codes.ts'
import { attributed, CATALOG, type Layer, raise } from './errors.ts'
import { expectVersion, snapshotHeader } from './header.ts'
import { isCount } from './json.ts'
import { type Judge, LayerContext } from './judge.ts'
import type { EventRun, EventSink, SessionEvent, SessionHeader } from './model.ts'
import type { ChainParts, Context, Migration, Stage } from './parts.ts'
import type { Origin } from './refusal.ts'
import { describeKind } from './wording.ts'

/** Checks that an edge is named and adjacent, and gives a frozen copy of its own members, as DSH's kernel does. */
export function defineMigration(migration: Migration): Migration {
  const { name, fromVersion, toVersion } = migration
  if (typeof name !== 'string' || name === '') refuseCatalog('an edge must have a name')
  if (!isCount(fromVersion) || toVersion !== fromVersion + 1) {
    const versions = `${describeKind(fromVersion)} to ${describeKind(toVersion)}`
    refuseCatalog(`edge ${JSON.stringify(name)} must lead from one version to the adjacent one, not from ${versions}`)
  }
  return Object.freeze({ ...migration })
}

export function refuseCatalog(message: string): never {
  return raise(kernelFault('invalid-catalog', message))
}

/** The edges that one log passes, before they are joined to an output. */
interface Stages {
  /** The header after the last of them. */
  header: SessionHeader
  /** Gives where source events go in, and the call that finishes each stage in turn and gives the last one's cut. */
  connect(output: EventSink): { input: EventSink; finish: (sourceCut: number) => number }
}

export class Chain {
  readonly currentVersion: number
  private readonly parts: ChainParts
  /** Indexed by source version. */
  private readonly edges: Migration[]

  constructor(parts: ChainParts) {
    if (!isCount(parts.currentVersion)) refuseCatalog('the current version must be a whole number from 0')
    this.currentVersion = parts.currentVersion
    this.parts = parts
    this.edges = orderEdges(parts.migrations.map(defineMigration), parts.currentVersion)
  }

  /** The edges from a stored version to the current one. */
  plan(storedVersion: number, origin?: Origin): Migration[] {
    if (storedVersion <= this.currentVersion) return this.edges.slice(storedVersion)
    const message = `the log is in the newer format v${storedVersion}; this catalog writes v${this.currentVersion}`
    return raise(kernelFault('newer-format', message, ['version']), CATALOG, origin)
  }

  /** Translates a header alone, without any event. */
  migrateHeader(stored: SessionHeader, origin: Origin): SessionHeader {
    let header = snapshotHeader(stored, 'the codec', origin)
    for (const edge of this.plan(header.version, origin)) header = advanceHeader(edge, header, origin)
    const layer = { stage: `v${this.currentVersion}` }
    const restored = attributed(layer, origin, header, () => this.parts.restoreCurrentHeader(header))
    if (restored === header) return header
    const current = snapshotHeader(restored, 'the header restorer', origin)
    expectVersion(current, this.currentVersion, 'the header restorer', origin)
    return current
  }

  createStages(stored: SessionHeader, announcedCut: number | undefined, judge: Judge, children: unknown): Stages {
    const stages: { edge: Migration; stage: Stage }[] = []
    const edges = this.plan(stored.version)
    let header = edges.length > 0 ? snapshotHeader(stored, 'the codec', judge.origin) : stored
    let sourceInheritedEventCount = announcedCut
    for (const edge of edges) {
      const targetHeader = advanceHeader(edge, header, judge.origin, children)
      const sourceKind = stages.length === 0 ? 'decoded' : 'transformed'
      const input = { sourceHeader: header, targetHeader, sourceInheritedEventCount, sourceKind } as const
      const stage = attributed(layerOf(edge), judge.origin, [stored, children], () => edge.createStage(input))
      stages.push({ edge, stage })
      header = targetHeader
      sourceInheritedEventCount = stage.headerInheritedEventCount
    }
    return {
      header,
      connect(output) {
        const links: Link[] = []
        let input = output
        for (const { edge, stage } of stages.toReversed()) links.push((input = new Link(edge, stage, judge, input)))
        links.reverse()
        return { input, finish: (sourceCut) => finishAll(links, sourceCut, judge) }
      },
    }
  }
}

function orderEdges(edges: Migration[], currentVersion: number): Migration[] {
  const bySource = new Map<number, Migration>()
  const names = new Set<string>()
  for (const edge of edges) {
    if (bySource.has(edge.fromVersion)) refuseCatalog(`two edges lead from v${edge.fromVersion}`)
    if (names.has(edge.name)) refuseCatalog(`two edges are named ${JSON.stringify(edge.name)}`)
    bySource.set(edge.fromVersion, edge)
    names.add(edge.name)
  }
  const ordered: Migration[] = []
  for (let from = 0; from < currentVersion; from++) {
    ordered.push(
      bySource.get(from) ?? raise(kernelFault('missing-edge', `no edge leads from v${from} to v${from + 1}`)),
    )
  }
  const stray = edges.find((edge) => edge.toVersion > currentVersion)
  if (stray) refuseCatalog(`edge ${JSON.stringify(stray.name)} leads past the current version, v${currentVersion}`)
  return ordered
}

function layerOf(edge: Migration): Layer {
  return { stage: `v${edge.fromVersion}-to-v${edge.toVersion}`, alwaysUnsupported: true }
}

/** `source` must be a snapshot already. */
function advanceHeader(edge: Migration, source: SessionHeader, origin: Origin, children?: unknown): SessionHeader {
  const layer = layerOf(edge)
  const migrated = attributed(layer, origin, [source, children], () => edge.migrateHeader(source))
  const target = snapshotHeader(migrated, edge.name, origin)
  expectVersion(target, edge.toVersion, edge.name, origin)
  attributed(layer, origin, [source, children], () => edge.validateTargetHeader(target))
  return target
}

/** Refuses a decoder or stage that finished with another cut than it announced. */
export function checkCut(judge: Judge, source: string, cut: number, announced: number | undefined): void {
  if (announced === undefined || announced === cut) return
  const message = `${source} finished with the inherited cut ${describeKind(cut)}, after announcing ${announced}`
  judge.refuse(CATALOG, kernelFault('broken-contract', message))
}

/** Like DSH's kernel, this uses only the last stage's cut. */
function finishAll(links: readonly Link[], sourceCut: number, judge: Judge): number {
  let cut = sourceCut
  for (const link of links) cut = link.finish()
  if (links.length > 0 && !isCount(cut)) {
    const message = `the last edge finished with the inherited cut ${describeKind(cut)}, which is no count`
    judge.refuse(CATALOG, kernelFault('broken-contract', message))
  }
  return cut
}

/** One stage in the stream. A stage that has thrown is in no state to go on, so it gets nothing more. */
class Link implements EventSink {
  private readonly edge: Migration
  private readonly stage: Stage
  private readonly judge: Judge
  private readonly context: Context
  private stopped = false

  constructor(edge: Migration, stage: Stage, judge: Judge, next: EventSink) {
    this.edge = edge
    this.stage = stage
    this.judge = judge
    this.context = new LayerContext(judge, layerOf(edge), next)
  }

  emitEvent(event: SessionEvent): void {
    try {
      if (!this.stopped) this.stage.transformEvent(event, this.context)
    } catch (error) {
      this.stop(error)
    }
  }

  emitRun(run: EventRun): void {
    try {
      if (!this.stopped) this.stage.transformRun(run, this.context)
    } catch (error) {
      this.stop(error)
    }
  }

  finish(): number {
    if (!this.judge.sawWholeLog) return 0
    try {
      const cut = this.stage.finish(this.context)
      checkCut(this.judge, this.edge.name, cut, this.stage.headerInheritedEventCount)
      return cut
    } catch (error) {
      this.stop(error)
      return 0
    }
  }

  private stop(error: unknown): void {
    this.judge.blame(layerOf(this.edge), error)
    this.stopped = true
  }
}
