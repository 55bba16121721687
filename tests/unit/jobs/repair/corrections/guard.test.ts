import { expect, test } from 'vitest'
import { CORRECTORS } from '../../../../../src/jobs/repair/corrections/correctors.ts'
import { Guard } from '../../../../../src/jobs/repair/corrections/guard.ts'
import { withValueAt } from '../../../../../src/jobs/repair/corrections/values.ts'
import { mend } from '../../../../support/repairable.ts'
import { append, event, headerOf, numbered, stepStart, text, turnStart, user } from '../../../../support/rows.ts'

const said = (id, more = {}) =>
  user({
    id,
    content: [text(`first of ${id}`), text(`second of ${id}`)],
    source: { kind: 'plugin', plugin: 'demo' },
    ...more,
  })

/** The plugin's event, at seq 2, is the one fault that reaches the harmful correction before all others. */
async function harmBy(version, edit, seq = 3) {
  const rows = numbered(turnStart(), stepStart(), event('demo/note'), said('a'), said('b'))
  const markIgnorable = (...args: [any, any]) => [...CORRECTORS.markIgnorable(...args), { seq, edit }]
  const { outcome, harm } = await mend(
    { header: headerOf(version, { cwd: '/srv' }), rows },
    {},
    { ...CORRECTORS, markIgnorable },
  )
  return [outcome, harm?.line, harm?.message]
}

const CONTENT = ['data', 'content']
const setting =
  (keyPath, value, more = {}) =>
  (each) => ({ event: withValueAt(each, keyPath, value), ...more })
const [first, second] = said('a').data.content

const HARMS: [string, (event) => object, RegExp][] = [
  ['cuts a text', setting([...CONTENT, 0, 'text'], 'first'), /content\[0\]\.text .* has another value/],
  ['drops a block', setting(CONTENT, [first]), /content\[1\]\.text .* is lost/],
  [
    'drops a block, and lists that',
    setting(CONTENT, [first], { dropped: [{ keyPath: CONTENT, value: second }] }),
    /is lost/,
  ],
  ['swaps blocks', setting(CONTENT, [second, first]), /out of order/],
  ['adds a block', setting(CONTENT, [first, second, text('more')]), /content that it did not have/],
  ['says that a person typed it', setting(['data', 'source'], { kind: 'user' }), /from a person/],
  [
    'puts a message away',
    ({ seq, time }) => ({ event: { type: 'feedback/record', seq, time, data: { text: 'x' } } }),
    /is lost/,
  ],
]

test.each([0, 4].flatMap((version) => HARMS.map((harm) => [version, ...harm] as const)))(
  'at v%i, a correction that %s is refused',
  async (version, _, edit, message) => {
    expect(await harmBy(version, edit)).toEqual(['not-repairable', 5, expect.stringMatching(message)])
  },
)

test('a correction that hides a message is refused', async () => {
  const hides = (each) => ({
    event: { ...each, surfaceOp: { op: 'replace', startSeq: 3, endSeq: 3 }, sourceEventSeqs: [3] },
  })
  expect(await harmBy(4, hides, 4)).toEqual([
    'not-repairable',
    5,
    expect.stringMatching(/no longer among the messages/),
  ])
})

test('a correction that adds a message is refused', async () => {
  const adds = (each) => ({ event: each, after: [{ ...each, ...append, data: said('c').data }] })
  expect(await harmBy(4, adds)).toEqual(['not-repairable', 5, 'a message was added'])
})

test.each([0, 4])('at v%i, the same way in is not refused for a harmless change', async (version) => {
  expect(await harmBy(version, setting(['data', 'id'], 'other'))).toEqual(['mended', undefined, undefined])
})

const hiding = { surfaceOp: { op: 'replace', startSeq: 0, endSeq: 0 } }

test.each([
  ['left out', [0, 2], [2, 'the event is lost']],
  ['moved', [0, 2, 1], [2, 'the message is out of order']],
  ['no replacement any more', [0, 1, 2, 3], [1, 'the message was replaced, and is seen again']],
])('an event that is %s, with nothing listed, is harm', (_, kept, expected) => {
  const events = numbered(said('a'), said('b'), said('c'), { ...said('d'), ...hiding }).slice(
    0,
    Math.max(kept.length, 3),
  )
  const origins = events.map(({ seq }) => ({ line: seq + 1 }))
  const guard = new Guard(new Map(), false)
  for (const each of events) guard.acceptBefore(each, origins[each.seq]!)
  for (const [seq, old] of kept.entries()) guard.acceptAfter({ ...events[old], seq, ...append }, origins[old]!)
  const { line, message } = guard.finish()!
  expect([line, message]).toEqual(expected)
})
