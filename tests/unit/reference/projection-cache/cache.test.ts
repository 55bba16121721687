// What the reference cache does beyond the rules that its suite checks.

import { readdirSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { referenceProjectionCache } from '../../../../src/reference/projection-cache/cache.ts'
import { scratch } from '../../../support/scratch.ts'

const header = { version: 4, id: 's1', createdAt: 1, isSeeded: false }
const events = (count: number) => Array.from({ length: count }, (_, seq) => ({ type: 'e', seq, time: seq, data: {} }))

async function counting(root = scratch()) {
  const apply = vi.fn((count) => count + 1)
  return {
    apply,
    cache: await referenceProjectionCache({
      root,
      projections: [{ key: 'count', stateVersion: 1, init: () => 0, apply }],
    }),
  }
}

test('a second cold read folds only the new events', async () => {
  const { cache, apply } = await counting()
  await cache.coldSnapshot(header, 0, events(3))
  expect(await cache.coldSnapshot(header, 0, events(5))).toEqual({ values: { count: 5 } })
  expect(apply).toHaveBeenCalledTimes(5)
})

test('a record that is ahead of the log does not seed it', async () => {
  const { cache } = await counting()
  await cache.coldSnapshot(header, 0, events(5))
  expect(await cache.coldSnapshot(header, 0, events(2))).toEqual({ values: { count: 2 } })
})

test("an older format's title is shown, until the session is folded again", async () => {
  const cache = await referenceProjectionCache({
    root: scratch(),
    projections: [{ key: 'title', stateVersion: 1, init: () => 'Hello', apply: (title) => title }],
  })
  await cache.coldSnapshot({ ...header, version: 3 }, 0, [])
  expect(await cache.cachedPredecessorTitle(header)).toEqual({ values: { title: 'Hello' } })
  await cache.coldSnapshot(header, 0, [])
  expect(await cache.cachedPredecessorTitle(header)).toBeUndefined()
})

test.each(['{"version":7,"rec', '{"version":8,"record":{}}'])(
  'a torn or newer document counts as absent: %s',
  async (text) => {
    const { cache } = await counting(scratch({ 'session_projcache/sessions/s1.json': text }))
    expect(await cache.cachedSnapshot(header)).toBeUndefined()
  },
)

test('an id cannot lead out of the root', async () => {
  const root = scratch()
  await (await counting(root)).cache.coldSnapshot({ ...header, id: '../../out' }, 0, [])
  expect(readdirSync(root)).toEqual(['session_projcache'])
  expect(readdirSync(`${root}/session_projcache/sessions`)).toHaveLength(1)
})
