// Cuts plaintext into lines, whichever way its pieces fall.

import { isAscii } from 'node:buffer'
import { limitExceeded, type Limits } from './limits.ts'

export const LF = 0x0a

/** Short lines are decoded in groups of about this size, because a call into the decoder costs more than a line. */
const GROUP_BYTES = 4096

/** `text` lacks its LF and nothing else. `line` counts from 1; `offset` is the line's first byte in the plaintext. */
export type LineListener = (text: string, line: number, offset: number) => void

export class LineSplitter {
  /** How many lines have been delivered. */
  count = 0
  /** Where the next line starts. */
  offset = 0
  private readonly limits: Limits
  private readonly onLine: LineListener
  private unfinished: Buffer[] = []
  private unfinishedBytes = 0

  constructor(limits: Limits, onLine: LineListener) {
    this.limits = limits
    this.onLine = onLine
  }

  get isMidLine(): boolean {
    return this.unfinishedBytes > 0
  }

  write(bytes: Buffer): void {
    let start = this.isMidLine ? bytes.indexOf(LF) + 1 : 0
    if (start > 0) {
      const size = this.checked(this.unfinishedBytes + start - 1)
      this.deliver(this.takeUnfinished(bytes.subarray(0, start - 1)), size)
    }
    for (const last = bytes.lastIndexOf(LF); start <= last;) {
      const end = bytes.indexOf(LF, Math.min(start + GROUP_BYTES, last)) + 1
      this.split(bytes.subarray(start, end))
      start = end
    }
    if (start === bytes.length) return
    this.unfinished.push(bytes.subarray(start))
    this.unfinishedBytes = this.checked(this.unfinishedBytes + bytes.length - start)
  }

  /** The text that no LF has ended yet, followed by `rest`. */
  takeUnfinished(...rest: Buffer[]): string {
    const text = Buffer.concat([...this.unfinished, ...rest]).toString()
    this.unfinished = []
    this.unfinishedBytes = 0
    return text
  }

  /** Takes whole lines. Beyond ASCII each is decoded alone, since one wide character widens all of a string. */
  private split(lines: Buffer): void {
    const ascii = lines.length <= 2 * GROUP_BYTES && isAscii(lines) ? lines.toString('latin1') : undefined
    for (let start = 0; start < lines.length;) {
      const end = ascii === undefined ? lines.indexOf(LF, start) : ascii.indexOf('\n', start)
      const size = this.checked(end - start)
      this.deliver(ascii?.slice(start, end) ?? lines.toString('utf8', start, end), size)
      start = end + 1
    }
  }

  private deliver(text: string, size: number): void {
    this.onLine(text, ++this.count, this.offset)
    this.offset += size + 1
  }

  private checked(size: number): number {
    if (size > this.limits.maxLineBytes) throw limitExceeded('maxLineBytes', this.limits, this.count + 1)
    return size
  }
}
