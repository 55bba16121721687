// A user's catalog is held against the reference, and a fork is left its own events and formats.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { repository } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { gateFiles, gateIn, log, step, textChunks, turn, userMessage } from './logs.ts'

const ours = catalogFor(referenceCatalog(), [])
const ROWS = turn(1, ...step(userMessage('hello')), { type: 'plan/mode', data: { active: true } })

/** Restores as the reference does, but never sees the rows that it `hides`, and gives `change` of the events. */
function catalogThat(change, { version = 4, hides = (_row) => false, id = '', cut = 0 } = {}): any {
  return {
    currentVersion: version,
    createRestore(header, options) {
      const restore = ours.createRestore({ ...header, version: Math.min(header.version, 4) }, options)
      const hidden: unknown[] = []
      return {
        decodeRow: (row) => (hides(row) ? hidden.push(row) : restore.decodeRow(row)),
        finish() {
          const { header, events } = restore.finish()
          return {
            header: { ...header, version, id: id || header.id },
            inheritedEventCount: cut,
            events: change([...events, ...hidden]),
          }
        },
      }
    },
  }
}

const same = (events) => events
const numbered = (events) => events.map((event, seq) => ({ ...event, seq }))
const without = (type) => (events) => numbered(events.filter((event) => event.type !== type))
const adding = (type) => (events) => [...events, { type, seq: events.length, time: 0, data: {} }]
const renaming = (events) => events.map((event) => ({ ...event, type: `v5/${event.type}` }))
const replacing = (from, to) => (events) => JSON.parse(JSON.stringify(events).replace(from, to))
const blanking = replacing('hello', '')

async function judged(catalog, text = log(4, ROWS)) {
  const [{ findings }] = (await gateFiles({ 'a.jsonl': text }, { paths: ['a.jsonl'], catalog })).results as any
  return findings.map(({ severity, code }) => `${severity} ${code}`)
}

const WITH_TOOLS = 'v4/tools/session.v4.jsonl'
const ALTERS = ['error catalog-alters-log']

test.each([
  ['no events', 4, () => [], ALTERS],
  ['no events', 5, () => [], ALTERS],
  ['no user message', 4, without('user/message'), ALTERS],
  ['no user message', 5, without('user/message'), ALTERS],
  ['a further user message', 5, adding('user/message'), ALTERS],
  ['no plan/mode', 4, without('plan/mode'), ALTERS],
  ['no plan/mode', 5, without('plan/mode'), []],
  ['a further plan/mode', 4, adding('plan/mode'), ALTERS],
  ['an event of its own', 4, adding('acme/migrated'), []],
  ['other names', 5, renaming, []],
  ['no text', 4, blanking, ALTERS],
  ['other text of the same length', 4, replacing('hello', 'jello'), ALTERS],
  ['other text of the same length', 5, replacing('hello', 'jello'), ALTERS],
  ['a flag turned around', 4, replacing('true', 'false'), ALTERS],
  ['another order', 4, (events) => numbered(events.toReversed()), ALTERS],
  ['seqs from 1', 5, (events) => events.map((event) => ({ ...event, seq: event.seq + 1 })), ALTERS],
])('a catalog that gives %s at v%i', async (_, version, change, expected) => {
  expect(await judged(catalogThat(change, { version }))).toEqual(expected)
})

test.each([4, 5])('a catalog that empties tool arguments fails at v%i, unless an edge declares it', async (version) => {
  const emptying = replacing(/"arguments":"(?:[^"\\]|\\.)+"/g, '"arguments":""')
  const cwd = join(repository, 'corpus')
  const codes = async (edges) => {
    const catalog = catalogThat(emptying, { version })
    const { results } = await gateIn(cwd, { paths: [WITH_TOOLS], catalog, config: { dir: cwd, edges } })
    return results[0]!.findings.map(({ message }) => message)
  }
  expect(await codes(['./edge'])).toEqual([expect.stringMatching(/arguments of the \S+ at seq \d+ has another value/)])
  const losses = { 'assistant/message': 'Dropped.', 'tool/call data.arguments': 'Dropped.' }
  expect(await codes([{ module: './edge', losses }])).toEqual([])
})

test('only a later format may store a repeated text once', async () => {
  const twice = log(4, turn(1, ...step(userMessage('hello'), userMessage('hello', 'again'))))
  const once = (events) =>
    events.map((event) => (event.data.id === 'again' ? { ...event, data: { ...event.data, content: [] } } : event))
  expect(await judged(catalogThat(once), twice)).toEqual(ALTERS)
  expect(await judged(catalogThat(once, { version: 5 }), twice)).toEqual([])
})

test('a catalog keeps the id, and moves the inherited cut only by events of its own', async () => {
  expect(await judged(catalogThat(same, { id: 'other' }))).toEqual(ALTERS)
  expect(await judged(catalogThat(same, { cut: 1 }))).toEqual(ALTERS)
  expect(await judged(catalogThat(adding('acme/migrated'), { cut: 1 }))).toEqual([])
})

