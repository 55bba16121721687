// What the edge to v4 must know about the children of the session that it migrates, and how their logs give it.

import { raise } from '../kernel/errors.ts'
import { isCount, membersOf } from '../kernel/json.ts'
import type { Artifact, ChildFact, JsonObject, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import { quoteName } from '../kernel/wording.ts'
import { invalidEntryKey, RELEASED_ENTRY_FORMS } from './child-entries.ts'
import { v4Fault } from './codes.ts'

const LAYER = { stage: 'v3-to-v4' }

/** The session of which this one is a direct child. A fork is nobody's child. */
export function parentOf({ origin, parentSession }: SessionHeader): string | undefined {
  return origin === 'subagent' ? parentSession : undefined
}

/** Takes the final events of a child's log one at a time, as the sink of a scan does. */
export class ChildFactCollector {
  private readonly descriptors: SessionEvent[] = []

  emitEvent(event: SessionEvent): void {
    if (event.type === 'subagent/descriptor') this.descriptors.push(event)
  }

  /** Runs hold only stream chunks. */
  emitRun(): void {}

  /** Throws for a session that is not a subagent with a parent, or whose one descriptor is invalid. */
  finish({ header, inheritedEventCount }: Omit<Artifact, 'events'>): ChildFact {
    if (parentOf(header) === undefined) {
      raise(v4Fault('invalid-child-fact', `session ${quoteName(header.id)} is not a subagent with a parent`), LAYER)
    }
    const own = this.descriptors.filter(({ seq }) => seq >= inheritedEventCount)
    const fact = { ...unreadChildFact(header), descriptorCount: own.length, descriptor: own[0]?.data ?? null }
    const found = descriptorFault(fact)
    return found ? raise(found, LAYER) : fact
  }
}

/** The fact about a child whose log has been restored. Throws as `ChildFactCollector.finish` does. */
export function childFactOf(child: Artifact): ChildFact {
  const collector = new ChildFactCollector()
  for (const event of child.events) collector.emitEvent(event)
  return collector.finish(child)
}

/** What DSH's provider supplies for a child whose body it cannot restore. */
export function unreadChildFact({ id, createdAt }: SessionHeader): ChildFact {
  return { childId: id, childCreatedAt: createdAt, descriptorCount: 0, descriptor: null }
}

export function isChildFact(value: unknown): value is ChildFact {
  const { childId, childCreatedAt, descriptorCount } = membersOf(value)
  const hasDescriptor = Object.hasOwn(membersOf(value), 'descriptor')
  return typeof childId === 'string' && isCount(childCreatedAt) && isCount(descriptorCount) && hasDescriptor
}

export function describeChild({ childId, sourcePath }: ChildFact): string {
  return `child ${quoteName(childId)}${typeof sourcePath === 'string' ? ` (${sourcePath})` : ''}`
}

/** The entry that a parent would hold. Its mode is `unknown` without exactly one descriptor of a known version. */
export function entryFor({ childId, childCreatedAt, descriptorCount, descriptor }: ChildFact): JsonObject {
  const { version, mode, label } = membersOf(descriptor)
  if (descriptorCount !== 1 || (version !== 1 && version !== 2 && version !== 3)) {
    return { version: 1, childId, childCreatedAt, mode: 'unknown' }
  }
  const entry = { version: 0, childId, childCreatedAt, mode: version === 1 ? 'continuable' : mode }
  return label === undefined ? entry : { ...entry, label }
}

export function isComplete(entry: JsonObject): boolean {
  return entry.version === 0
}

export function descriptorFault(fact: ChildFact): Fault | undefined {
  const entry = entryFor(fact)
  if (!isComplete(entry)) return undefined
  const hasProvider = typeof membersOf(fact.descriptor).provider === 'string'
  const key = hasProvider ? invalidEntryKey(entry, RELEASED_ENTRY_FORMS) : 'provider'
  if (!key) return undefined
  const fault = v4Fault('invalid-child-fact', `the descriptor of ${describeChild(fact)} has no valid ${key}`)
  // DSH finds a bad label only in the entry that it has made, and calls that malformed.
  return key === 'label' ? { ...fault, unsupported: undefined } : fault
}
