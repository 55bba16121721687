// The finding for the end of a log that DSH does not read.

import type { Compression } from '../../contract/adapter.ts'
import { holdsRows, type TailContent } from '../../logs/open/tail.ts'
import { refusalFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from './codes.ts'
import type { EntryFinding } from './verdict.ts'

export function tailFinding(tail: TailContent, compression: Compression): EntryFinding {
  return { ...described(tail, compression), line: tail.line, ...(holdsRows(tail) && { successor: 'incomplete' }) }
}

function described(tail: TailContent, compression: Compression): Finding {
  const noNewline = 'the last line has no newline, so DSH leaves it out'
  switch (tail.kind) {
    case 'torn-write':
      return storeFinding('torn-tail', { message: compression === 'zstd' ? 'the last frame is incomplete' : noNewline })
    case 'blank-lines':
      return storeFinding('torn-tail', { message: 'the log ends in blank lines, which DSH leaves out' })
    case 'unended-row':
      return storeFinding('torn-tail', {
        message: `${noNewline}, although it is a whole row`,
        hint: 'An editor or script probably removed the newline. With DSH stopped, add it to keep the row.',
      })
    case 'dropped-rows': {
      const { message, intact, seq, eventType, keyPath } = refusalFinding(tail.refusal)
      const loss = `DSH silently drops this row${tail.later > 0 ? ` and the ${tail.later} after it` : ', the last'}`
      return storeFinding('dropped-rows', { message: `${loss}: ${message}`, intact, seq, eventType, keyPath })
    }
    case 'hidden-rows': {
      const rows = tail.count === 1 ? 'complete row' : 'complete rows'
      const loss = tail.count > 0 ? `at least ${tail.count} ${rows}` : 'any rows that it holds'
      const message = `a damaged frame looks like an unfinished write. DSH hides ${loss} from here on, and cuts that part off when the session goes on`
      return storeFinding('hidden-rows', { message })
    }
  }
}
