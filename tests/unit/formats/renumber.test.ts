import { expect, test } from 'vitest'
import { renumbering } from '../../../src/formats/renumber.ts'

const event = (type, data = {}, envelope = {}): any => ({ type, seq: 0, time: 0, data, ...envelope })

function rewritten(events, heirsOf, mapOwn?) {
  const seqs = renumbering(mapOwn)
  return events.map((each, seq) => ({ ...each, seq })).flatMap((each) => seqs.replace(each, heirsOf(each)))
}

const afterOneMore = (each) => (each.seq === 0 ? [event('added'), each] : [each])
const holders = (seq) => [
  event('command/done', { sourceEventSeq: seq }),
  event('compaction/prune', { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq] }),
  event('developer/message', { headerSeq: seq }),
  event('developer/message', { headerSeq: undefined }),
  event('image/offload', { targets: [{ seq, imageIndexes: [0] }] }),
  event('session/title', { messageSeqs: [seq] }),
  event('user/message', {}, { sourceEventSeqs: [seq], surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq } }),
  event('tool/result', { message: { id: `forked-tool-result-call-0-${seq}` } }),
  event('tool/result', { message: { id: 'result-0' } }),
  event('tool-workflow/agent-end', { seq: 0 }),
]

test('every kind of reference follows its event, in a renamed event too', () => {
  const source = [event('first'), ...holders(0)]
  const rename = (each) => ({ ...each, type: `v5/${each.type}` })
  const expected = [event('added'), event('first'), ...holders(1)].map((each, seq) => ({ ...each, seq }))
  expect(rewritten(source, afterOneMore)).toEqual(expected)
  expect(rewritten(source, (each) => (each.seq ? [rename(each)] : afterOneMore(each))).slice(2)).toEqual(
    expected.slice(2).map(rename),
  )
})

test('a dropped event leaves a list of sources, and cannot be named otherwise', () => {
  const dropping = (each) => (each.seq === 0 ? [] : [event('before'), each])
  const citing = event('user/message', {}, { sourceEventSeqs: [0, 1], surfaceOp: 'append' })
  expect(rewritten([event('a'), event('b'), citing], dropping).at(-1)).toMatchObject({ seq: 3, sourceEventSeqs: [1] })
  expect(() => rewritten([event('a'), holders(0)[0]], dropping)).toThrow('was dropped')
})

test('a payload without its references is left without them', () => {
  const odd = [event('command/done', { sourceEventSeq: undefined }), event('session/title', { messageSeqs: null })]
  const [, , done, title] = rewritten([event('first'), ...odd], afterOneMore)
  expect([done.data, title.data]).toEqual([{}, { messageSeqs: [] }])
})

test("a fork's own references are renumbered by its own function", () => {
  const mapOwn = (each, seqOf) =>
    each.type === 'graph/node' ? { ...each, data: { parent: seqOf(each.data.parent) } } : each
  expect(rewritten([event('a'), event('graph/node', { parent: 0 })], afterOneMore, mapOwn).at(-1).data).toEqual({
    parent: 1,
  })
})
