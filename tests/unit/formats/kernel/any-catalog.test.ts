import { describe, expect, test, vi } from 'vitest'
import { catalogFor, scanWith } from '../../../../src/formats/kernel/any-catalog.ts'
import { note, numbered, packed, refusalFrom, STRICT } from '../../../support/rows.ts'
import { catalog, header, row, throwing, unsupported } from './foreign-parts.ts'

/** Rows at lines 3, 5 and 7, which hold seq 0, seqs 1 to 3, and seq 4. */
function scanForeign(restore, options = {}) {
  const artifact = { header: header(2), inheritedEventCount: 1, events: [row(0), row(1)] }
  const foreign: any = {
    createRestore: () => ({ header: header(2), decodeRow() {}, finish: () => artifact, ...restore }),
  }
  const scanning = scanWith(foreign, header(0), { ...STRICT, headerLine: 2, ...options })
  for (const [index, each] of numbered(note(), packed('a', 'b', 'c'), note()).entries())
    scanning.decodeRow(each, 3 + 2 * index)
  return scanning.finish()
}

describe('scanWith', () => {
  test('uses the scan of a catalog that has one', () => {
    const scanning = scanWith({ ...catalog(), createRestore: throwing(new Error('no')) }, header(0), STRICT)

    expect(scanning.finish().eventCount).toBe(0)
  })

  test("gives a foreign catalog's result and events", () => {
    const sink = { emitEvent: vi.fn(), emitRun: vi.fn() }

    expect(scanForeign({})).toEqual({ header: header(2), inheritedEventCount: 1, eventCount: 2 })
    scanForeign({}, { sink })
    expect(sink.emitEvent.mock.calls.map(([event]) => event.seq)).toEqual([0, 1])
  })

  test.each([undefined, { header: header(2) }])('does not take %j for a restored log', (result) => {
    expect(refusalFrom(() => scanForeign({ finish: () => result }))).toMatchObject({ code: 'broken-contract', line: 2 })
    expect(
      refusalFrom(() => scanWith(catalog({ restoreCurrent: () => result }), header(2), STRICT).finish())?.code,
    ).toBe('broken-contract')
  })

  test('lays its refusal of a header to the header', () => {
    const foreign: any = { createRestore: throwing(unsupported('newer')) }

    expect(refusalFrom(() => scanWith(foreign, header(9), STRICT))).toMatchObject({
      verdict: 'unsupported',
      code: 'foreign-refusal',
      message: 'newer',
      line: 1,
    })
  })

  test('lays its refusal of a row to that row, and feeds it no more', () => {
    const [decodeRow, finish, onRefusal] = [vi.fn(throwing(new TypeError('bad at seq 4'))), vi.fn(), vi.fn()]

    expect(scanForeign({ decodeRow, finish }, { onRefusal }).eventCount).toBe(0)
    expect(onRefusal.mock.calls).toMatchObject([[{ verdict: 'malformed', line: 3, seq: 0, eventType: 'plan/mode' }]])
    expect([decodeRow.mock.calls.length, finish.mock.calls.length]).toEqual([1, 0])
  })

  test('lays a fault that recovery remembered to the row that it names', () => {
    const decodeRow = (each) => each.seq === 4 && throwing(new Error('released v2 row 0 has seq gap'))()

    expect(refusalFrom(() => scanForeign({ decodeRow }))?.line).toBe(3)
  })

  test.each([
    ['released Session row 2 is bad', 7],
    ['Session event 2 at seq 4 is bad', 5],
    ['unknown type at seq 4', 7],
    ['inherited Session cut 0 splits', 3],
    ['bad at seq 5', 2],
    ['something else', 2],
  ])('finds the line of "%s" at the end', (message, line) => {
    const wrapped = unsupported('refused at seq 1', { cause: new Error(message) })

    for (const error of [new Error(message), wrapped])
      expect(refusalFrom(() => scanForeign({ finish: throwing(error) }))?.line).toBe(line)
  })
})

test('catalogFor takes a catalog, or a module of either era', () => {
  const [plain, bound] = [catalog(), catalog()]
  const children = [{ childId: 'c', childCreatedAt: 1, descriptorCount: 0, descriptor: null }]
  const createSessionFormatCatalogWithChildren = vi.fn(() => bound)

  expect(catalogFor(plain, children)).toBe(plain)
  expect(catalogFor({ sessionFormatCatalog: plain }, children)).toBe(plain)
  expect(catalogFor({ sessionFormatCatalog: plain, createSessionFormatCatalogWithChildren }, children)).toBe(bound)
  expect(createSessionFormatCatalogWithChildren).toHaveBeenCalledWith(children)
  expect(() => catalogFor({}, [])).toThrow('must export')
})
