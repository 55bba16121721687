// What every released edge does alike: its name, and the header's step to the next version.

import { formatFault } from './codes.ts'
import { HeaderCodec, type HeaderFormat } from './header.ts'
import { defineMigration } from './kernel/chain.ts'
import { kernelFault } from './kernel/codes.ts'
import { portableStage } from './kernel/context.ts'
import { raise } from './kernel/errors.ts'
import { isCount } from './kernel/json.ts'
import type { SessionEvent, SessionHeader } from './kernel/model.ts'
import type { Context, Migration, Stage, StageInput } from './kernel/parts.ts'
import type { Fault } from './kernel/refusal.ts'
import { describeValue, quoteName } from './kernel/wording.ts'

interface EdgeParts extends Pick<HeaderFormat, 'origins'> {
  fromVersion: number
  /** Header members that change, besides the version. */
  headerChanges?(header: SessionHeader): Partial<SessionHeader>
  createStage(input: StageInput): Stage<Context>
}

export function releasedEdge(parts: EdgeParts): Migration {
  const { fromVersion, origins } = parts
  const toVersion = fromVersion + 1
  const name = `v${fromVersion}-to-v${toVersion}`
  const source = new HeaderCodec({ version: fromVersion })
  const target = new HeaderCodec({ version: toVersion, origins })
  return defineMigration({
    name,
    fromVersion,
    toVersion,
    migrateHeader(header) {
      source.assert(header)
      return { ...header, version: toVersion, ...parts.headerChanges?.(header) }
    },
    validateTargetHeader: (header) => target.assert(header),
    createStage: (input) => portableStage(name, parts.createStage(input)),
  })
}

/** For an edge from a format that keeps the inherited cut in its header. */
export function announcedCut({ sourceInheritedEventCount: cut }: StageInput): number {
  return isCount(cut)
    ? cut
    : raise(kernelFault('broken-contract', 'this edge must be given the inherited cut before the body'))
}

export function unknownTypeFault(type: unknown, version: number): Fault {
  const message =
    typeof type === 'string'
      ? `the event type ${quoteName(type)} is unknown in format v${version}`
      : `type must name an event type, but is ${describeValue(type)}`
  return formatFault('unknown-event-type', message, ['type'])
}

/** Lets an event whose type was refused travel on to layers that may count on a string. */
export function withStringType(event: SessionEvent): SessionEvent {
  return typeof event.type === 'string' ? event : { ...event, type: 'unreadable/row' }
}
