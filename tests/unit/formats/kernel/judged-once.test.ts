import { expect, test, vi } from 'vitest'
import { judgedOnce } from '../../../../src/formats/kernel/judged-once.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { headerOf, numbered, refusalFrom, restore, user } from '../../../support/rows.ts'

const catalog = referenceCatalog(4).sessionFormatCatalog

test('a rule runs again for another row, and for another reading of the same row', () => {
  const rule = vi.fn((row: any) => row.fault)
  const faultOf = judgedOnce(rule)
  const [row, origin] = [{ fault: 'a' }, {}]
  const found = [faultOf(row, origin), faultOf(row, origin), faultOf(row, {}), faultOf({}, origin)]
  expect([found, rule.mock.calls.length]).toEqual([['a', 'a', 'a', undefined], 3])
})

test('an event that was changed after it was read is judged again', () => {
  const artifact = restore(catalog, headerOf(4), numbered(user()))
  artifact.events[0].data.source = { kind: 'plugin' }
  expect(refusalFrom(() => catalog.parts.restoreCurrent(artifact))?.code).toBe('retired-plugin-source')
})

test('the rules of v4, used for a later format, see what an edge changed in place', () => {
  const [row] = numbered(user())
  const codes: string[] = []
  const context = { origin: {}, emitEvent() {}, emitRun() {}, refuse: ({ code }) => void codes.push(code) }
  catalog.parts.codecs[4]!.createDecoder(headerOf(4), 'strict').decodeRow(row, context)
  row.data.source = { kind: 'plugin' }
  const validator = catalog.parts.restoreCurrent.layers![0]!.createValidator(headerOf(5))
  validator.acceptEvent(row, context.origin)
  validator.finish(0, context)
  expect(codes).toEqual(['retired-plugin-source'])
})
