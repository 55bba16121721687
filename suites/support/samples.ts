// Headers, events and logs in the format that the provider writes, be it a released one or a fork's.

import type { StoredLog } from '../../src/contract/adapter.ts'
import { catalogFor } from '../../src/formats/kernel/any-catalog.ts'
import type { CatalogModule } from '../../src/formats/kernel/catalog-api.ts'
import type { Artifact, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { encodeWith } from '../../src/formats/kernel/whole-log.ts'
import { NEWEST_VERSION } from '../../src/formats/targets.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { type HeaderMembers, migrate, releasedArtifact, releasedLog, withMembers } from './released-logs.ts'
import { type EventDraft, emptyTurns, numbered, step, type Sample, turn, userMessage } from './stories.ts'

/** A log to plant, with what opening it must give. */
export interface SampleLog extends StoredLog {
  restored: Artifact
}

export interface Samples {
  /** For `create`. Its id is `ID` unless `members` has one. */
  header: (members?: HeaderMembers) => SessionHeader
  /** The nth turn, from 1, of a log of empty turns. */
  turn: (n: number) => SessionEvent[]
  /** The first `count` turns of that log. */
  turns: (count: number) => SessionEvent[]
  /** A turn with these user messages, which continues any log whose turns are closed. */
  messagesAfter: (events: readonly SessionEvent[], ...texts: string[]) => SessionEvent[]
  /** Likewise, with these events just as they are. A fork may have changed the released types, so prefer foreign ones. */
  turnAfter: (events: readonly SessionEvent[], ...body: EventDraft[]) => SessionEvent[]
  /** The story defaults to two empty turns. */
  currentLog: (story?: Sample, members?: HeaderMembers) => SampleLog
  /** A current log of exactly these events, which need not be valid. */
  logOf: (events: readonly SessionEvent[], members?: HeaderMembers) => StoredLog
  /** A well-formed log that claims the next format, or this one. */
  futureLog: (version?: number) => StoredLog
}

export async function samplesFor(context: CheckContext): Promise<Samples> {
  const { formatVersion } = context
  const format = formatVersion > NEWEST_VERSION ? forkFormat(await context.catalog()) : releasedFormat(formatVersion)
  const header: Samples['header'] = (members = {}) => withMembers(format.tell(emptyTurns(0), {}).header, members)
  const turns: Samples['turns'] = (count) => format.tell(emptyTurns(count), {}).events
  /** The last turn of a log whose earlier turns are empty, moved to follow `events`. */
  const following = (events: readonly SessionEvent[], body: (turnNumber: number) => EventDraft[]): SessionEvent[] => {
    const opening = turns(1)[0]?.type
    const count = events.filter(({ type }) => type === opening).length
    const story: Sample = (version) => [...emptyTurns(count)(version), ...turn(count + 1, ...body(count + 1))]
    return numbered(format.tell(story, {}).events.slice(turns(count).length), events.length)
  }
  const logOf: Samples['logOf'] = (events, members) =>
    format.store({ header: header(members), inheritedEventCount: 0, events: [...events] })

  return {
    header,
    turn: (n) => following(turns(n - 1), () => []),
    turns,
    logOf,
    turnAfter: (events, ...body) =>
      numbered((following(events, () => []) as EventDraft[]).toSpliced(1, 0, ...body), events.length),
    messagesAfter: (events, ...texts) =>
      following(events, (n) => step(n, ...texts.map((text, index) => userMessage(text, `message-${n}-${index}`)))),
    currentLog(story = emptyTurns(2), members = {}) {
      const restored = format.tell(story, members)
      return { ...format.store(restored), restored }
    },
    futureLog(version = formatVersion + 1) {
      const log = logOf(turns(1))
      return { ...log, version, header: { ...log.header, version } }
    },
  }
}

/** Builds that wrote v0 had one file name for a log, and did not look for others. */
export const FIRST_WITH_GENERATIONS = 1

/** Ends the check as not applicable unless the provider's format is `first`, or later but not after `last`. */
export function needsFormat({ formatVersion }: CheckContext, first: number, last = Infinity): void {
  if (formatVersion < first) skip('not-applicable', `the rule applies from format v${first} on`)
  if (formatVersion > last) skip('not-applicable', `the rule applies up to format v${last}`)
}

interface Format {
  tell(story: Sample, members: HeaderMembers): Artifact
  store(artifact: Artifact): StoredLog
}

function releasedFormat(version: number): Format {
  return { tell: (story, members) => releasedArtifact(version, story, members), store: releasedLog }
}

/** Only a fork's catalog knows what its format adds or renames, so stories reach it by migration. */
function forkFormat(module: CatalogModule): Format {
  const catalog = catalogFor(module, [])
  return {
    tell: (story, members) => migrate(module, releasedLog(releasedArtifact(NEWEST_VERSION, story, members))),
    store: (artifact) => ({
      id: artifact.header.id,
      version: artifact.header.version,
      ...encodeWith(catalog, artifact),
    }),
  }
}
