import { expect, test } from 'vitest'
import { sourceOf } from '../../adapters/mutants/runner/source.ts'
import { runSuites } from '../../src/harness/run.ts'
import { same } from '../../suites/support/expect.ts'
import { despiteStalls } from '../../suites/writers/stalls.ts'

const run = async (name: string, ...only: string[]) =>
  (await runSuites({ adapter: sourceOf(name), only, jobs: 1 })).results

test('a sound lease that expires passes the checks of writers and leaks', async () => {
  const unpassed = (await run('expiring-lease', 'writers/**', 'leaks/**')).filter(({ status }) => status !== 'passed')

  expect(unpassed.map(({ id, details }) => [id, details.why])).toEqual([
    ['writers/lease-through-an-outage', 'needs-hook'],
  ])
})

test('a writer whose append only buffers may learn of its loss at the flush', async () => {
  expect(await run('buffered-lease', 'writers/paused-writer-does-no-harm')).toMatchObject([
    { status: 'passed', findings: [{ code: 'differs-from-dsh' }] },
  ])
})

test('a failure after the process stood still does not count', async () => {
  const context = { adapter: { writers: { takeoverMs: 60 } }, withFreshStorage: (body) => body(context) }
  const failingAfterStalls = (times: number) => async () => {
    if (times-- === 0) return
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40)
    same('write handles', 2, 1, '')
  }

  await expect(despiteStalls({ run: failingAfterStalls(2) }).run(context)).resolves.toBeUndefined()
  await expect(despiteStalls({ run: failingAfterStalls(Infinity) }).run(context)).rejects.toMatchObject({
    why: 'not-observable',
  })
})
