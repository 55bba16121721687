// The framing of the protocol: one message a line.

import type { Readable } from 'node:stream'

const MAX_LINE_LENGTH = 2 ** 28

/** Calls `onLine` for each line that is not blank. Only LF ends one: `readline` would also cut at U+2028 in a string. */
export function onLines(input: Readable, onLine: (line: string) => void): void {
  const decoder = new TextDecoder()
  let partial = ''
  input.on('data', (chunk: Buffer) => {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split('\n')
    const lines = [partial + first, ...rest]
    partial = lines.pop()!
    for (const line of lines) if (line.trim() !== '') onLine(line)
    if (partial.length > MAX_LINE_LENGTH) input.destroy(new Error('a line is longer than the limit of 256 MiB'))
  })
}
