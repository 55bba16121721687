// A result's details in plain words. A detail that is added does not compile until it has words here, or none.

import { describeTried } from '../../coverage.ts'
import type { RunDetails } from '../../details/run.ts'
import type { Details, Result } from '../../model.ts'
import type { Field } from '../result-text.ts'
import { count } from '../text.ts'

type Wording<Value> = [label: string, spell: (value: Value, result: Result) => string | false | undefined]

const words = (value: string): string => value.replaceAll('-', ' ')
const list = (values: readonly string[]): string => values.join(', ')
const answer = (value: boolean | null): string => (value === null ? 'not judged' : value ? 'yes' : 'no')

/** `null` is for what the page shows elsewhere, and for what only programs read. */
const WORDINGS: { [Key in keyof Details]-?: Wording<Exclude<Details[Key], undefined>> | null } = {
  expectedBecause: ['expected because', String],
  why: null,
  declared: ['left out', (declared) => declared && 'the adapter or the config asks for that'],

  topic: ['topic', String],
  rules: ['rules', list],
  needs: ['needs', list],
  hooks: ['add to the adapter', list],
  tried: ['trials', (_, result) => describeTried([result as Result<RunDetails>])],
  states: null,
  cuts: null,

  conversation: null,
  state: ['state', words],
  outcome: ['outcome', words],
  verdict: ['verdict', words],
  sourceVersion: ['format', (version) => `v${version}`],
  events: ['events', count],
  inheritedEventCount: ['inherited events', (amount) => amount > 0 && count(amount)],
  opens: ['opens', answer],
  resumes: ['can go on', answer],
  listed: ['in the session list', answer],
  breaksListing: ['other sessions', (breaks) => breaks && 'DSH lists none until this one is fixed'],
  preset: ['agent preset', String],
  repairable: ['repair', (repairable) => repairable && 'brings it back'],
  repairArgs: null,
  corrections: null,
  needsDecision: ['next step', (needsDecision) => needsDecision && 'your decision: see the hint'],
  unversioned: ['format', (unversioned) => unversioned && 'none, as the config says'],

  logs: ['logs tried', count],
  changes: null,
  coverage: ['event types tried', (types) => list(types.map(({ eventType }) => eventType))],
  fixture: ['smallest log', ({ name, text }) => `${name}\n${text}`],

  version: ['format', (version) => `v${version}`],
  commit: ['commit', String],
  eventTypes: ['event types', count],
  digests: null,
  before: ['digest before', (digest) => digest ?? 'absent'],
  after: ['digest after', (digest) => digest ?? 'absent'],
  schemaChanges: ['schema changes', (changes) => changes.map(({ kind, path }) => `${kind}: ${path}`).join('\n')],
  decision: ['decision', words],
}

export function factsOf(result: Result): Field[] {
  return Object.entries(WORDINGS).flatMap(([key, wording]) => {
    const value = result.details[key as keyof Details]
    if (!wording || value === undefined) return []
    const text = wording[1](value as never, result)
    return text ? [{ label: wording[0], text }] : []
  })
}
