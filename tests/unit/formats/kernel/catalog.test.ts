import { describe, expect, test, vi } from 'vitest'
import { SessionFormatError, SessionFormatUnsupportedMigrationError } from '../../../../src/formats/kernel/errors.ts'
import { snapshotHeader } from '../../../../src/formats/kernel/header.ts'
import { createRestorer } from '../../../../src/formats/kernel/restorer.ts'
import { collect, refusalFrom, restore, scan, STRICT } from '../../../support/rows.ts'
import { catalog, codec, edge, header, row, throwing, unsupported } from './foreign-parts.ts'

const TRANSFORMED = { ...STRICT, validation: 'transformed' }
const run = { runType: 'r', firstSeq: 1, eventCount: 2, expand: () => [row(1), row(2)] }
const withStage = (stage, more = {}) => catalog({ migrations: [edge(0), edge(1, stage, more)] })

describe('construction', () => {
  test.each([
    ['no current version', { currentVersion: -1 }, 'current version'],
    ['a nameless edge', { migrations: [edge(0, {}, { name: '' })] }, 'must have a name'],
    ['an edge that skips a version', { migrations: [edge(0, {}, { toVersion: 2 })] }, 'not from 0 to 2'],
    ['two edges from one version', { migrations: [edge(0), edge(0)] }, 'two edges lead from v0'],
    ['two edges with one name', { migrations: [edge(0), edge(1, {}, { name: 'edge-0' })] }, 'two edges are named'],
    ['an edge past the end', { migrations: [edge(0), edge(1), edge(2)] }, 'leads past'],
    ['two codecs of one version', { codecs: [codec(0), codec(0)] }, 'two codecs read v0'],
    ['a missing codec', { codecs: [codec(0), codec(2)] }, 'no codec reads v1'],
    ['a codec past the end', { codecs: [codec(3)] }, 'outside 0 to 2'],
  ])('refuses %s', (_, parts, message) => {
    expect(refusalFrom(() => catalog(parts))).toMatchObject({
      code: 'invalid-catalog',
      verdict: 'malformed',
      message: expect.stringContaining(message),
    })
  })

  test('a gap in the chain is unsupported', () => {
    expect(() => catalog({ migrations: [edge(1)] })).toThrow(SessionFormatUnsupportedMigrationError)
  })

  test('its parts can be extended by an edge', () => {
    const { parts } = catalog()
    const next = catalog({
      currentVersion: 3,
      codecs: [...parts.codecs, codec(3)],
      migrations: [...parts.migrations, edge(2)],
    })

    expect(restore(next, header(0), [row(0)]).events[0].time).toBe(123)
  })
})

describe('headers', () => {
  test('a header is translated without any stage', () => {
    const reading = withStage({}, { createStage: throwing(new Error('no')) }).readHeader(header(0))

    expect(reading).toEqual({ status: 'migration-required', storedVersion: 0, targetVersion: 2, header: header(2) })
    expect(Object.isFrozen(reading)).toBe(true)
    expect(catalog().readHeader(header(2)).status).toBe('current')
  })

  test.each([
    ['no object', catalog(), [], 'malformed', undefined, 'invalid-header'],
    ['no version', catalog(), { version: '1' }, 'malformed', undefined, 'invalid-header'],
    ['a newer version, whatever else it has', catalog(), { version: 3 }, 'unsupported', 3, 'newer-format'],
    ['a member that the kernel needs', catalog(), header(0, { id: 1 }), 'malformed', 0, 'invalid-header'],
    ['a value that JSON would change', catalog(), header(0, { extra: -0 }), 'malformed', 0, 'invalid-header'],
    [
      'an edge that throws',
      withStage({}, { migrateHeader: throwing('no') }),
      header(0),
      'unsupported',
      0,
      'foreign-refusal',
    ],
    [
      'a target that is refused',
      withStage({}, { validateTargetHeader: throwing(new Error()) }),
      header(0),
      'unsupported',
      0,
      'foreign-refusal',
    ],
    [
      'an edge that keeps the version',
      withStage({}, { migrateHeader: (same) => same }),
      header(0),
      'malformed',
      0,
      'broken-contract',
    ],
    [
      'a restorer that changes it',
      catalog({ restoreCurrentHeader: () => header(1) }),
      header(2),
      'malformed',
      2,
      'broken-contract',
    ],
    [
      "another kernel's unsupported error",
      catalog({ restoreCurrentHeader: throwing(unsupported('no')) }),
      header(2),
      'unsupported',
      2,
      'foreign-refusal',
    ],
  ])('readHeader reports %s and does not throw', (_, subject, value, status, storedVersion, code) => {
    const reading: any = subject.readHeader(value)

    expect([reading.status, reading.storedVersion, reading.refusal.code, reading.refusal.line]).toEqual([
      status,
      storedVersion,
      code,
      1,
    ])
  })

  test('a refused header is thrown at its own line, even when refusals are collected', () => {
    expect(refusalFrom(() => collect(catalog(), header(3), [], { ...STRICT, headerLine: 4 }))).toMatchObject({
      code: 'newer-format',
      line: 4,
    })
  })

  test('only the current version is encoded', () => {
    const stale = catalog({ currentEncoder: { encodeHeader: () => header(1) } })

    expect(catalog().encodeCurrentHeader(header(2), 0)).toEqual({ type: 'session', ...header(2) })
    expect(catalog().encodeCurrentEvent(row(0))).toEqual(row(0))
    expect(() => catalog().encodeCurrentHeader(header(1), 0)).toThrow('from the caller is v1, not v2')
    expect(() => stale.encodeCurrentHeader(header(2), 0)).toThrow('from the encoder is v1, not v2')
  })
})

