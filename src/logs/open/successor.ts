// What a staged successor must pass before it is published: more than opening asks, since it will hide its source.

import { scanWith } from '../../formats/kernel/any-catalog.ts'
import type { ScanSink } from '../../formats/kernel/catalog-api.ts'
import { refusalOf, toError } from '../../formats/kernel/errors.ts'
import { Judge } from '../../formats/kernel/judge.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { Validation } from '../../formats/kernel/restorer.ts'
import type { ByteSource } from '../bytes/source.ts'
import { LogFeed } from './feed.ts'
import { replayLayer } from './layers.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

/** Strict decoding, the catalog's full validation, and a replay of every assistant stream if the log `isMigrated`. */
export async function verifySuccessor(
  policy: OpenPolicy,
  stage: LogFile,
  header: SessionHeader,
  source: ByteSource,
  isMigrated = true,
): Promise<void> {
  const replay = new Validation(isMigrated ? [replayLayer(stage.version)] : [], header)
  const sink: ScanSink = { emitEvent: replay.acceptEvent.bind(replay), emitRun: replay.acceptRun.bind(replay) }
  try {
    const options = { recovery: 'strict', validation: 'current', sink } as const
    const feed = new LogFeed(policy, stage, { createScan: (physical) => scanWith(policy.catalog, physical, options) })
    await feed.read(source)
    if (feed.badRow) throw toError(feed.badRow.refusal)
    replay.finish(feed.finish().inheritedEventCount, new Judge({}))
  } catch (cause) {
    const refusal = refusalOf(cause)
    if (!refusal) throw cause
    const message = `its successor failed verification, because ${refusal.message}`
    // The line is one of the stage, which is about to be removed.
    throw toError({ ...refusal, verdict: 'malformed', message, line: undefined }, { cause })
  }
}
