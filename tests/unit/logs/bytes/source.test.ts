import fs from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { plainBytesAt } from '../../../../src/logs/bytes/size.ts'
import { fileBytes } from '../../../../src/logs/bytes/source.ts'
import { scratch } from '../../../support/scratch.ts'

const MIB = 2 ** 20
const EIO = Object.assign(new Error('i/o error'), { code: 'EIO' })

/** Large enough to be read ahead. No two pieces of it are alike. */
function largeFile() {
  const bytes = Buffer.from(Uint32Array.from({ length: (10 * MIB) / 4 + 5 }, (_, index) => index).buffer)
  const path = join(scratch(), 'large')
  fs.writeFileSync(path, bytes)
  return { path, bytes }
}

test('a large file comes whole and in order, as long as it was when opened', async () => {
  const { path, bytes } = largeFile()
  const pieces: Buffer[] = []
  for await (const piece of fileBytes(path)) {
    if (pieces.push(piece) === 1) fs.appendFileSync(path, 'later')
  }
  expect(Buffer.concat(pieces).equals(bytes)).toBe(true)
})

test('a read ahead that fails is thrown in its turn', async () => {
  const { path } = largeFile()
  const failing = vi.spyOn(fs, 'read').mockImplementation((...args: any[]) => args.at(-1)(EIO))
  onTestFinished(() => failing.mockRestore())
  let delivered = 0
  const reading = async () => {
    for await (const piece of fileBytes(path)) delivered += piece.length
  }
  await expect(reading()).rejects.toMatchObject({ code: 'EIO' })
  expect(delivered).toBe(8 * MIB)
})

test('a reader that stops early closes the file only once the read ahead has ended', async () => {
  const { path } = largeFile()
  const { read } = fs
  const outcomes: unknown[] = []
  const late = vi.spyOn(fs, 'read').mockImplementation((...args: any[]) => {
    const done = args.pop()
    setTimeout(
      () =>
        Reflect.apply(read, fs, [
          ...args,
          (error: unknown, count: number) => (outcomes.push(error), done(error, count)),
        ]),
      5,
    )
  })
  onTestFinished(() => late.mockRestore())
  let delivered = 0
  for await (const piece of fileBytes(path)) if ((delivered += piece.length) > 8 * MIB) break
  expect(outcomes).toEqual([null, null])
})

test("a log's text is estimated from its file, and is nothing for a missing one", () => {
  const folder = scratch({ 'a.jsonl': '12345', 'a.jsonl.zstd': '12345' })
  expect(['a.jsonl', 'a.jsonl.zstd', 'b.jsonl'].map((name) => plainBytesAt(join(folder, name)))).toEqual([5, 20, 0])
})
