import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { v1LogValidator } from '../../../src/formats/v1/validator.ts'
import { sessions } from '../../../src/generators/index.ts'
import { damage } from '../../support/damage.ts'
import {
  collect,
  delta,
  event,
  headerOf,
  note,
  numbered,
  packed,
  refusalFrom,
  restore,
  scan,
  stepStart,
  turnEnd,
  turnStart,
  user,
} from '../../support/rows.ts'
import { codesOf, marker, refusalsOf, shapesOf } from './logs.ts'

const unknown = (more = {}) => event('acme/note', null, more)
const catalogAt = (target) => referenceCatalog(target).createSessionFormatCatalogWithChildren([])

describe.for([1, 2, 3, 4])('the rules of v%i', (version) => {
  test('refuse an unknown type as unsupported, unless it is ignorable', () => {
    expect(refusalsOf(version, [unknown()])).toMatchObject([{ code: 'unknown-event-type', unsupported: true }])
    expect(codesOf(version, [unknown({ ignorable: true, surfaceOp: 7 })])).toEqual([])
  })

  test('report the first seq that is not dense', () => {
    expect(codesOf(version, [note(), { ...note(), seq: 2 }, { ...note(), seq: 3 }])).toEqual(['seq-gap@1'])
  })

  test('hold the cut to the header and the log', () => {
    const seeded = { isSeeded: true }
    expect(codesOf(version, [note()], { cut: 1 })).toEqual(['broken-contract@log'])
    expect(codesOf(version, [marker()], { cut: -1, header: seeded })).toEqual(['broken-contract@log'])
    expect(codesOf(version, [marker()], { cut: 2, header: seeded })).toEqual(['cut-beyond-log@log'])
  })
})

describe.for([2, 3, 4])('the rules of v%i', (version) => {
  test('hold the cut to the last seed marker', () => {
    const header = { isSeeded: true }
    expect(codesOf(version, [marker(), marker()], { header, cut: 1 })).toEqual([])
    expect(codesOf(version, [marker(), marker()], { header })).toEqual(['broken-contract@log'])
    expect(codesOf(version, [note()], { header })).toEqual(['missing-seed-marker@log'])
    expect(codesOf(version, [marker()])).toEqual(['unexpected-seed-marker@log'])
  })

  test('rank an unknown type before an earlier broken relationship', () => {
    expect(codesOf(version, [turnEnd(), unknown()])).toEqual(['unknown-event-type@1', 'outside-turn@0'])
  })
})

test('v3 ranks the system head before an earlier unknown type', () => {
  const rows = (version) => [unknown(), user(), turnStart(), stepStart(), shapesOf(version).system()]
  expect(codesOf(3, rows(3))).toEqual(['system-head-missing@4', 'unknown-event-type@0'])
  expect(codesOf(4, rows(4))).toEqual(['unknown-event-type@0', 'system-head-missing@4'])
})

test.for([1, 2])('v%i checks the envelope that its codec or edge let through', (version) => {
  const rows = [
    { ...note(), extra: 1 },
    { ...note(), time: 0.5 },
  ]
  expect(codesOf(version, rows)).toEqual(['unexpected-member@0', 'invalid-value@1'])
  const { restoreCurrent } = catalogAt(version).parts
  const untyped: any = { header: headerOf(version), inheritedEventCount: 0, events: [{ seq: 0, time: 0, data: {} }] }
  expect(refusalFrom(() => restoreCurrent(untyped))).toMatchObject({ verdict: 'malformed', keyPath: ['type'] })
})

test('only from v2 must a known event stay off the surface, and hold an object', () => {
  const rows = [{ ...note(), surfaceOp: 'append' }, event('todo/write', null), event('session/end-seed', 1)]
  expect(codesOf(1, rows)).toEqual([])
  expect(codesOf(2, rows)).toEqual(['unexpected-member@0', 'invalid-value@2', 'invalid-value@1'])
})

test('v2 and v3 take a name that every object inherits for a known type', () => {
  expect([2, 3, 4].map((version) => codesOf(version, [event('constructor')]))).toEqual([
    [],
    [],
    ['unknown-event-type@0'],
  ])
})

describe('v1 takes a packed row', () => {
  test('without expanding it', () => {
    const validator = v1LogValidator(new Set(['assistant/chunk']))(headerOf(1))
    const run = { runType: 'released-assistant-chunks', firstSeq: 0, eventCount: 2, expand: () => expect.unreachable() }
    validator.acceptRun!(run, {})
    validator.acceptEvent({ ...delta('c'), seq: 2, time: 0 }, {})
    validator.finish(0, { origin: {}, refuse: (fault) => expect.unreachable(fault.message) })
    expect(scan(catalogAt(1), headerOf(1), numbered(packed('a', 'b'), note())).eventCount).toBe(3)
  })

  test('event by event if it is of another kind', () => {
    const validator = v1LogValidator(new Set())(headerOf(1))
    const codes: string[] = []
    validator.acceptRun!({ runType: 'other', firstSeq: 0, eventCount: 1, expand: () => numbered(unknown()) }, {})
    validator.finish(0, { origin: {}, refuse: ({ code }) => codes.push(code) })
    expect(codes).toEqual(['unknown-event-type'])
  })
})

test.for([0, 2, 3, 4])('collecting from a damaged v%i log starts with the refusal that opening throws', (version) => {
  const catalog = catalogAt(4)
  const logs = fc.sample(sessions(version), { seed: 3, numRuns: 20 })
  let refused = 0
  for (const [index, choices] of fc
    .sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed: 3, numRuns: 300 })
    .entries()) {
    const { header, rows } = logs[index % logs.length]!
    const { events, edits } = damage(rows, choices, 2)
    const all = collect(catalog, header, structuredClone(events))
    expect(all[0], edits.join('; ')).toEqual(refusalFrom(() => restore(catalog, header, events)))
    expect(
      all.map(({ code }) => code),
      edits.join('; '),
    ).not.toContain('foreign-refusal')
    refused += Math.sign(all.length)
  }
  expect(refused).toBeGreaterThan(150)
})

test('a long surface can be replaced message by message', () => {
  const { replacing } = shapesOf(4)
  const count = 20_000
  const rows = Array.from({ length: count * 2 }, (_, seq) =>
    seq < count ? user() : user({}, replacing(count * 2 - seq - 1)),
  )
  expect(codesOf(4, rows)).toEqual([])
})
