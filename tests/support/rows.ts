// Small stored logs for the tests of codecs and edges, and ways to restore them without the whole-log rules.

import { createCatalog } from '../../src/formats/catalog.ts'
import { refusalOf } from '../../src/formats/kernel/errors.ts'
import { createRestorer } from '../../src/formats/kernel/restorer.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'

export const STRICT = { recovery: 'strict', validation: 'current' } as const
export const RECOVERABLE = { ...STRICT, recovery: 'recoverable' } as const

export function headerOf(version, more = {}): any {
  const seeded = version >= 2 && { isSeeded: false }
  return { type: 'session', version, id: 's1', createdAt: 50, ...seeded, delegationDepth: 0, ...more }
}

export const event = (type, data: unknown = {}, more = {}): any => ({ type, data, ...more })

/** Gives each row the next seq, and 100 more than that as its time, unless it has its own. */
export function numbered(...rows): any[] {
  let seq = 0
  return rows.map((row) => {
    const place = row.type.endsWith('-chunks') ? { seq0: seq, time0: 100 + seq } : { seq, time: 100 + seq }
    seq += row.type.endsWith('-chunks') ? row.data.dt.length + 1 : 1
    return { type: row.type, ...place, ...row }
  })
}

export const inStep = { turn: 1, step: 1 }
export const append = { surfaceOp: 'append' }
export const text = (value) => ({ type: 'text', text: value })
export const turnStart = (turn = 1) => event('turn/start', { turn })
export const turnEnd = (turn = 1) => event('turn/end', { turn, reason: { kind: 'completed' } })
export const stepStart = (turn = 1, step = 1) => event('step/start', { turn, step })
export const stepEnd = (turn = 1, step = 1) => event('step/end', { turn, step })
export const note = () => event('plan/mode', { active: true })
export const chunk = (value, at = inStep) => event('assistant/chunk', { ...at, chunk: value })
export const delta = (value, more = {}) => chunk({ type: 'text-delta', index: 0, text: value, ...more })
export const packed = (...texts) =>
  event('text-chunks', { ...inStep, index: 0, dt: texts.slice(1).map(() => 1), texts })

export const message = (more = {}) => ({
  id: 'u',
  role: 'user',
  content: [text('hi')],
  source: { kind: 'user' },
  ...more,
})
export const user = (more = {}, envelope: object = append) => event('user/message', message(more), envelope)

export function assistant(envelope = {}, data = {}) {
  const source = { kind: 'model', provider: 'p', model: 'm' }
  const reply = { id: 'a', role: 'assistant', content: [], source }
  return event('assistant/message', { ...inStep, message: reply, ...data }, { ...append, ...envelope })
}

export function toolResult(data = {}, block = {}, id = 'r') {
  const content = [{ type: 'tool-result', toolCallId: 'c', content: [], ...block }]
  return event(
    'tool/result',
    { ...inStep, message: message({ id, content, source: { kind: 'tool', callId: 'c' } }), ...data },
    append,
  )
}

export const request = (header = {}) =>
  event('request/header', { header: { config: { provider: 'p', model: 'm' }, ...header }, reason: 'initial' })

/** The reference catalog's codecs and edges up to `target`, with no whole-log rule after them. */
export function edgesUpTo(target, release: 3 | 'latest' = 3) {
  const { parts } = referenceCatalog(release).sessionFormatCatalog
  return createCatalog({
    currentVersion: target,
    codecs: parts.codecs.slice(0, target + 1),
    migrations: parts.migrations.slice(0, target),
    currentEncoder: parts.codecs[target] as any,
    restoreCurrent: createRestorer([]),
    restoreTransformedCurrent: createRestorer([]),
    restoreCurrentHeader: (header) => header,
  })
}

export function restore(catalog, header, rows, options: object = STRICT) {
  const restoring = catalog.createRestore(header, options)
  for (const row of rows) restoring.decodeRow(row)
  return restoring.finish()
}

export function scan(catalog, header, rows, options: object = STRICT) {
  const scanning = catalog.createScan(header, options)
  for (const [index, row] of rows.entries()) scanning.decodeRow(row, index + 2)
  return scanning.finish()
}

export function collect(catalog, header, rows, options: object = STRICT) {
  const refusals: any[] = []
  scan(catalog, header, rows, { ...options, onRefusal: (refusal) => refusals.push(refusal) })
  return refusals
}

/** The refusal that `action` throws, or nothing. */
export function refusalFrom(action) {
  try {
    action()
    return undefined
  } catch (error) {
    const refusal = refusalOf(error)
    if (!refusal) throw error
    return refusal
  }
}