describe('bodies', () => {
  test('each row passes every edge in order before the next is read, and a run stays packed', () => {
    const sink = { emitEvent: vi.fn(), emitRun: vi.fn() }
    const scanning = catalog().createScan(header(0), { ...STRICT, sink })

    scanning.decodeRow(row(0), 7)
    expect(sink.emitEvent).toHaveBeenCalledWith({ ...row(0), time: 12 }, { line: 7, seq: 0, eventType: 'a/b' })
    scanning.decodeRow(run, 8)
    expect(sink.emitRun.mock.calls[0]?.[0]).toBe(run)
    expect(scanning.finish()).toEqual({ header: header(2), inheritedEventCount: 0, eventCount: 3 })
  })

  test("a stage is told the cut that the one before announced, and whether it is the log's first", () => {
    const inputs: any[] = []
    const recording = (from) =>
      edge(from, {}, { createStage: (input) => (inputs.push(input), edge(from).createStage()) })

    restore(catalog({ migrations: [recording(0), recording(1)] }), header(0), [])

    expect(inputs).toEqual([
      { sourceHeader: header(0), targetHeader: header(1), sourceInheritedEventCount: 0, sourceKind: 'decoded' },
      {
        sourceHeader: header(1),
        targetHeader: header(2),
        sourceInheritedEventCount: undefined,
        sourceKind: 'transformed',
      },
    ])
  })

  test('what a stage emits as it finishes passes the later stages', () => {
    const late = edge(0, { finish: (context) => (context.emitEvent(row(0)), 0) })

    expect(restore(catalog({ migrations: [late, edge(1, { finish: () => 1 })] }), header(0), [])).toEqual({
      header: header(2),
      inheritedEventCount: 1,
      events: [{ ...row(0), time: 2 }],
    })
  })

  test.each([
    ['transformEvent', 2],
    ['transformRun', 3],
    ['finish', 1],
  ])('anything thrown by %s is unsupported, and laid to the innermost edge', (method, line) => {
    const cause = new TypeError('no')
    const subject = withStage({ [method]: throwing(cause) })
    const refusal = { verdict: 'unsupported', stage: 'v1-to-v2', code: 'foreign-refusal', message: 'no', line }

    expect(() => restore(subject, header(0), [row(0), run])).toThrow(
      expect.objectContaining({
        name: 'SessionFormatUnsupportedMigrationError',
        cause,
        refusal: expect.objectContaining(refusal),
      }),
    )
    expect(collect(subject, header(0), [row(0), run, row(3), run])).toMatchObject([refusal])
  })

  test.each(['decodeRow', 'finish'])("what a decoder's %s throws is corruption", (method) => {
    const restoreCurrent = vi.fn()
    const subject = catalog({
      codecs: [codec(0, { [method]: throwing(new Error('no')) }), codec(1), codec(2)],
      restoreCurrent,
    })

    expect(collect(subject, header(0), [row(0), row(1)])).toMatchObject([{ verdict: 'malformed', stage: 'v0' }])
    expect(restoreCurrent).not.toHaveBeenCalled()
  })

  test('the message of an error says where the refusal stands', () => {
    expect(() => restore(withStage({ transformEvent: throwing(new Error('no')) }), header(0), [row(0)])).toThrow(
      'no (line 2, seq 0, a/b)',
    )
  })

  test.each([
    [
      catalog({ codecs: [codec(0, { finish: () => 1 }), codec(1), codec(2)] }),
      'the v0 codec finished with the inherited cut 1, after announcing 0',
    ],
    [withStage({ headerInheritedEventCount: 2 }), 'edge-1 finished with the inherited cut 0, after announcing 2'],
    [withStage({ finish() {} }), 'the last edge finished with the inherited cut absent, which is no count'],
    [
      catalog({ restoreCurrent: (artifact) => ({ ...artifact, header: header(1) }) }),
      'the header from the restorer is v1, not v2',
    ],
  ])('a broken contract is malformed: %#', (subject, message) => {
    expect(refusalFrom(() => restore(subject, header(0), []))).toMatchObject({
      verdict: 'malformed',
      code: 'broken-contract',
      message,
    })
  })

  test("the caller's own errors are never taken for refusals", () => {
    const full = new Error('disk full')
    const sink = { emitEvent: throwing(full), emitRun: throwing(full) }
    const onRefusal = throwing(full)
    const refusing = withStage({ transformEvent: throwing(new Error('no')) })

    for (const [subject, rows, options] of [
      [catalog(), [row(0)], { sink }],
      [catalog(), [run], { sink }],
      [refusing, [row(0)], { onRefusal }],
    ] as const) {
      expect(() => scan(subject, header(0), rows, { ...STRICT, ...options })).toThrow(
        expect.toSatisfy((error) => error === full),
      )
    }
  })
})