test("a log of the fork's own format is held to its rows, and its header to the catalog's version", async () => {
  expect(await judged(catalogThat(same, { version: 5 }), log(5, ROWS))).toEqual([])
  expect(await judged(catalogThat(without('plan/mode'), { version: 5 }), log(5, ROWS))).toEqual(ALTERS)
  expect(
    await judged(
      catalogThat(() => [], { version: 6 }),
      log(5, ROWS),
    ),
  ).toEqual(ALTERS)
  expect(await judged({ ...catalogThat(same), currentVersion: 5 })).toEqual(ALTERS)
})

test('what the reference refuses is a note if the fork has its own event, and otherwise a warning', async () => {
  const lenient = catalogThat(same, { hides: ({ seq }) => seq === ROWS.length })
  const ending = (row) => log(4, [...ROWS, row])
  expect(await judged(lenient, ending({ type: 'acme/own', data: {} }))).toEqual(['note reference-disagrees'])
  expect(await judged(lenient, ending(ROWS.at(-1)))).toEqual(['warning reference-disagrees'])
  const later = catalogThat(same, { version: 5, hides: ({ seq }) => seq === 2 })
  const unmapped = log(0, [...turn(), { type: 'plan/mode', data: { active: true, extra: 1 } }])
  expect(await judged(later, unmapped)).toEqual(['note reference-disagrees'])
})

test('a catalog that takes anything fails on a log that the reference refuses', async () => {
  const broken = log(4, ROWS.slice(1))
  expect(await judged(catalogThat(same, { hides: () => true }), broken)).toEqual(['error catalog-checks-nothing'])
})

test("a catalog's crash is no verdict, and quotes nothing of the log", async () => {
  const createScan = () => {
    throw new TypeError('cannot read Zebulon owes me money')
  }
  const { results } = await gateFiles({ 'session.jsonl': log() }, { catalog: { ...ours, createScan } })
  expect(results).toMatchObject([{ details: { verdict: 'not-judged' }, findings: [{ code: 'restore-crashed' }] }])
  expect(JSON.stringify(results)).not.toContain('Zebulon')
})

test('our own trouble stops the gate, and is no verdict on the fixture', async () => {
  const createScan = () => {
    throw Object.assign(new Error('too many open files'), { code: 'EMFILE', syscall: 'open' })
  }
  const gating = gateFiles({ 'session.jsonl': log() }, { catalog: { ...ours, createScan } })
  await expect(gating).rejects.toMatchObject({ name: 'CannotRunError' })
})

test('wrong events do not become the snapshot', async () => {
  const cwd = scratch({ 'session.v4.jsonl': log(4, ROWS) })
  await gateIn(cwd, { catalog: catalogThat(() => []), snapshots: 'kept', updateSnapshots: true })
  expect(existsSync(join(cwd, 'kept'))).toBe(false)
  await gateIn(cwd, { catalog: catalogThat(same), snapshots: 'kept', updateSnapshots: true })
  expect(existsSync(join(cwd, 'kept'))).toBe(true)
})

test.each([1, 2, 3, 4] as const)('a sound catalog at v%i gets no word on the corpus', async (target) => {
  const catalog = referenceCatalog(target)
  const { results } = await gateIn(join(repository, 'corpus'), { paths: ['v0', 'v1'], catalog })
  expect(new Set(results.flatMap(({ findings }) => findings.map(({ code }) => code)))).toEqual(new Set())
  expect(await judged(catalog, log(0, turn(1, ...step(textChunks('a', 'b', 'c')))))).toEqual([])
})

test("a refusal takes the reference's place, unless that is at what may be the fork's own", async () => {
  const placeOf = async (text, refusesAt?: number) => {
    const refuse = () => {
      throw new Error('not valid')
    }
    const createRestore = () => ({ decodeRow: ({ seq }) => seq === refusesAt && refuse(), finish: refuse })
    const catalog: any = { currentVersion: 4, createRestore }
    const [{ line, eventType }] = (await gateFiles({ 'session.v4.jsonl': text }, { catalog })).results[0]!
      .findings as any
    return [line, eventType]
  }
  const skipsTurns = log(4, [...turn(1), ...turn(7)])
  expect(await placeOf(skipsTurns)).toEqual([4, 'turn/start'])
  expect(await placeOf(skipsTurns, 1)).toEqual([3, 'turn/end'])
  expect(await placeOf(log(4))).toEqual([1, undefined])
  expect(await placeOf(log(4, turn(1, { type: 'acme/own', data: {} })))).toEqual([1, undefined])
})

test('a catalog at v0 is not held to the text of v1', async () => {
  const createRestore = (header) => {
    const events: unknown[] = []
    return { decodeRow: (row) => events.push(row), finish: () => ({ header, inheritedEventCount: 0, events }) }
  }
  const { id: _id, role: _role, ...early } = userMessage('hello').data
  expect(
    await judged({ currentVersion: 0, createRestore }, log(0, turn(1, { ...userMessage(''), data: early }))),
  ).toEqual([])
})
