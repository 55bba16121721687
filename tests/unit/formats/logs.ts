// Events in the shape of each format, and what its whole-log rules say of them.

import { Judge } from '../../../src/formats/kernel/judge.ts'
import { Validation } from '../../../src/formats/kernel/restorer.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { append, assistant, event, headerOf, inStep, message, numbered, text, toolResult } from '../../support/rows.ts'

export const REPAIR_TEXT =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'
export const NOT_STARTED = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }
export const marker = () => event('session/end-seed', { inherited: true })
export const callBlock = (id: unknown = 'c') => ({ type: 'tool-call', id, name: 'read', arguments: '{}' })
export const call = (data = {}) =>
  event('tool/call', { ...inStep, callId: 'c', name: 'read', arguments: '{}', ...data })
export const delivery = (sessionFormatVersion, data = {}) =>
  event('session-log-deepseek/delivery-accepted', { sessionId: 's1', throughSeq: 0, sessionFormatVersion, ...data })

export function reply(content: unknown = [], data = {}) {
  const source = { kind: 'model', provider: 'p', model: 'm' }
  return assistant({}, { message: { id: 'a', role: 'assistant', content, source }, stream: [], ...data })
}

/** A copy of a row with one value set, or removed if that is `undefined`. */
export function withValue(row, path: string, value) {
  const copy = structuredClone(row)
  const keys = path.split('.')
  const owner = keys.slice(0, -1).reduce((holder, key) => holder[key], copy)
  if (value === undefined) delete owner[keys.at(-1)!]
  else owner[keys.at(-1)!] = value
  return copy
}

export function shapesOf(version) {
  const from = (plugin, kind) => (version < 4 ? { kind: 'plugin', plugin } : { kind })
  const source = { kind: 'tool', callId: 'c' }
  return {
    from,
    dispatchType: version < 3 ? 'tool/code-dispatch' : 'tool/ptc-dispatch',
    replacing: (start, end = start, sourceEventSeqs = [...new Set([start, end])]) => ({
      surfaceOp: version < 3 ? { op: 'replace', start, end } : { op: 'replace', startSeq: start, endSeq: end },
      sourceEventSeqs,
    }),
    system: (envelope: object = append, data = {}) =>
      event(
        'system/message',
        { ...inStep, message: message({ role: 'system', source: from('prompt', 'system-prompt') }), ...data },
        envelope,
      ),
    result: (data = {}, output: object = {}, id = 'r') =>
      version < 4
        ? toolResult(data, output, id)
        : event(
            'tool/result',
            { ...inStep, message: { role: 'tool', source, toolCallId: 'c', content: [], id, ...output }, ...data },
            append,
          ),
  }
}

export const developer = (content: unknown[] = [text('note')], data = {}) =>
  event('developer/message', { ...inStep, message: message({ role: 'developer', content }), ...data }, append)

/** Every refusal of one layer of rules, on events that no codec has screened. */
export function refusalsOf(target, rows, { header = {}, cut = 0, layer = 0 }: any = {}) {
  const { currentVersion, parts } = referenceCatalog(target).sessionFormatCatalog
  const { stage, createValidator } = parts.restoreCurrent.layers![layer]!
  const validation = new Validation([{ stage, createValidator }], headerOf(currentVersion, header))
  for (const [seq, row] of numbered(...rows).entries()) validation.acceptEvent(row, { seq })
  const refusals: any[] = []
  const judge = new Judge({})
  judge.refuse = (_layer, fault, origin) => void refusals.push({ ...fault, ...origin })
  validation.finish(cut, judge)
  return refusals
}

/** Each refusal as `code@seq`. */
export const codesOf = (target, rows, options = {}) =>
  refusalsOf(target, rows, options).map(({ code, seq }) => `${code}@${seq ?? 'log'}`)
