import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { streamReplayFault } from '../../../src/formats/session-rules/stream-replay.ts'
import { childFactOf } from '../../../src/formats/v4/child-facts.ts'
import { sessionFamilies, sessions, writeStory } from '../../../src/generators/index.ts'
import { outcomeOf } from '../../support/outcome.ts'
import { vocabularyOf } from '../../support/vocabulary.ts'

const seed = 41

function restored(log, target, children = []) {
  const { error, artifact } = outcomeOf(referenceCatalog(target).createSessionFormatCatalogWithChildren(children), log)
  if (error) throw error
  return artifact!
}

describe.for([0, 1, 2, 3, 4])('generated v%i', (version) => {
  test('sessions restore at every later format, and their streams replay', () => {
    const property = fc.property(sessions(version), (log) => {
      for (let target = Math.max(version, 1); target <= 4; target++) {
        const { header, events } = restored(log, target)
        expect(header).toMatchObject({ id: log.id, version: target })
        if (target > 1) expect(events.map(streamReplayFault).filter(Boolean)).toEqual([])
      }
    })
    fc.assert(property, { seed, numRuns: 100 })
  })

  test('parents migrate with the facts of their children', () => {
    const property = fc.property(sessionFamilies(version), ({ parent, children }) => {
      const facts = children.map((child) => childFactOf(restored(child, Math.max(version, 3))))
      const entries = restored(parent, 4, facts).events.filter(({ type }) => type === 'subagent/catalog')
      const ids = children.map(({ id }) => id)
      expect(ids).toEqual(expect.arrayContaining(entries.map(({ data }) => data.childId)))
      if (version < 4) expect(entries).toHaveLength(ids.length)
    })
    fc.assert(property, { seed, numRuns: 30 })
  })

  test('logs reach every event type of the format', () => {
    const families = fc.sample(sessionFamilies(version), { seed, numRuns: 300 })
    const logs = families.flatMap(({ parent, children }) => [parent, ...children])
    const present = new Set(logs.flatMap(({ rows }) => rows.map(({ type }) => type)))
    expect(vocabularyOf(version).filter((type) => !present.has(type))).toEqual([])
  })
})

test('a failing session shrinks to little more than its cause', () => {
  const retries = (log) => log.rows.some(({ type }) => type === 'llm/retry')
  const { counterexample } = fc.check(
    fc.property(sessions(4), (log) => !retries(log)),
    { seed },
  )
  expect(retries(counterexample![0])).toBe(true)
  expect(counterexample![0].rows.length).toBeLessThan(16)
})

test('a format that was never released is refused', () => {
  expect(() => writeStory({ id: 's', createdAt: 0, scenes: [] }, 5)).toThrow(/version 5/)
})
