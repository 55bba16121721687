// Says in words how the events that came back differ from those that were stored, type by type.

import { groupBy } from '../../src/base/collections.ts'
import { ABSENT, differencesOf, type JsonDifference } from '../../src/base/differences.ts'
import { shorten } from '../../src/base/shorten.ts'
import type { Artifact, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { fail, type Symptom } from '../../src/harness/failure.ts'
import { difference } from './difference.ts'
import { ADDED, MISCOUNTED, MISSING, pathOf, symptomOfChange, symptomOfList, symptomsOf } from './symptoms.ts'

export interface Loss {
  /** Absent for what happened to the log as a whole. */
  type?: string
  /** The same for the same fault in any log, such as `tool/result events lack data.meta`. */
  text: string
  /** One case of it. */
  example?: string
  symptom?: Symptom
}

const SHOWN_LOSSES = 5

/** Events are paired within their type, so that a lost type does not make all later events differ. */
export function lossesOf(observed: readonly SessionEvent[], expected: readonly SessionEvent[]): Loss[] {
  if (differencesOf(expected, observed).next().done) return []
  const losses = new Map<string, Loss>()
  const add = (text: string, type?: string, more?: () => Partial<Loss>): unknown =>
    losses.has(text) || losses.set(text, { type, text, ...more?.() })
  const [found, due] = [groupBy(observed, ({ type }) => type), groupBy(expected, ({ type }) => type)]
  let isRenumbered = false

  for (const type of new Set([...due.keys(), ...found.keys()])) {
    const [after = [], before = []] = [found.get(type), due.get(type)]
    const subject = `${shorten(String(type), 60)} events`
    if (after.length !== before.length) {
      const what = after.length < before.length ? 'are missing' : 'were added'
      const symptom = after.length < before.length ? MISSING : ADDED
      add(`${subject} ${what}`, type, () => ({ example: `${after.length} came back for ${before.length}`, symptom }))
      continue
    }
    for (const [index, event] of before.entries()) {
      for (const change of differencesOf(event, after[index])) {
        if (change.keyPath[0] === 'seq') isRenumbered = true
        else
          add(`${subject} ${wordsFor(change)}`, type, () => ({
            example: exampleOf(change, event.seq),
            symptom: symptomOfChange(change, 'events'),
          }))
      }
    }
  }
  if (observed.some(({ seq }, index) => index > 0 && seq < observed[index - 1]!.seq))
    return [{ text: 'events are out of order', symptom: symptomOfList(observed, expected) }]
  if (isRenumbered) add('seqs were renumbered')
  return [...losses.values()]
}

function wordsFor({ keyPath, before, after }: JsonDifference): string {
  const path = pathOf(keyPath)
  if (after === ABSENT) return `lack ${path}`
  if (before === ABSENT) return `gained ${path}`
  const isCut = typeof before === 'string' && typeof after === 'string' && after.length < before.length
  return `have ${isCut ? 'a shorter' : 'another'} ${path}`
}

function exampleOf({ before, after }: JsonDifference, seq: number): string {
  if (before === ABSENT || after === ABSENT) return `as at seq ${seq}`
  const { path, expected, observed } = difference(after, before)!
  return `at seq ${seq}${path}, ${shorten(observed, 40)} for ${shorten(expected, 40)}`
}

/** Such as "assistant/chunk events are missing (0 came back for 7), and seqs were renumbered". */
export function describeLosses(losses: readonly Loss[]): string {
  const distinct = [...groupBy(losses, ({ text }) => text).values()].map(([first]) => first!)
  const phrases = distinct.slice(0, SHOWN_LOSSES).map(({ text, example }) => (example ? `${text} (${example})` : text))
  if (distinct.length > SHOWN_LOSSES) phrases.push(`there are ${distinct.length - SHOWN_LOSSES} more losses`)
  const last = phrases.pop()!
  return phrases.length > 0 ? `${phrases.join(', ')}, and ${last}` : last
}

/** The one that says most. */
export function symptomIn(losses: readonly Loss[]): Symptom {
  const symptoms = losses.flatMap(({ symptom }) => symptom ?? [])
  return symptoms.find(({ isTelling }) => isTelling) ?? symptoms[0] ?? { name: losses[0]!.text, harm: 'loses-data' }
}

const HEADER_MEMBERS = 'version id createdAt cwd parentSession isSeeded origin delegationDepth agentPreset'.split(' ')

/** An absent `delegationDepth` is 0. */
export function withDepth(header: Partial<SessionHeader> = {}): object {
  return { ...header, delegationDepth: header.delegationDepth === undefined ? 0 : header.delegationDepth }
}

/** A provider may add members of its own, but none of DSH's. */
export function headerLosses(observed: SessionHeader, expected: SessionHeader): Loss[] {
  return [...new Set([...HEADER_MEMBERS, ...Object.keys(expected)])].flatMap((key) => {
    const found = difference(Reflect.get(withDepth(observed), key), Reflect.get(withDepth(expected), key))
    if (!found) return []
    const example = `${shorten(found.observed, 40)} for ${shorten(found.expected, 40)}${found.path}`
    const only = (header: SessionHeader) => ({
      createdAt: 0,
      ...(key in header && { [key]: Reflect.get(header, key) }),
    })
    const [symptom] = symptomsOf(only(observed), only(expected))
    return [{ text: `the header has another ${key}`, example, symptom }]
  })
}

/** Of the events, the header and the inherited count. */
export function logLosses(observed: Artifact, expected: Artifact): Loss[] {
  const [found, due] = [observed.inheritedEventCount, expected.inheritedEventCount]
  const ofEvents = lossesOf(observed.events, expected.events)
  // The count also moves when an inherited event is lost.
  const symptom = ofEvents.length === 0 ? MISCOUNTED : undefined
  return [
    ...ofEvents,
    ...headerLosses(observed.header, expected.header),
    ...(found === due ? [] : [{ text: 'the inherited count changed', example: `${found} for ${due}`, symptom }]),
  ]
}

/** As `sameLog`, for logs so long that their first difference would say little. */
export function losesNothing(observed: Artifact, expected: Artifact, hint: string): void {
  const losses = logLosses(observed, expected)
  if (losses.length === 0) return
  const whole = `session ${JSON.stringify(expected.header.id)} whole, with ${expected.events.length} events`
  fail({ code: 'wrong-result', expected: whole, observed: describeLosses(losses), hint, symptom: symptomIn(losses) })
}

/** For events that were announced live, which DSH's session store stamps itself. */
export function untimed(events: readonly SessionEvent[]): SessionEvent[] {
  return events.map((event) => ({ ...event, time: 0 }))
}
