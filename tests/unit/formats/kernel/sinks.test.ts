import { expect, test } from 'vitest'
import { collectInto, EventWriter, toEach } from '../../../../src/formats/kernel/sinks.ts'

const events = [0, 1, 2].map((seq) => ({ type: 'assistant/chunk', seq, time: seq, data: {} }))
const run = { runType: 'text-chunks', firstSeq: 1, eventCount: 2, expand: () => events.slice(1) }

test('each sink gets every event, those of a run too', () => {
  const [collected, written] = [[], []]
  const sink = toEach(collectInto(collected), undefined, new EventWriter((event) => written.push(event)))

  sink.emitEvent(events[0]!)
  sink.emitRun(run)

  expect([collected, written]).toEqual([events, events])
})

test('a writer that fails inside a run takes no more, and says so at the end', () => {
  const tried = []
  const writer = new EventWriter(({ seq }) => {
    tried.push(seq)
    throw new Error('no space')
  })

  writer.emitRun(run)

  expect(tried).toEqual([1])
  expect(() => writer.finish()).toThrow('no space')
})
