// Every one-value edit of a sample of every payload, against DSH's published codecs and edges.

import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { createCatalog } from '../../src/formats/catalog.ts'
import { edited, pathsIn } from '../support/edits.ts'
import { earlySamples, payloadSamples } from '../support/payload-samples.ts'
import {
  assistant,
  delta,
  edgesUpTo,
  event,
  headerOf,
  message,
  numbered,
  packed,
  restore,
  stepStart,
  text,
  user,
} from '../support/rows.ts'

const published = (name) =>
  import(
    new URL(`../upstream/formats/node_modules/@deepseek-ai/dsh-session-format${name}/lib/index.js`, import.meta.url)
      .href
  )
const [kernel, toV1, toV2, toV3] = await Promise.all(['', '-v0-to-v1', '-v1-to-v2', '-v2-to-v3'].map(published))

function partsUpTo(target) {
  const codecs = [
    toV1.releasedV0SessionFormatCodec,
    toV1.releasedV1SessionFormatCodec,
    toV2.releasedV2SessionFormatCodec,
    toV3.releasedV3SessionFormatCodec,
  ]
  const migrations = [toV1.sessionFormatV0ToV1, toV2.sessionFormatV1ToV2, toV3.sessionFormatV2ToV3]
  return { ...edgesUpTo(target).parts, codecs: codecs.slice(0, target + 1), migrations: migrations.slice(0, target) }
}

const VALUES = [
  undefined,
  null,
  -0,
  0,
  1,
  2,
  3,
  -1,
  0.5,
  600,
  Infinity,
  2 ** 53,
  '',
  'x',
  ' x',
  true,
  false,
  [],
  [0],
  {},
]
const ADDED = [
  'extra',
  'name',
  'summary',
  'sections',
  'message',
  'change',
  'label',
  'sessionFormatVersion',
  'capturedFormatVersion',
]

function* editsOf(row) {
  yield row
  for (const path of pathsIn(row)) {
    const value = path.reduce((parent, key) => parent[key], row)
    for (const replacement of path.length > 0 ? VALUES : []) yield edited(row, path, replacement)
    if (typeof value === 'number') for (const step of [-1, 1]) yield edited(row, path, value + step)
    if (Array.isArray(value)) yield edited(row, path, [...value, ...value])
    else if (value && typeof value === 'object') {
      for (const key of ADDED) for (const added of [1, 2, 'x']) yield edited(row, [...path, key], added)
    }
  }
}

function outcome(catalog, version, rows) {
  try {
    return restore(catalog, headerOf(version), rows)
  } catch (error: any) {
    return error.name
  }
}

const delivery = (sessionFormatVersion) =>
  event('session-log-deepseek/delivery-accepted', { sessionId: 's1', throughSeq: 1, sessionFormatVersion })
const stream = [
  { type: 'chunk', time: 1, chunk: { type: 'block-end', block: text('') } },
  { type: 'chunk', chunk: { type: 'block-start', blockType: 'file' } },
  {},
]
const laterSamples = [
  delivery(1),
  delivery(2),
  assistant({}, { stream }),
  event('assistant/attempt', { turn: 1, step: 1, stream }),
  event('feedback/message-delete', { sessionId: '', messageId: '' }),
  event('feedback/message-put', {
    sessionId: '',
    item: { messageId: '', rating: 'negative', version: '', createdAt: 0, updatedAt: 0, note: '' },
  }),
  event(
    'system/message',
    { turn: 1, step: 1, message: message({ role: 'system', source: { kind: 'plugin', plugin: 'p' } }) },
    { surfaceOp: 'append' },
  ),
  user({}, { surfaceOp: { op: 'replace', startSeq: 1, endSeq: 0 }, sourceEventSeqs: [[0, 1]] }),
  packed('a', 'b'),
  event('tool-call-chunks', { turn: 1, step: 1, index: 0, id: 'c', name: 'n', dt: [1], args: ['a', 'b'] }),
]

test.each([
  [0, 1],
  [0, 3],
  [1, 2],
  [2, 3],
  [3, 3],
])('from v%i to v%i, each edit gives the same class of error or the same events', (version, target) => {
  const [ours, theirs] = [edgesUpTo(target), createCatalog(partsUpTo(target))]
  const tally = { restored: 0, refused: 0, differing: [] as unknown[] }
  for (const sample of [...payloadSamples, ...earlySamples, ...laterSamples]) {
    const [first, second, last] = numbered(stepStart(), user(), sample)
    for (const row of editsOf(last)) {
      const [mine, dsh] = [ours, theirs].map((catalog) => outcome(catalog, version, [first, second, row]))
      tally[typeof dsh === 'string' ? 'refused' : 'restored']++
      if (!isDeepStrictEqual(mine, dsh)) tally.differing.push(row)
    }
  }
  expect(tally.differing.slice(0, 5)).toEqual([])
  expect(Math.min(tally.restored, tally.refused)).toBeGreaterThan(1000)
})

test("our codecs and edges run under DSH's kernel, and mix with DSH's edges under ours", () => {
  const rows = () => numbered(stepStart(), delta('a'), packed('b', 'c'), assistant({ sourceEventSeqs: [[1, 3]] }))
  const [ours, theirs] = [edgesUpTo(2).parts, partsUpTo(2)]
  const expected = restore(kernel.createSessionFormatCatalog(theirs), headerOf(0), rows())

  const catalogs = [
    kernel.createSessionFormatCatalog(ours),
    createCatalog({ ...ours, migrations: [ours.migrations[0], theirs.migrations[1]] }),
    createCatalog({ ...theirs, migrations: ours.migrations }),
  ]

  expect(expected.events[1].data.stream[0].texts).toEqual(['a', 'b', 'c'])
  for (const catalog of catalogs) expect(restore(catalog, headerOf(0), rows())).toEqual(expected)
})
