// Numbers the events of a log anew, as an edge adds and drops some, and keeps each reference on the event that it named.

import type { SessionEvent } from './kernel/model.ts'
import { mapReferences } from './references.ts'

export interface LogRenumbering {
  /**
   * Gives the events that take the place of `source`, with their new seqs and references. Call it once for each source
   * event, in order, with `[]` to drop it. Later references to it will name the heir that has a `surfaceOp`, or else
   * the first of its type, or else the first.
   */
  replace(source: SessionEvent, heirs: readonly SessionEvent[]): SessionEvent[]
  /** Gives an event that has no source its seq and references. */
  insert(event: Omit<SessionEvent, 'seq'>): SessionEvent
  /** The new seq of a source event. Throws for one that was dropped, or that has not come yet. */
  seqOf(sourceSeq: number): number
}

/**
 * All references are given in the old numbering. A dropped event leaves `sourceEventSeqs`, and any other reference to
 * it throws. `mapOwn` renumbers the references that no released format has.
 */
export function renumbering(
  mapOwn: (event: SessionEvent, seqOf: LogRenumbering['seqOf']) => SessionEvent = (event) => event,
): LogRenumbering {
  const seqs = new Map<unknown, number>()
  let next = 0
  const seqOf = (sourceSeq: unknown): number => {
    const seq = seqs.get(sourceSeq)
    if (seq === undefined) throw new RangeError(`a reference names seq ${String(sourceSeq)}, which has no new seq`)
    return seq
  }
  /** The references of a renamed event are where its old type has them. */
  const place = (heir: Omit<SessionEvent, 'seq'>, type: string): SessionEvent => {
    const event = { ...heir, type, seq: next++ }
    if (event.sourceEventSeqs) event.sourceEventSeqs = event.sourceEventSeqs.filter((seq) => seqs.has(seq))
    return mapOwn({ ...mapReferences(event, seqOf), type: heir.type }, seqOf)
  }
  return {
    seqOf,
    insert: (event) => place(event, event.type),
    replace(source, heirs) {
      const main =
        heirs.find(({ surfaceOp }) => surfaceOp) ?? heirs.find(({ type }) => type === source.type) ?? heirs[0]
      const placed = heirs.map((heir) => place(heir, heir === main ? source.type : heir.type))
      if (main) seqs.set(source.seq, next - heirs.length + heirs.indexOf(main))
      return placed
    },
  }
}
