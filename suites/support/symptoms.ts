// Names the kind of difference between what was stored and what came back, with the advice that follows from it.

import { ABSENT, differencesOf, isRecord, type JsonDifference } from '../../src/base/differences.ts'
import { shorten } from '../../src/base/shorten.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Symptom } from '../../src/harness/failure.ts'
import { SCRIBBLED } from './scribble.ts'

type Owner = 'events' | 'headers'

const RULES = { events: ['HND-13', 'LIV-2', 'STO-1'], headers: ['REV-2', 'API-1', 'STO-1'] }
const AS_JSON = 'JSON.stringify gives text that can be stored as it is.'

export const MISSING: Symptom = {
  name: 'events are missing',
  harm: 'loses-data',
  hint: 'Store every event of every batch before a flush or close resolves, and read them all back.',
  rules: ['WRT-3', 'HND-18', ...RULES.events],
}
export const ADDED: Symptom = {
  name: 'events were added',
  harm: 'risks-data',
  hint: 'Give back the events that were accepted for this session, and no others.',
}
export const DISORDERED: Symptom = {
  name: 'events are out of order',
  harm: 'loses-data',
  hint: 'Write batches one at a time, and read events in the order of their seq as a number: as text, 10 comes before 9.',
  rules: RULES.events,
  isTelling: true,
}
const REPEATED: Symptom = {
  name: 'events come back twice',
  harm: 'loses-data',
  hint: 'Store each seq once. A retry, a repair or a call that overlaps another must not add what is already there, and a read must take the rows of one session only.',
  rules: ['REP-4', 'WRT-4', 'LIV-3', 'REP-2', ...RULES.events],
  isTelling: true,
}

const SHARED: Symptom = {
  name: 'the provider shares an object with its caller',
  harm: 'loses-data',
  hint: 'The caller changed its own object. Copy a batch or header deeply before the first await, and copy or freeze what a read gives.',
  rules: ['HND-3', 'HND-8', 'API-11'],
  rule: 'HND-8',
  isTelling: true,
}
export const MISCOUNTED: Symptom = {
  name: 'the inherited count changes',
  harm: 'loses-data',
  hint: "Keep the inherited count with the session. A migration may change it: then keep the one that the catalog's restore gives.",
  isTelling: true,
}

type Conversion<Value> = [name: string, applies: (before: Value, after: Value) => boolean, hint: string]

const equalBy = (plain: (text: string) => string) => (before: string, after: string) => plain(before) === plain(after)
const loses = (pattern: RegExp) => (before: string, after: string) => pattern.test(before) && !pattern.test(after)

/** The first that applies is the one. */
const OF_TEXT: Conversion<string>[] = [
  ['text loses the character U+0000', loses(/\0/), `Keep U+0000, or store it escaped. ${AS_JSON}`],
  ['text loses its lone surrogates', loses(/\p{Cs}/u), `UTF-8 cannot hold a lone surrogate: escape it. ${AS_JSON}`],
  ['text is trimmed', equalBy((text) => text.trim()), 'Keep the white space at both ends of a string.'],
  [
    'text is cut short',
    (before, after) => after !== '' && before.startsWith(after),
    'Store each value whole. Where there is a size limit, reject the write; never cut it.',
  ],
  [
    'characters of several bytes are damaged',
    (before, after) => after.includes('\uFFFD') && !before.includes('\uFFFD'),
    'Decode UTF-8 with one decoder for all the bytes, not piece by piece, and count bytes and characters apart.',
  ],
  ['text is normalized', equalBy((text) => text.normalize('NFKC')), 'Do not normalize Unicode: keep each code unit.'],
  ['text changes case', equalBy((text) => text.toLowerCase()), 'Keep upper and lower case as they were given.'],
  ['line ends are changed', equalBy((text) => text.replace(/[\r\n]/g, '')), `Keep each CR and LF. ${AS_JSON}`],
  [
    'characters outside ASCII are changed',
    equalBy((text) => text.replace(/[^\0-~]|\?/g, '')),
    'Write and read text in one encoding that holds all of Unicode, characters of four bytes too.',
  ],
]

