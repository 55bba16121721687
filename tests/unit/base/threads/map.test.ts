import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { build } from 'tsdown'
import { expect, onTestFinished, test, vi } from 'vitest'
import { mapInParallel } from '../../../../src/base/threads/map.ts'
import { Threads } from '../../../../src/base/threads/threads.ts'
import { repository } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'

/** A worker entry whose work for one item is `body`. It sets the shared flag, for which the main thread waits. */
async function workerDoing(body: string) {
  const outDir = scratch()
  await build({
    config: false,
    entry: join(repository, 'src/base/threads/serve.ts'),
    outDir,
    dts: false,
    logLevel: 'silent',
  })
  const entry = join(outDir, 'entry.mjs')
  const work = `async (item) => { Atomics.store(flag, 0, 1); ${body} }`
  writeFileSync(entry, `import { serveItems } from './serve.mjs'\nawait serveItems(async (flag) => ${work})`)
  const flag = new Int32Array(new SharedArrayBuffer(4))
  async function slowWork(item: number) {
    while (Atomics.load(flag, 0) === 0) await setTimeout(5)
    return `main ${item}`
  }
  return { work: slowWork, workers: { threads: new Threads(entry, 2), setup: flag } }
}

test('a short job starts no worker', async () => {
  const workers = { threads: new Threads('no such file', 4), setup: undefined }
  const grow = vi.spyOn(workers.threads, 'grow')
  expect(await mapInParallel([1, 2, 3], { work: async (item) => item * 2, workers })).toEqual([2, 4, 6])
  expect(await mapInParallel([], { work: async () => 0, workers })).toEqual([])
  expect(grow).not.toHaveBeenCalled()
})

test.each([
  ['little', [90, 5, 5], 0],
  ['much', [5, 5, 90], 1],
])('workers start by the size of what is left: %s', async (_left, sizes, calls) => {
  vi.useFakeTimers({ toFake: ['setInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  const threads = new Threads('no such file', 4)
  const grow = vi.spyOn(threads, 'grow').mockReturnValue()
  const indexes = [0, 1, 2]
  const work = async (index: number) => {
    if (index === 0) vi.advanceTimersByTime(100)
  }
  await mapInParallel(indexes, { work, sizeOf: (index) => sizes[index]!, workers: { threads, setup: undefined } })
  expect(grow).toHaveBeenCalledTimes(calls)
})

test('workers join a long job, each item is done once, and the order is kept', async () => {
  const done: number[] = []
  const job = await workerDoing('return `worker ${item}`')
  const outcomes = await mapInParallel([0, 1, 2, 3], { ...job, onDone: (_item, count) => done.push(count) })
  expect(outcomes.slice(0, 2)).toEqual(['main 0', 'worker 1'])
  expect(outcomes.map((outcome) => outcome.at(-1))).toEqual(['0', '1', '2', '3'])
  expect(done).toEqual([1, 2, 3, 4])
})

test('a worker that was started before the items were known takes its share', async () => {
  const job = await workerDoing('return `worker ${item}`')
  vi.useFakeTimers({ toFake: ['setInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  job.workers.threads.expect(5000)
  expect(await mapInParallel([0, 1], job)).toEqual(['main 0', 'worker 1'])
})

test('a worker that cannot start leaves its share to this thread', async () => {
  const folder = scratch({
    'entry.cjs': 'require("fs").writeFileSync(__dirname + "/tried", ""); throw new Error("no")',
  })
  const threads = new Threads(join(folder, 'entry.cjs'), 2)
  threads.expect(5000)
  await expect.poll(() => existsSync(join(folder, 'tried')), { timeout: 60_000 }).toBe(true)
  const job = { work: (item: number) => setTimeout(100, item), workers: { threads, setup: undefined } }
  expect(await mapInParallel([0, 1], job)).toEqual([0, 1])
})

test.each(['throw new Error("broken")', 'process.exit(3)', 'process.exit(0)', 'await new Promise(() => {})'])(
  'a worker that meets `%s` ends the job instead of losing its item',
  async (body) => {
    await expect(mapInParallel([0, 1], await workerDoing(body))).rejects.toMatchObject({ name: 'CannotRunError' })
  },
)

test('an interruption stops the items that have not started', async () => {
  const interruption = new AbortController()
  const started: number[] = []
  const work = async (item: number) => (started.push(item), interruption.abort(), setTimeout(1))
  await expect(mapInParallel([0, 1, 2], { work, signal: interruption.signal })).rejects.toMatchObject({
    name: 'AbortError',
  })
  expect(started).toEqual([0])
})
