// A compaction: one at a time, within one turn or between two, with at most one summary of a visible span.

import type { JsonObject } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { identify } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import type { Pass } from '../ledger.ts'
import { relationshipFault as fault } from './codes.ts'
import { Latch } from './latch.ts'
import type { Strictness } from './strictness.ts'
import { describeSpan, type Surface } from './surface.ts'
import type { Turns } from './turns.ts'

interface Compaction {
  id: unknown
  commandId: unknown
  turn: unknown
  summarized: boolean
  /** A turn has started or ended since it began. */
  crossed: boolean
  /** A seed marker came before its end, which excuses any crossing. */
  abandoned: boolean
}

export class Compactions {
  private readonly strictness: Strictness
  private readonly turns: Turns
  private readonly pass: Pass
  private readonly latch = new Latch()
  private open?: Compaction

  constructor(strictness: Strictness, turns: Turns, pass: Pass) {
    this.strictness = strictness
    this.turns = turns
    this.pass = pass
  }

  /** Call it when a turn starts or ends. */
  cross(): void {
    const { open } = this
    if (!open) this.latch.reset()
    if (!open || open.crossed) return
    open.crossed = true
    const found = this.latch.pass(notClosed(open))
    this.latch.reset()
    if (found) this.pass.suspect(found, () => !open.abandoned)
  }

  abandon(): void {
    if (this.open) this.open.abandoned = true
    this.open = undefined
  }

  start({ compactionId: id, sourceCommandId: commandId, turn }: JsonObject): Fault | undefined {
    const overlap = this.open?.crossed === false ? this.latch.pass(notClosed(this.open)) : undefined
    this.open = { id, commandId, turn, summarized: false, crossed: false, abandoned: false }
    this.latch.reset()
    const badId = this.strictness.isId(id)
      ? undefined
      : invalidMember(['data', 'compactionId'], 'a non-empty string', id)
    return overlap ?? this.latch.pass(badId ?? this.checkTurn(turn))
  }

  summarize(data: JsonObject): Fault | undefined {
    const { open } = this
    if (!isOwner(open, data)) return this.notOpen(data, ['data'])
    const repeat = open.summarized
      ? fault('compaction-summary-count', 'the compaction already has a summary')
      : undefined
    open.summarized = true
    return this.latch.pass(this.checkTurn(open.turn) ?? repeat)
  }

  end(data: JsonObject): Fault | undefined {
    const { open } = this
    this.open = undefined
    if (!isOwner(open, data)) return this.notOpen(data, ['data'])
    if (data.turn !== open.turn) return this.latch.pass(wrongTurn(data.turn))
    if (open.summarized || data.error !== undefined) return undefined
    return this.latch.pass(fault('compaction-summary-count', 'the compaction ends with neither a summary nor an error'))
  }

  /** `source` is that of the message that replaces the compacted span. */
  checkpoint(source: JsonObject, keyPath: string[]): Fault | undefined {
    return isOwner(this.open, source) ? undefined : this.notOpen(source, keyPath)
  }

  private checkTurn(turn: unknown): Fault | undefined {
    return this.turns.isCurrent(turn) ? undefined : wrongTurn(turn)
  }

  private notOpen({ compactionId }: JsonObject, keyPath: string[]): Fault | undefined {
    const message = `${identify('compaction', compactionId)} is not open under this sourceCommandId`
    return this.latch.pass(fault('compaction-not-open', message, [...keyPath, 'compactionId']))
  }
}

function isOwner(open: Compaction | undefined, claim: JsonObject): open is Compaction {
  return open !== undefined && open.id === claim.compactionId && open.commandId === claim.sourceCommandId
}

function notClosed({ id }: Compaction): Fault {
  return fault('compaction-not-closed', `${identify('compaction', id)} is still open`)
}

function wrongTurn(turn: unknown): Fault {
  const place = turn === null ? 'between turns' : `within ${identify('turn', turn, 'number')}`
  return fault('compaction-wrong-turn', `the compaction is not ${place}`, ['data', 'turn'])
}

/** A summary or prune lists exactly the visible messages of its range. */
export function checkShadowedSpan(surface: Surface, data: JsonObject, strictness: Strictness): Fault | undefined {
  const { shadowedRange: range, shadowedSeqs } = data
  if (!strictness.isRecord(range)) return invalidMember(['data', 'shadowedRange'], 'an object', range)
  const listed = strictness.itemsOf(shadowedSeqs)
  if (!listed) return invalidMember(['data', 'shadowedSeqs'], 'an array', shadowedSeqs)
  const { start, end } = range as JsonObject
  const bounds = strictness.isPosition(start) && strictness.isPosition(end) ? surface.bounds(start, end) : undefined
  const matches = bounds
    ? listsSpan(listed, surface.seqsIn(bounds), strictness)
    : listed.length === 0 && strictness.matchesAbsence
  if (matches || !surface.isTrusted(start)) return undefined
  const message = `shadowedSeqs is not the visible span ${describeSpan(start, end)}`
  return fault('shadowed-span-mismatch', message, ['data', 'shadowedSeqs'])
}

function listsSpan(listed: readonly unknown[], span: Iterable<number>, strictness: Strictness): boolean {
  let index = 0
  for (const seq of span) if (!strictness.sameValue(listed[index++], seq)) return false
  return index === listed.length
}