const isEmpty = (value: unknown) => !value || (typeof value === 'object' && Object.keys(value).length === 0)
const spelled = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value))

const OF_VALUE: Conversion<unknown>[] = [
  [
    'members that are null are dropped',
    (before, after) => before === null && after === ABSENT,
    'Keep a member whose value is null. It is not the same as an absent one.',
  ],
  [
    'an absent member comes back as null or undefined',
    (before, after) => before === ABSENT && (after === null || after === undefined),
    'Leave out a member that was not given. It must not come back as null or undefined.',
  ],
  [
    'a value comes back as another type',
    (before, after) =>
      typeof before !== typeof after &&
      (spelled(before) === spelled(after) || (typeof before === 'boolean' && Number(before) === after)),
    'Give back each value with the type that it had: "1", 1 and true are three values.',
  ],
  [
    'numbers lose digits',
    (before, after) =>
      typeof before === 'number' &&
      typeof after === 'number' &&
      (after === (before | 0) || after === Math.fround(before) || Math.abs(after - before) < Math.abs(before) * 1e-13),
    'Keep every digit of a number. Integers need 53 bits, and other numbers 17 digits.',
  ],
]

/** Every kind of difference, the first one first. There are none unless `expected` is a list of events or a header. */
export function* symptomsOf(observed: unknown, expected: unknown): Generator<Symptom> {
  const isLog = Array.isArray(observed) && Array.isArray(expected) && [...expected, ...observed].every(isEvent)
  const ofList = isLog ? symptomOfList(observed, expected) : undefined
  if (ofList) return yield ofList
  if (!isLog && !(isRecord(observed) && isRecord(expected) && 'createdAt' in expected)) return
  const changes = [...differencesOf(expected, observed)]
  if (changes.some(({ keyPath }) => keyPath.at(-1) === SCRIBBLED)) return yield SHARED
  for (const change of changes)
    yield symptomOfChange(
      isLog ? { ...change, keyPath: change.keyPath.slice(1) } : change,
      isLog ? 'events' : 'headers',
    )
}

function isEvent(value: unknown): boolean {
  return isRecord(value) && 'seq' in value && 'type' in value
}

/** What happened to the list as a whole. */
export function symptomOfList(observed: readonly SessionEvent[], due: readonly SessionEvent[]): Symptom | undefined {
  const isSound = (events: readonly SessionEvent[]) =>
    events.every(({ seq }, at) => at === 0 || Number(seq) > Number(events[at - 1]!.seq))
  if (isSound(due) && !isSound(observed))
    return new Set(observed.map(({ seq }) => seq)).size < observed.length ? REPEATED : DISORDERED
  if (observed.length === due.length) return undefined
  return observed.length < due.length ? MISSING : ADDED
}

/** `keyPath` starts within one event or header. */
export function symptomOfChange({ keyPath, before, after }: JsonDifference, owner: Owner): Symptom {
  const ofText = typeof before === 'string' && typeof after === 'string' && OF_TEXT.find(([, is]) => is(before, after))
  const [name, , hint] = ofText || OF_VALUE.find(([, is]) => is(before, after)) || []
  const shared = { harm: 'loses-data', rules: RULES[owner] } as const
  if (name) return { ...shared, name, hint, isTelling: true, ...(owner === 'headers' && { rule: 'REV-2' }) }
  const path = pathOf(keyPath)
  if (after === ABSENT) {
    const advice = isEmpty(before)
      ? `Keep \`${path}\` also when it is empty, 0 or false.`
      : `Store every member, whatever its name, and give it back. \`${path}\` is dropped.`
    return { ...shared, name: `${owner} lack ${path}`, hint: advice }
  }
  if (before === ABSENT)
    return { name: `${owner} gained ${path}`, hint: `Add nothing to what was given. \`${path}\` was not there.` }
  return { ...shared, name: `${owner} have another ${path}`, hint: `Give back \`${path}\` exactly as it was given.` }
}

/** The same for each item of a list. */
export function pathOf(keyPath: JsonDifference['keyPath']): string {
  const keys = keyPath.map((key) => (typeof key === 'number' ? '[]' : `.${key}`))
  return shorten(keys.join('').slice(1), 80)
}
