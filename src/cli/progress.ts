// What shows while a job runs: a line for each new cause of failure, and on a terminal one line that redraws itself.

import type { WriteStream } from 'node:tty'
import type { JobOptions } from '../base/job.ts'
import { count, printable, withoutWorkflowCommands } from '../report/reporters/text.ts'

interface Progress {
  update?: JobOptions['onProgress']
  /** Clears the line for good. */
  stop: () => void
}

interface Audience {
  /** The report is for a person, who will also read this stream if it is no terminal. */
  isRead?: boolean
  /** Something else writes lines here too, so none may be redrawn. */
  isPlain?: boolean
}

const REDRAW_MS = 80
const PROBLEMS_SHOWN = 10

export function createProgress(stream: WriteStream, { isRead, isPlain }: Audience = {}): Progress {
  const redraws = stream.isTTY && process.env.TERM !== 'dumb' && !isPlain
  if (!redraws && !isRead) return { stop() {} }
  const problems = new Set<string>()
  let drawnAt = -Infinity
  const draw = (text: string) => {
    stream.cursorTo(0)
    stream.write(text)
    stream.clearLine(1)
  }
  return {
    update({ done, total, id, pass, problem }) {
      if (drawnAt === Infinity) return
      if (problem && !problems.has(problem) && problems.add(problem).size <= PROBLEMS_SHOWN) {
        if (redraws) draw('')
        stream.write(withoutWorkflowCommands(`FAIL ${printable(id)}  ${problem}\n`))
      }
      if (!redraws || performance.now() - drawnAt < REDRAW_MS) return
      drawnAt = performance.now()
      // A line that wraps cannot be redrawn. In ASCII its length is its width.
      const line = `[${pass ? `${pass} ` : ''}${count(done)}/${count(total)}] ${printable(id).replace(/[^ -~]/gu, '?')}`
      draw(line.slice(0, (stream.columns || 80) - 1))
    },
    stop() {
      if (Number.isFinite(drawnAt)) draw('')
      if (problems.size > 0 && drawnAt !== Infinity) stream.write('\n')
      drawnAt = Infinity
    },
  }
}
