// The lines of a log, cut into turns or steps, with marks that hold from a line to the end of its stretch.

export class Stretches {
  private readonly starts: number[] = []
  /** By stretch and mark, the first line that has it. */
  private readonly marked = new Map<string, number>()

  /** Call it in the order of the lines. */
  start(line: number): void {
    this.starts.push(line)
  }

  mark(mark: string, line: number): void {
    keepLowest(this.marked, `${this.stretchOf(line + 1)} ${mark}`, line)
  }

  /** Whether an earlier line of the same stretch has the mark. */
  follows(mark: string, line: number): boolean {
    return line > (this.marked.get(`${this.stretchOf(line)} ${mark}`) ?? Infinity)
  }

  /** How many stretches start before this line. A start so counts with the stretch before, whose end it relies on. */
  private stretchOf(line: number): number {
    let [low, high] = [0, this.starts.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.starts[middle] as number) < line) low = middle + 1
      else high = middle
    }
    return low
  }
}

export function keepLowest<Key>(lines: Map<Key, number>, key: Key, line: number): void {
  lines.set(key, Math.min(lines.get(key) ?? line, line))
}
