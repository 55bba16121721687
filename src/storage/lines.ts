// Cuts plaintext into lines, whichever way its pieces fall.

import { limitExceeded, type Limits } from './limits.ts'

export const LF = 0x0a

/** `text` lacks its LF and nothing else. `line` counts from 1; `offset` is the line's first byte in the plaintext. */
export type LineListener = (text: string, line: number, offset: number) => void

export class LineSplitter {
  /** How many lines have been delivered. */
  count = 0
  /** Where the next line starts. */
  offset = 0
  readonly #limits: Limits
  readonly #onLine: LineListener
  #unfinished: Buffer[] = []
  #unfinishedBytes = 0

  constructor(limits: Limits, onLine: LineListener) {
    this.#limits = limits
    this.#onLine = onLine
  }

  get isMidLine(): boolean {
    return this.#unfinishedBytes > 0
  }

  write(bytes: Buffer): void {
    let start = 0
    for (let end = bytes.indexOf(LF); end >= 0; end = bytes.indexOf(LF, start)) {
      const size = this.#unfinishedBytes + end - start
      this.#checkSize(size)
      const text = this.isMidLine ? this.takeUnfinished(bytes.subarray(0, end)) : bytes.toString('utf8', start, end)
      this.#onLine(text, ++this.count, this.offset)
      this.offset += size + 1
      start = end + 1
    }
    if (start === bytes.length) return
    this.#unfinished.push(bytes.subarray(start))
    this.#unfinishedBytes += bytes.length - start
    this.#checkSize(this.#unfinishedBytes)
  }

  /** The text that no LF has ended yet, followed by `rest`. */
  takeUnfinished(...rest: Buffer[]): string {
    const text = Buffer.concat([...this.#unfinished, ...rest]).toString()
    this.#unfinished = []
    this.#unfinishedBytes = 0
    return text
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#limits.maxLineBytes) throw limitExceeded('maxLineBytes', this.#limits, this.count + 1)
  }
}
