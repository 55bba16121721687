// What a refusal keeps of the error of an edge or catalog that is not ours.

import { expect, test } from 'vitest'
import { catalogFor, scanWith } from '../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { extendCatalog } from '../../../src/jobs/edge/extend.ts'
import { foreignCatalog, logOf } from '../../support/stores.ts'
import { mapping } from '../jobs/edge/edges.ts'

const thrown = new Error('cannot migrate widgets after swordfish')
const edge = mapping((event) => {
  if (event.type === 'plan/mode') throw thrown
  return event
})

function errorAfter(rowCount: number) {
  const { sessionFormatCatalog } = extendCatalog(referenceCatalog(), edge)
  const scan = sessionFormatCatalog.createScan(logOf(4).header, { recovery: 'strict', validation: 'current' })
  const decode = (seq, type, data) => scan.decodeRow({ type, seq, time: 0, data }, seq + 2)
  for (let seq = 0; seq < rowCount; seq++) decode(seq, 'feedback/record', { text: seq === 0 ? 'swordfish' : '' })
  try {
    return decode(rowCount, 'plan/mode', { active: true })
  } catch (error) {
    return error
  }
}

test('text from an earlier row is left out, and the whole error is the cause', () => {
  expect(errorAfter(2)).toMatchObject({ refusal: { message: 'cannot migrate widgets after …' }, cause: thrown })
})

test('of a log that is too long to remember, only usual words are shown', () => {
  expect(errorAfter(50_000)).toMatchObject({ refusal: { message: 'cannot migrate …' } })
})

test("text from a child's log is left out", () => {
  const restore: any = {
    finish() {
      throw thrown
    },
  }
  const module = {
    createSessionFormatCatalogWithChildren: () => ({ ...foreignCatalog(4), createRestore: () => restore }),
  }
  const child = { childId: 'c', childCreatedAt: 1, descriptorCount: 1, descriptor: { label: 'swordfish' } }
  const scan = scanWith(catalogFor(module, [child]), logOf(3).header, { recovery: 'strict', validation: 'current' })
  expect(() => scan.finish()).toThrow('cannot migrate widgets after … (line 1)')
})

const refuse = () => {
  throw thrown
}
const stacked = (members: object) =>
  extendCatalog(referenceCatalog(), { ...edge, migration: { ...edge.migration, ...members } })

test.each([
  ["an edge's header", stacked({ migrateHeader: refuse })],
  ["an edge's start", stacked({ createStage: refuse })],
  ["an edge's end", stacked({ createStage: () => ({ finish: refuse }) })],
  [
    "a catalog's start",
    { createSessionFormatCatalogWithChildren: () => ({ ...foreignCatalog(4), createRestore: refuse }) },
  ],
])("a child's label is left out of an error at %s", (_, module) => {
  const descriptor = { version: 3, provider: 'spawn', mode: 'one-shot', label: 'swordfish' }
  const catalog = catalogFor(module, [{ childId: 'c', childCreatedAt: 1, descriptorCount: 1, descriptor }])
  const restore = () => scanWith(catalog, logOf(4).header, { recovery: 'strict', validation: 'current' }).finish()
  expect(restore).toThrow('cannot migrate widgets after … (line 1)')
})

test("a child's label is left out where a provider asks an extended catalog for itself", () => {
  const child = { childId: 'c', childCreatedAt: 1, descriptorCount: 1, descriptor: { label: 'swordfish' } }
  const catalog = stacked({ createStage: refuse }).createSessionFormatCatalogWithChildren([child])
  const restore = () => scanWith(catalog, logOf(4).header, { recovery: 'strict', validation: 'current' }).finish()
  expect(restore).toThrow('cannot migrate widgets after … (line 1)')
})
