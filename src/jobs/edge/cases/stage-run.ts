// Drives one stage by hand, as a kernel would, so that a law can choose what the stage is told and when.

import { isObject, snapshotJson } from '../../../formats/kernel/json.ts'
import type { Artifact, EventRun, EventSink, SessionEvent, SessionHeader } from '../../../formats/kernel/model.ts'
import type { Codec, Migration, Stage, StageInput } from '../../../formats/kernel/parts.ts'
import { copyOf, type Log } from '../../../formats/kernel/whole-log.ts'

type Item = SessionEvent | EventRun

/** A log as it reaches an edge. */
export interface EdgeInput {
  header: SessionHeader
  /** What the stage is told of the inherited cut. */
  cut: number | undefined
  kind: StageInput['sourceKind']
  items: Item[]
}

/** With its true cut, and with no event in a packed run. */
export interface ExpandedInput extends EdgeInput {
  cut: number
  items: SessionEvent[]
}

export interface Migrated extends Artifact {
  announcedCut: number | undefined
}

export function isRun(item: Item): item is EventRun {
  return typeof (item as EventRun).expand === 'function'
}

export function expandAll(items: readonly Item[]): SessionEvent[] {
  return items.flatMap((item) => (isRun(item) ? [...item.expand()] : item))
}

export function decode(codec: Codec, log: Log): EdgeInput & { cut: number } {
  const { header, rows } = copyOf(log)
  const decoder = codec.createDecoder(header, 'strict')
  const items: Item[] = []
  const sink: EventSink = { emitEvent: (event) => void items.push(event), emitRun: (run) => void items.push(run) }
  for (const row of rows) decoder.decodeRow(row, sink)
  return { header: decoder.header, cut: decoder.finish(sink), kind: 'decoded', items }
}

export function decodeArtifact(codec: Codec, log: Log): Artifact {
  const { header, cut, items } = decode(codec, log)
  return { header, inheritedEventCount: cut, events: expandAll(items) }
}

export function migrateHeader(migration: Migration, source: SessionHeader): SessionHeader {
  const header = migration.migrateHeader(snapshotJson(source) as SessionHeader)
  if (header.version !== migration.toVersion) throw new TypeError(`migrateHeader gave the version ${header.version}`)
  migration.validateTargetHeader(header)
  // A header that is not lossless has no snapshot, and is left for the law about that.
  return snapshotJson(header) ?? header
}

export class StageRun {
  private readonly stage: Stage
  private readonly header: SessionHeader
  private readonly announcedCut: number | undefined
  private readonly pending: Iterator<Item>
  /** What the stage has given so far. */
  readonly events: SessionEvent[] = []
  private readonly sink: EventSink = {
    emitEvent: (event) => {
      if (!isObject(event)) throw new TypeError('the stage emitted something other than an event')
      this.events.push(event)
    },
    emitRun: (run) => {
      for (const event of run.expand()) this.sink.emitEvent(event)
    },
  }

  constructor(migration: Migration, { header, cut, kind, items }: EdgeInput) {
    this.header = migrateHeader(migration, header)
    const sourceHeader = snapshotJson(header) as SessionHeader
    const input = { sourceHeader, targetHeader: this.header, sourceInheritedEventCount: cut, sourceKind: kind }
    this.stage = migration.createStage(input)
    this.announcedCut = this.stage.headerInheritedEventCount
    this.pending = items.values()
  }

  /** Hands the stage its next item, and tells whether there was one. */
  step(): boolean {
    const { done, value } = this.pending.next() as IteratorResult<Item, undefined>
    if (done) return false
    if (isRun(value)) this.stage.transformRun(value, this.sink)
    else this.stage.transformEvent(value, this.sink)
    return true
  }

  finish(): Migrated {
    while (this.step());
    const inheritedEventCount = this.stage.finish(this.sink)
    return { header: this.header, inheritedEventCount, events: this.events, announcedCut: this.announcedCut }
  }
}
