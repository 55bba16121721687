// Assertions. Each takes a hint for the fault that the check looks for. A difference that tells of another replaces it.

import { digestOfDifferences } from '../../src/base/differences.ts'
import type { Artifact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { withoutParticulars } from '../../src/harness/execution/diagnosis.ts'
import { CheckFailure, fail, type Breach, type Symptom } from '../../src/harness/failure.ts'
import { difference, show } from './difference.ts'
import { MISCOUNTED, symptomsOf } from './symptoms.ts'

export const NOT_FOUND = 'SessionPersistenceNotFoundError'
export const ALREADY_EXISTS = 'SessionAlreadyExistsError'
export const ALREADY_OWNED = 'SessionAlreadyOwnedError'
export const OWNERSHIP_LOST = 'SessionOwnershipLostError'
export const READ_ONLY = 'SessionReadOnlyError'
export const CLOSED = 'SessionHandleClosedError'
export const CORRUPT = 'SessionPersistenceCorruptionError'
export const UNSUPPORTED = 'SessionFormatUnsupportedError'

/** The rules that each refusal serves. */
const RULES_OF_REFUSAL: Record<string, string[]> = {
  [NOT_FOUND]: ['API-7'],
  [ALREADY_EXISTS]: ['API-6', 'GEN-6'],
  [ALREADY_OWNED]: ['API-8', 'LCK-1', 'STO-5'],
  [READ_ONLY]: ['HND-11'],
  [CLOSED]: ['HND-12'],
  [CORRUPT]: ['STO-3'],
  [UNSUPPORTED]: ['STO-1'],
  AggregateError: ['API-16'],
  TypeError: ['HND-7'],
}

/** Whatever a provider rejected with. It need not be an Error, so every member is optional. */
export interface Rejection {
  name?: unknown
  message?: unknown
  [member: string]: unknown
}

/** Deep equality of JSON values. `subject` names what is compared, such as `events`. */
export function same(subject: string, observed: unknown, expected: unknown, hint?: string): void {
  sameInAll({ [subject]: observed }, { [subject]: expected }, hint)
}

/** Shows the first difference. The digest covers all of them, so that a baseline notices a further one. */
function sameInAll(
  observed: Record<string, unknown>,
  expected: Record<string, unknown>,
  hint?: string,
  known: Record<string, Symptom> = {},
): void {
  for (const subject of Object.keys(expected)) {
    const found = difference(observed[subject], expected[subject])
    if (!found) continue
    const shown = {
      expected: `${subject}${found.path}: ${found.expected}`,
      observed: `${subject}${found.path}: ${found.observed}`,
      digest: digestOfDifferences(Object.values(expected), Object.values(observed)),
    }
    const [symptom = known[subject] ?? { name: `a difference in ${withoutParticulars(subject)}` }] = symptomsOf(
      observed[subject],
      expected[subject],
    )
    fail({ code: 'wrong-result', ...shown, hint, symptom })
  }
}

/** Every member of `expected` is in `observed`, which may have more. */
export function includes(subject: string, observed: object | undefined, expected: object, hint: string): void {
  same(subject, sharedMembers(observed, expected), expected, hint)
}

/** A header's absent `delegationDepth` is 0. */
export function sharedMembers(observed: object | undefined, expected: object): object | undefined {
  if (!observed) return undefined
  const members = { ...observed, delegationDepth: Reflect.get(observed, 'delegationDepth') ?? 0 }
  return Object.fromEntries(Object.entries(members).filter(([key]) => key in expected))
}

/** The same events and inherited count, under a header with at least the same members. */
export function sameLog(observed: Artifact, expected: Artifact, hint: string): void {
  const partsOf = ({ events, inheritedEventCount, header }: Artifact): Record<string, unknown> => ({
    events,
    inheritedEventCount,
    header: sharedMembers(header, expected.header),
  })
  sameInAll(partsOf(observed), partsOf(expected), hint, { inheritedEventCount: MISCOUNTED })
}

/** `observed` is the start of `whole`, and has at least `least` events. */
export function prefixOf(observed: SessionEvent[], whole: SessionEvent[], least: number, hint: string): void {
  same('events', observed, whole.slice(0, Math.max(least, observed.length)), hint)
}

export async function succeeds<T>(call: Promise<T>, hint: string): Promise<T> {
  try {
    return await call
  } catch (cause) {
    passOnVerdict(cause)
    return fail({ code: 'wrongly-refused', expected: 'success', observed: showRejection(cause), hint, cause })
  }
}

/** The call rejects, with anything. */
export async function rejects(call: Promise<unknown>, hint: string, expected = 'a rejection'): Promise<Rejection> {
  const rejection = await rejectionOf(call)
  return rejection ?? fail({ code: 'not-refused', expected, observed: 'the call succeeded', hint })
}

/** The call rejects with an error of this name, or of one of these. */
export async function refuses(call: Promise<unknown>, name: string | string[], hint: string): Promise<Rejection> {
  const names = [name].flat()
  const expected = `a rejection named ${names.join(' or ')}`
  const cause = (await rejectionOf(call)) ?? fail({ ...unrefused(names[0]!), expected, hint })
  if (names.some((name) => name === cause.name)) return cause
  const symptom = misnamed(String(cause.name), names)
  return fail({ code: 'wrong-error', expected, observed: showRejection(cause), hint, cause, symptom })
}

/** For a call that succeeded where a rejection of this name is due. */
function unrefused(name: string): Breach {
  const symptom = { name: 'not-refused', rules: RULES_OF_REFUSAL[name] }
  return { code: 'not-refused', observed: 'the call succeeded', symptom }
}

/** Another of DSH's errors shows a wrong decision, which the check's hint is about. Any other shows a wrong name. */
function misnamed(found: string, due: string[]): Symptom {
  const symptom = { name: `${found} in place of ${due.join(' or ')}`, rules: RULES_OF_REFUSAL[due[0]!] }
  if (found === NOT_FOUND) return { ...symptom, harm: 'risks-data' }
  if (found === ALREADY_OWNED) return { ...symptom, harm: 'stops-work' }
  if (found in RULES_OF_REFUSAL || due.includes('AggregateError')) return symptom
  const hint = `The call must reject, and it does. DSH tells errors apart by \`name\`, so reject with ${due.join(' or ')}.`
  return { ...symptom, hint, isTelling: true }
}

/** For a check that cites several rules: a failure of `part` breaks this one, unless it names another itself. */
export async function under<T>(rule: string | undefined, part: () => Promise<T> | T): Promise<T> {
  try {
    return await part()
  } catch (error) {
    if (error instanceof CheckFailure) error.failure.rule ??= rule
    throw error
  }
}

/** For a call that may go either way: what it rejected with, or `undefined` if it succeeded. */
export async function rejectionOf(call: Promise<unknown>): Promise<Rejection | undefined> {
  try {
    await call
    return undefined
  } catch (error) {
    passOnVerdict(error)
    return Object(error) as Rejection
  }
}

/** How a part of a check failed, for a check that goes on after that. */
export async function failureOf(part: Promise<unknown>): Promise<Breach | undefined> {
  try {
    await part
    return undefined
  } catch (error) {
    if (error instanceof CheckFailure) return error.failure
    throw error
  }
}

export function says(rejection: Rejection, phrase: string, hint: string): void {
  if (String(rejection.message).includes(phrase)) return
  const expected = `a message with "${phrase}"`
  const advice = `The call must reject, and it does, but its message needs the words "${phrase}". ${hint}`
  const symptom = { name: `a message lacks the words ${withoutParticulars(phrase)}` }
  fail({ code: 'wrong-message', expected, observed: showRejection(rejection), hint: advice, cause: rejection, symptom })
}

export function reportsAbort(rejection: Rejection, { reason }: AbortSignal): void {
  if (rejection === reason || rejection.cause === reason || rejection.name === 'AbortError') return
  fail({
    code: 'wrong-error',
    expected: 'signal.reason, an error with it as `cause`, or an AbortError',
    observed: showRejection(rejection),
    hint: 'Let an abort pass through the code that turns other errors into corruption errors.',
    cause: rejection,
  })
}

export function showRejection(error: unknown): string {
  const { name, message } = Object(error) as Rejection
  return typeof message === 'string' ? `${String(name)}: ${message}` : `a rejection with ${show(error)}`
}

/** A failure or skip that arrives through the awaited call is not the provider's answer. */
function passOnVerdict(error: unknown): void {
  const { name } = Object(error) as Rejection
  if (name === 'CheckFailure' || name === 'CheckSkipped') throw error
}
