// Cuts plaintext into lines, whichever way its pieces fall.

import { limitExceeded, type Limits } from './limits.ts'

export const LF = 0x0a

/** Short lines are decoded in groups of up to this size, because a call into the decoder costs more than a line. */
const GROUP_BYTES = 32 * 1024

/**
 * `text` lacks its LF and nothing else. `line` counts from 1. During the call, `offset` finds the line's first byte in
 * the plaintext.
 */
export type LineListener = (text: string, line: number, offset: () => number) => void

export class LineSplitter {
  /** How many lines have been delivered. */
  count = 0
  /** Where the lines that are being delivered start, and between writes the next line. */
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
      this.checkSize(this.unfinishedBytes + start - 1)
      this.deliver(this.takeUnfinished(bytes.subarray(0, start)))
    }
    // No line of a group is past the limit.
    const groupBytes = Math.min(GROUP_BYTES, this.limits.maxLineBytes)
    while (start < bytes.length) {
      let end = bytes.lastIndexOf(LF, start + groupBytes)
      if (end < start) {
        end = bytes.indexOf(LF, start)
        if (end < 0) return this.hold(bytes.subarray(start))
        this.checkSize(end - start)
      }
      this.deliver(bytes.subarray(start, end + 1))
      start = end + 1
    }
  }

  /** The bytes that no LF has ended yet, followed by `rest`. */
  takeUnfinished(...rest: Buffer[]): Buffer {
    const bytes = Buffer.concat([...this.unfinished, ...rest])
    this.unfinished = []
    this.unfinishedBytes = 0
    return bytes
  }

  private hold(bytes: Buffer): void {
    this.unfinished.push(bytes)
    this.unfinishedBytes += bytes.length
    this.checkSize(this.unfinishedBytes)
  }

  /** Takes whole lines. */
  private deliver(group: Buffer): void {
    const text = group.toString()
    const firstLine = this.count + 1
    const offset = (): number => this.offset + startOfLine(group, this.count - firstLine)
    for (let start = 0; start < text.length;) {
      const end = text.indexOf('\n', start)
      this.onLine(text.slice(start, end), ++this.count, offset)
      start = end + 1
    }
    this.offset += group.length
  }

  private checkSize(lineBytes: number): void {
    if (lineBytes > this.limits.maxLineBytes) throw limitExceeded('maxLineBytes', this.limits, this.count + 1)
  }
}

function startOfLine(lines: Buffer, index: number): number {
  let start = 0
  for (let passed = 0; passed < index; passed++) start = lines.indexOf(LF, start) + 1
  return start
}
