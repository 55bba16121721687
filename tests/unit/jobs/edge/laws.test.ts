import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { checkEdge } from '../../../../src/jobs/edge/check.ts'
import { referenceEdge } from '../../../../src/jobs/edge/reference.ts'
import { loadFixture } from '../../../../src/jobs/gate/fixtures/read.ts'
import { restore } from '../../../support/rows.ts'
import {
  changingPlanMode,
  codesIn,
  emitting,
  mapping,
  resultOf,
  sound,
  trusting,
  withCodec,
  withMigration,
  withStage,
} from './edges.ts'

const previous = referenceEdge(4)
const unsupported = (message) => Object.assign(new Error(message), { name: 'SessionFormatUnsupportedMigrationError' })
const throwingAt = (type, error) =>
  mapping((event) => {
    if (event.type === type) throw error
    return event
  })

/** Inserts an event before each `command/run`, and renumbers as far as `fix` does. */
const inserting = (fix) =>
  emitting(() => {
    const seqs: number[] = []
    let next = 0
    return (event) => {
      const extra =
        event.type === 'command/run' ? [{ type: 'todo/write', seq: next++, time: event.time, data: {} }] : []
      seqs.push(next++)
      return [...extra, fix(event, seqs)]
    }
  })
const renumbered = inserting((event, seqs) => ({ ...event, seq: seqs[event.seq] }))

let sharedCount = 0
const withoutMember = (key) => (header) => Object.fromEntries(Object.entries(header).filter(([name]) => name !== key))
const handlers = { 'todo/write': { rewrite: (event) => event } }
const renames = { 'todo/write': 'todo/update' }

const BROKEN: [mistake: string, law: string, code: string, edge: any][] = [
  ['skips a version', 'metadata', 'metadata-untrue', withMigration({ toVersion: 6 })],
  ['has the codec of another version', 'metadata', 'metadata-untrue', { ...sound, targetCodec: sound.sourceCodec }],
  [
    'keeps its methods on a prototype',
    'metadata',
    'metadata-untrue',
    { ...sound, migration: Object.create(sound.migration) },
  ],
  ['crashes on one type', 'history', 'edge-threw', throwingAt('llm/retry', new TypeError('no policy'))],
  [
    'emits what its restorer refuses',
    'history',
    'output-refused',
    mapping((event) => (event.type === 'step/end' ? { ...event, data: {} } : event)),
  ],
  ['refuses nearly everything', 'history', 'history-refused', throwingAt('turn/start', unsupported('no mapping'))],
  ['draws random ids', 'deterministic', 'not-deterministic', changingPlanMode(() => ({ id: Math.random() }))],
  [
    'reads the date',
    'deterministic',
    'not-deterministic',
    changingPlanMode(() => ({ day: new Date().toDateString() })),
  ],
  [
    'counts in a module variable',
    'isolation',
    'state-shared',
    emitting(() => {
      sharedCount = 0
      return (event) => ({ ...event, time: sharedCount++ })
    }),
  ],
  [
    'lets runs pass unchanged',
    'packed-runs',
    'run-differs',
    withStage(
      () => ({ transformRun: (run, context) => context.emitRun(run), finish: () => 0 }),
      changingPlanMode(() => ({ since: 5 })),
    ),
  ],
  [
    'completes the header in its restorer',
    'header-only',
    'listed-header-differs',
    { ...sound, targetRestorer: (log) => ({ ...log, header: { ...log.header, agentPreset: 'x' } }) },
  ],
  [
    'lists another header than it opens',
    'header-only',
    'listed-header-differs',
    withCodec({ decodeHeader: (stored) => withoutMember('cwd')(sound.targetCodec.decodeHeader(stored)) }),
  ],
  [
    'forgets a header member',
    'header-members',
    'header-member-lost',
    withMigration({ migrateHeader: (header) => withoutMember('agentPreset')(sound.migration.migrateHeader(header)) }),
  ],
  [
    'does not store a header member',
    'header-members',
    'header-member-lost',
    withCodec({ encodeHeader: (header, cut) => withoutMember('origin')(sound.targetCodec.encodeHeader(header, cut)) }),
  ],
  ['sets a member to undefined', 'lossless-json', 'not-lossless', changingPlanMode(() => ({ reason: undefined }))],
  [
    'renames through a plain object',
    'inherited-names',
    'not-lossless',
    mapping((event) => ({ ...event, type: renames[event.type] ?? event.type })),
  ],
  [
    'copies by assignment',
    'inherited-names',
    'not-lossless',
    mapping((event) => ({ ...event, data: Object.assign({}, event.data) })),
  ],
  [
    'calls what a plain object holds',
    'inherited-names',
    'edge-threw',
    mapping((event) => (event.type in handlers ? handlers[event.type].rewrite(event) : event)),
  ],
  [
    'encodes through a plain object',
    'inherited-names',
    'successor-unreadable',
    withCodec({
      encodeEvent: (event) =>
        sound.targetCodec.encodeEvent(event.type in handlers ? handlers[event.type].rewrite(event) : event),
    }),
  ],
  ['inserts without renumbering', 'dense-seqs', 'seq-not-dense', inserting((event) => event)],
  ['renumbers events but not references', 'references', 'reference-stale', renumbered],
  [
    'points a reference ahead',
    'references',
    'reference-not-earlier',
    mapping((event) => (event.sourceEventSeqs ? { ...event, sourceEventSeqs: [event.seq] } : event)),
  ],
  ['returns the old cut after inserting', 'inherited-cut/known', 'cut-wrong', renumbered],
  [
    'announces 0 for every log',
    'inherited-cut/known',
    'cut-wrong',
    withStage(() => ({ headerInheritedEventCount: 0 })),
  ],
  [
    'takes an unknown cut for 0',
    'inherited-cut/unknown',
    'cut-wrong',
    withStage((_inner, input) => ({ finish: () => input.sourceInheritedEventCount ?? 0 })),
  ],
  [
    'demands the cut',
    'inherited-cut/unknown',
    'cut-required',
    withStage((_inner, input) => ({ finish: () => input.sourceInheritedEventCount.valueOf() })),
  ],
  ['ignores the cut that it is told', 'stage-input/wrong-cut', 'bad-input-accepted', trusting],
  ['gives 0 when the marker is missing', 'stage-input/missing-marker', 'bad-input-accepted', trusting],
  ['ignores a gap', 'stage-input/seq-gap', 'bad-input-accepted', trusting],
  [
    'drops a member in encoding',
    'round-trip',
    'successor-differs',
    withCodec({ encodeEvent: (event) => sound.targetCodec.encodeEvent({ ...event, time: 0 }) }),
  ],
  [
    'writes what it cannot read',
    'round-trip',
    'successor-unreadable',
    withCodec({ encodeEvent: (event) => ({ ...event, extra: 1 }) }),
  ],
  ["no longer checks the old format's markers", 'source-refusals/delivery-wrong-session', 'refusal-lifted', trusting],
  [
    'has no restorer to speak of',
    'source-refusals/tool-call-unresolved',
    'refusal-lifted',
    { ...trusting, targetRestorer: (log) => log },
  ],
  [
    'only relabels the header for the old restorer',
    'target-refusals/delivery-wrong-session',
    'fault-accepted',
    {
      ...sound,
      targetRestorer: (log, known) => (
        previous.targetRestorer({ ...log, header: { ...log.header, version: 4 } }, known),
        log
      ),
    },
  ],
  ['wakes a marker that names v5', 'dormant-delivery', 'delivery-activated', trusting],
  [
    "captures a plugin's event",
    'plugin-events/new-names',
    'plugin-event-captured',
    { ...trusting, eventTypes: ['job/started'] },
  ],
  [
    'prefixes again',
    'plugin-events/prefixed',
    'prefixed-twice',
    mapping((event) => (sound.eventTypes.has(event.type) ? event : { ...event, type: `plugin:${event.type}` })),
  ],
]

