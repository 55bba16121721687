import { expect, test } from 'vitest'
import { catalogFor } from '../../../src/formats/kernel/any-catalog.ts'
import { encodeWith, restoreWith } from '../../../src/formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { EVENT_TYPES, formatHas, specimenOf } from '../../../src/generators/specimens/specimens.ts'
import { corpus } from '../../../suites/conversations/collections.ts'
import { releasedLog } from '../../../suites/support/released-logs.ts'
import { payloadSamples } from '../../support/payload-samples.ts'
import { vocabularyOf } from '../../support/vocabulary.ts'

const VERSIONS = [0, 1, 2, 3, 4]
const newest = catalogFor(referenceCatalog(4), [])

/** As strictly as DSH checks a successor before it publishes. */
const republished = (log) => restoreWith(newest, encodeWith(newest, restoreWith(newest, log, 'transformed')), 'current')

function pathsIn(value, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, path))
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, member]) => [`${path}.${key}`, ...pathsIn(member, `${path}.${key}`)])
}

const ownEvents = (type, version) => specimenOf(type, version, 's1').events.filter((event) => event.type === type)

test('each event type of each format has a specimen, and nothing else has', () => {
  expect(EVENT_TYPES).toEqual([...new Set(VERSIONS.flatMap(vocabularyOf))].sort())
})

test.each(VERSIONS)('each v%i specimen has its type, and is sound up to the newest format', (version) => {
  for (const type of EVENT_TYPES.filter((type) => formatHas(version, type))) {
    expect(ownEvents(type, version), type).not.toEqual([])
    expect(() => republished(releasedLog(specimenOf(type, version, 's1'))), type).not.toThrow()
  }
})

test('the specimens have every member that a v0 payload may have', () => {
  // Free JSON, the earliest form of a goal, and blocks and sources that belong in the messages of other types.
  const ELSEWHERE =
    /\.any$|^user\/message\.(source\.(change|model|replayState|callId)|content\.(id|name|arguments|toolCallId|content|isError))/
  const present = new Set(
    vocabularyOf(0).flatMap((type) => ownEvents(type, 0).flatMap(({ data }) => pathsIn(data, type))),
  )

  const absent = payloadSamples.flatMap(({ type, data }) => pathsIn(data, type)).filter((path) => !present.has(path))

  expect(absent.filter((path) => !ELSEWHERE.test(path))).toEqual([])
})

test('a specimen also has each form without its optional members', () => {
  expect(ownEvents('approval/asked', 4).map(({ data }) => Object.keys(data as object))).toEqual([
    ['id', 'toolName', 'callId', 'reason'],
    ['id', 'toolName'],
  ])
})

test.each(VERSIONS)('the v%i logs of the corpus stay sound under ids of their own', (version) => {
  const logs = corpus({} as any, version)

  expect(logs.length).toBeGreaterThan(5)
  expect(new Set(logs.map(({ id }) => id)).size).toBe(logs.length)
  for (const log of logs) expect(() => republished(log), log.id).not.toThrow()
})
