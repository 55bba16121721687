// A map from seqs that gets an entry for nearly every event, and is asked about few.

/** Most references name an event of the same step. */
const RECENT = 64

/** Entries wait in a list until an old one is wanted, because a large `Map` is slow to fill. */
export class SeqMap<Value> {
  private readonly indexed = new Map<unknown, Value>()
  private readonly seqs: number[] = []
  private readonly values: Value[] = []

  set(seq: number, value: Value): void {
    this.seqs.push(seq)
    this.values.push(value)
  }

  get(seq: unknown): Value | undefined {
    const { seqs, values, indexed } = this
    const oldest = Math.max(0, seqs.length - RECENT)
    for (let at = seqs.length - 1; at >= oldest; at--) if (seqs[at] === seq) return values[at]
    for (const [at, each] of seqs.entries()) indexed.set(each, values[at]!)
    seqs.length = values.length = 0
    return indexed.get(seq)
  }
}