test.for(BROKEN)('an edge that %s breaks %s', async ([, law, code, edge]) => {
  const result = await resultOf(edge, law)
  expect(result.status).toBe('failed')
  expect(codesIn(result)).toContain(code)
})

test("the starter's edge obeys every law, and each kind of law has an edge that breaks it", async () => {
  const { results } = await checkEdge({ edge: { module: sound }, target: 4 })
  const unpassed = results.filter(({ status }) => status !== 'passed').map(({ id, details }) => `${id} ${details.why}`)
  const exempt = ['imports/declared', 'imports/published', 'imports/frozen', 'plugin-events/new-names']
  expect(unpassed).toEqual(exempt.map((id) => `${id} not-applicable`))
  expect(results.find(({ id }) => id === 'history')!.details.logs).toBeGreaterThan(150)

  const kindOf = (id) => id.replace(/(?<=-refusals)\/.*/, '')
  const broken = new Set([...BROKEN.map(([, law]) => kindOf(law)), ...exempt, 'changes', 'conversation'])
  expect(results.map(({ id }) => kindOf(id)).filter((kind) => !broken.has(kind))).toEqual([])
})

describe('what DSH allows is no violation', () => {
  test('refusing some logs fails until it is declared, by what those logs hold', async () => {
    const edge = throwingAt('llm/retry', unsupported('no mapping'))
    const refusing = async (entry) => codesIn(await resultOf(edge, 'history', { refuses: { [entry]: 'No mapping.' } }))
    expect(await refusing('todo/write')).toEqual(['sound-log-refused'])
    expect(await refusing('llm/retry')).toEqual([])
  })

  test('a type that the edge emits counts as known where it declares no vocabulary', async () => {
    const renaming = mapping((event) => (event.type === 'todo/write' ? { ...event, type: 'todo/update' } : event))
    expect((await resultOf({ ...renaming, eventTypes: undefined }, 'history')).status).toBe('passed')
    expect(codesIn(await resultOf(renaming, 'history'))).toEqual(['output-refused'])
  })

  test('a codec that cannot encode uses ours', async () => {
    const edge = withCodec({ encodeHeader: undefined, encodeEvent: undefined })
    expect(await resultOf(edge, 'round-trip')).toMatchObject({ status: 'passed' })
  })

  test('an edge may need facts', async () => {
    const unbound = withMigration({ createStage: () => expect.unreachable() })
    const edge = { ...unbound, bindTenant: (facts) => (facts.tenant === 'acme' ? sound : unbound).migration }
    const result = await resultOf(edge, 'stage-input/seq-gap', { factory: 'bindTenant', facts: { tenant: 'acme' } })
    expect(result.status).toBe('passed')
  })
})

