// Reads a log once: line 1 as its header, and each later line into whatever that header calls for.

import type { LineListener } from '../bytes/lines.ts'
import { type LogEnd, type ReadOptions, readLines } from '../bytes/reader.ts'
import type { ByteSource } from '../bytes/source.ts'
import { decodeHeader, refuseHeaderless } from './header.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

interface LineFeed {
  accept: LineListener
}

export async function feedLog<Feed extends LineFeed>(
  policy: OpenPolicy,
  file: LogFile,
  source: ByteSource,
  options: Pick<ReadOptions, 'signal' | 'onDamage'>,
  createFeed: (physicalHeader: unknown) => Feed,
): Promise<LogEnd & { feed: Feed }> {
  let feed: Feed | undefined
  const readOptions = { ...options, compression: file.compression, limits: policy.limits }
  const end = await readLines(source, readOptions, (text, line, offset) => {
    if (feed) feed.accept(text, line, offset)
    else feed = createFeed(decodeHeader(policy, file, text).physical)
  })
  return { ...end, feed: feed ?? refuseHeaderless() }
}
