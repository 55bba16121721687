// A stored log as the laws handle it, with a name for messages.

import type { Log } from '../../../formats/kernel/whole-log.ts'

export interface NamedLog extends Log {
  /** For a message, such as `a generated v2 session`. */
  name: string
  /** Set for a log of the user's, whose text must stay out of reports. */
  file?: string
  /** Only a seed other than the default adds this log. */
  isExtra?: boolean
  /** Made to try what an edge does with content. These are large, so only some laws take them. */
  isTalk?: boolean
}

export function versionOf({ header }: Log): number {
  return header.version as number
}