describe('restorers', () => {
  const fault = { code: 'c', message: 'm' }
  const layer = (stage, more = {}) => ({
    stage,
    createValidator() {
      const origins: any[] = []
      return {
        acceptEvent: (_, origin) => origins.push(origin),
        finish: (_, context) => context.refuse({ ...fault, message: `saw ${origins.length}` }, origins.at(-1)),
        ...more,
      }
    },
  })

  test.each([
    ['whole', throwing(new Error('no'))],
    ['layered', createRestorer([layer('v2')])],
  ])('a %s one decides the class as DSH does', (_, restorer) => {
    const subject = catalog({ restoreCurrent: restorer, restoreTransformedCurrent: restorer })
    const verdict = (version, options) => refusalFrom(() => scan(subject, header(version), [row(0)], options))?.verdict

    expect([verdict(0, STRICT), verdict(0, TRANSFORMED), verdict(2, STRICT), verdict(2, TRANSFORMED)]).toEqual([
      'malformed',
      'unsupported',
      'malformed',
      undefined,
    ])
    expect(collect(subject, header(0), [row(0)])).toMatchObject([{ stage: 'v2' }])
  })

  test('a whole one gets every event even in a scan, and its result is the artifact', () => {
    const restoreCurrent = vi.fn((artifact) => ({ ...artifact, events: [] }))

    scan(catalog({ restoreCurrent }), header(2), [row(0), run])

    expect(restoreCurrent.mock.calls[0]?.[0].events).toEqual([row(0), row(1), row(2)])
    expect(restore(catalog({ restoreCurrent }), header(2), [row(0)]).events).toEqual([])
  })

  test('a run is expanded only for a layer that cannot take it whole', () => {
    const first = (more) =>
      collect(catalog({ restoreCurrent: createRestorer([layer('v2', more)]) }), header(2), [row(0), run])[0]

    expect([first({}), first({ acceptRun() {} })]).toMatchObject([
      { message: 'saw 3', line: 3 },
      { message: 'saw 1', line: 2 },
    ])
  })

  test("a layered one also takes a whole artifact, as DSH's catalog would give it", () => {
    const artifact = { header: header(2), inheritedEventCount: 0, events: [row(0), row(1)] }

    expect(createRestorer([layer('v2', { finish() {} })])(artifact)).toBe(artifact)
    expect(() => createRestorer([layer('v2')])(artifact)).toThrow(
      new SessionFormatError({
        ...fault,
        message: 'saw 2',
        verdict: 'malformed',
        stage: 'v2',
        seq: 1,
        eventType: 'a/b',
      }),
    )
  })
})

test.each(['version', 'id', 'createdAt', 'isSeeded', 'delegationDepth'])('a logical header needs a valid %s', (key) => {
  const logical = { version: 1, id: 's', createdAt: 0, isSeeded: false, delegationDepth: 0 }
  expect(snapshotHeader(logical, 'the edge')).toEqual(logical)
  expect(refusalFrom(() => snapshotHeader({ ...logical, [key]: null }, 'the edge'))).toMatchObject({
    code: 'invalid-header',
    message: `the header from the edge has no valid ${key}`,
  })
})