test('a law that no log reaches is not passed', async () => {
  const result = await resultOf(withMigration({ createStage: () => expect.unreachable() }), 'dense-seqs')
  expect(result).toMatchObject({ status: 'failed', findings: [{ code: 'nothing-judged' }] })
})

test.for(['references', 'changes', 'plugin-events/prefixed'])(
  '%s is not passed when no event can be followed',
  async (law) => {
    const result = await resultOf(
      mapping((event) => ({ ...event, time: 7 })),
      law,
    )
    expect(result).toMatchObject({ status: 'skipped', details: { why: 'not-observable' } })
  },
)

test('a failure is shrunk to a sound fixture that still fails', async () => {
  const { details, findings } = await resultOf(throwingAt('llm/retry', new TypeError('no policy')), 'history')
  const fixture: any = details.fixture
  const { header, rows } = await loadFixture(Buffer.from(fixture.text))
  const { events } = restore(referenceCatalog(4).sessionFormatCatalog, header, rows)
  expect(fixture.name).toBe('session.v4.jsonl')
  expect(events.map(({ type }) => type)).toEqual(['turn/start', 'request/header', 'llm/retry'])
  expect(findings[0]!.after).toContain(fixture.text.trimEnd())
})

describe('what changed', () => {
  const edge = mapping((event) => {
    if (event.type === 'todo/write') return { ...event, data: { items: event.data.todos } }
    return event.type === 'assistant/message' ? { ...event, data: { ...event.data, stream: [], usage: null } } : event
  })

  test('is shown for each event type', async () => {
    const result = await resultOf(edge, 'changes')
    expect(result.status).toBe('passed')
    expect(result.details.changes).toMatchObject([
      { eventType: 'assistant/message', added: ['data.usage'], changed: ['data.usage'], removed: ['data.stream[]'] },
      { eventType: 'todo/write', added: ['data.items'], changed: [], removed: ['data.todos'] },
    ])
    expect(codesIn(result, 'note')).not.toContain('nothing-changed')
  })

  test('counts the events of a type apart for each kind of change', async () => {
    const [message, todo] = (await resultOf(edge, 'changes')).details.changes!
    expect(todo!.counts).toEqual({ added: todo!.events, changed: 0, removed: todo!.events })
    expect(message!.counts!.added + message!.counts!.changed).toBe(message!.events)
  })

  test('is said to be nothing, beside what was tried and what was not', async () => {
    const { findings, details } = await resultOf(sound, 'changes', {})
    expect(codesIn({ findings }, 'note')).toEqual(['nothing-changed'])
    expect(details.coverage!.find(({ eventType }) => eventType === 'todo/write')!.members).toEqual(
      expect.arrayContaining(['data.todos[].content', 'data.todos[].status']),
    )
    const fork = await resultOf({ ...sound, RELEASED_V4_EVENT_TYPES: ['graph/node'] }, 'changes')
    expect(fork.findings.at(-1)).toMatchObject({ code: 'types-not-tried', message: 'no log had graph/node' })
  })
})

describe('a declared exception', () => {
  const except = { 'dormant-delivery': 'No build ever wrote one.' }

  test('is expected, with its reason', async () => {
    const result = await resultOf(trusting, 'dormant-delivery', { except })
    expect(result).toMatchObject({ status: 'expected', details: { expectedBecause: 'No build ever wrote one.' } })
  })

  test('fails once the law holds, or if it names none', async () => {
    expect(codesIn(await resultOf(sound, 'dormant-delivery', { except }))).toEqual(['exception-unused'])
    expect(codesIn(await resultOf(sound, 'dormant', { except: { dormant: 'A typo.' } }))).toEqual(['exception-unused'])
  })
})

test('a sample of a new optional header member must survive the codec', async () => {
  const lenient = { ...sound, targetHeaderValidator() {} }
  const edge = withCodec(
    { encodeHeader: (header, cut) => sound.targetCodec.encodeHeader(withoutMember('owner')(header), cut) },
    lenient,
  )
  const result = await resultOf(edge, 'header-members', { headerMembers: { owner: 'u1' } })
  expect([codesIn(result), codesIn(result, 'note')]).toEqual([['header-member-lost'], ['export-loses-member']])
})
