// One line of progress that redraws itself on a terminal, and nothing anywhere else.

import type { WriteStream } from 'node:tty'
import type { JobOptions } from '../base/job.ts'
import { count, printable } from '../report/reporters/text.ts'

interface Progress {
  update?: JobOptions['onProgress']
  /** Clears the line for good. */
  stop: () => void
}

const REDRAW_MS = 80

export function createProgress(stream: WriteStream): Progress {
  if (!stream.isTTY || process.env.TERM === 'dumb') return { stop() {} }
  let drawnAt = -Infinity
  const draw = (text: string) => {
    stream.cursorTo(0)
    stream.write(text)
    stream.clearLine(1)
  }
  return {
    update({ done, total, id }) {
      if (performance.now() - drawnAt < REDRAW_MS) return
      drawnAt = performance.now()
      // A line that wraps cannot be redrawn. In ASCII its length is its width.
      const line = `[${count(done)}/${count(total)}] ${printable(id).replace(/[^ -~]/gu, '?')}`
      draw(line.slice(0, (stream.columns || 80) - 1))
    },
    stop() {
      if (Number.isFinite(drawnAt)) draw('')
      drawnAt = Infinity
    },
  }
}
