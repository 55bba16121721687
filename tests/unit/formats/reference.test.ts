import { expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import {
  headerOf,
  note,
  numbered,
  refusalFrom,
  restore,
  stepStart,
  STRICT,
  turnStart,
  user,
} from '../../support/rows.ts'

test.each([1, 2, 3, 4, 'latest'] as const)(
  'target %s migrates v0 to its own version, and says which releases it stands for',
  (target) => {
    const reference = referenceCatalog(target)
    const version = target === 'latest' ? 4 : target

    expect(
      restore(reference.createSessionFormatCatalogWithChildren([]), headerOf(0), numbered(note())).header.version,
    ).toBe(version)
    expect(reference.sessionFormatCatalog.readHeader(headerOf(0))).toMatchObject({
      status: 'migration-required',
      header: { version },
    })
    expect(reference.sessionFormatCatalog.readHeader(headerOf(version + 1)).status).toBe('unsupported')
    expect(reference.description).toMatch(/DSH.* \d+\.\d+/)
  },
)

test('any other target is refused by name', () => {
  expect(() => referenceCatalog(5 as any)).toThrow('has no target 5')
})

test('at v4 a body migrates only with child facts, and each catalog keeps its own', () => {
  const { sessionFormatCatalog, createSessionFormatCatalogWithChildren: withChildren } = referenceCatalog()
  const child = { childId: 'c', childCreatedAt: 1, descriptorCount: 0, descriptor: null }
  const [parent, childless] = [withChildren([child]), withChildren([])]

  expect(refusalFrom(() => restore(sessionFormatCatalog, headerOf(3), []))?.verdict).toBe('unsupported')
  expect([parent, childless].map((catalog) => restore(catalog, headerOf(3), []).events.length)).toEqual([1, 0])
})

test("the checks of DSH's Session run only under current validation, and never in the historical catalog", () => {
  const rows = numbered(turnStart(), stepStart(), user({ role: 'assistant' }))
  const stage = (catalog, options) => refusalFrom(() => restore(catalog, headerOf(3), rows, options))?.stage
  const catalog = referenceCatalog().createSessionFormatCatalogWithChildren([])

  expect(stage(catalog, STRICT)).toBe('session')
  expect(stage(catalog, { ...STRICT, validation: 'transformed' })).toBeUndefined()
  expect(stage(referenceCatalog().historicalSessionFormatCatalog, STRICT)).toBeUndefined()
})
