// A large log goes through a temporary file and another thread, and must give what a small one does.

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { refresh } from '../../../../src/jobs/record/refresh.ts'
import { SpooledText, withSpool } from '../../../../src/jobs/record/spool.ts'
import { LONG_JOB_BYTES } from '../../../../src/project/threads/supervised.ts'
import { scratch } from '../../../support/scratch.ts'
import { log } from '../gate/logs.ts'
import { store, stored } from './recording.ts'

/** The same rows in far more bytes. */
const padded = (text: string) => text.replace(/\n?$/, `${' '.repeat(LONG_JOB_BYTES)}\n`)

test('a large log is recorded as the same fixture', async () => {
  const { paths, run } = await store([stored('top')])
  await run()
  writeFileSync(paths[0]!, padded(readFileSync(paths[0]!, 'utf8')))

  expect((await run()).results).toMatchObject([{ status: 'passed', title: 'unchanged' }])
})

test('a large fixture is refreshed to the same successor', async () => {
  async function successorOf(text: string) {
    const cwd = scratch({ 's/session.jsonl': text })
    await refresh({ cwd, scenarios: ['s'], target: 4 })
    return readFileSync(join(cwd, 's/session.v4.jsonl'), 'utf8')
  }

  expect(await successorOf(padded(log(0)))).toBe(await successorOf(log(0)))
})

test('what does not fit in memory comes back from the temporary file, in any order', async () => {
  const pieces = [Buffer.from('first'), Buffer.alloc(9 * 2 ** 20, 'large'), Buffer.from('last')]

  const read = await withSpool(async (spool) => {
    const kept = pieces.map((piece) => spool.keep(piece))
    return [2, 0, 1, 2].map((index) => kept[index]!().equals(pieces[index]!))
  })

  expect(read).toEqual([true, true, true, true])
})

test('many short lines leave in pieces, and come back whole', async () => {
  const lines = Array.from({ length: 20_000 }, (_, index) => `行 ${index}`)

  const pieces = await withSpool(async (spool) => {
    const text = new SpooledText(spool)
    for (const line of lines) text.addLine(line)
    return [...text]
  })

  expect(pieces.length).toBeGreaterThan(1)
  expect(Buffer.concat(pieces).toString()).toBe(`${lines.join('\n')}\n`)
})

test("a temporary file that cannot be written is the machine's trouble", async () => {
  const missing = join(scratch(), 'missing')
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, missing)
  onTestFinished(() => void vi.unstubAllEnvs())

  const keeping = withSpool(async (spool) => spool.keep(Buffer.alloc(LONG_JOB_BYTES)))

  await expect(keeping).rejects.toMatchObject({ name: 'CannotRunError', lack: 'space' })
})
