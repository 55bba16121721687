import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { streamLog } from '../../../../src/logs/bytes/stream.ts'
import { decodeFrames } from '../../../../src/logs/bytes/zstd.ts'

const LONG = { text: 'é'.repeat(2 ** 20) }

async function pulled(pieces: AsyncIterable<Buffer>) {
  const all = []
  for await (const piece of pieces) all.push(piece)
  return all
}

test.each(['none', 'zstd'] as const)('with %s, the header is alone and each piece has whole rows', async (encoding) => {
  const batches = [[{ type: 'session' }], [{ seq: 0 }, LONG, LONG], [{ seq: 3 }]]
  const pieces = await pulled(streamLog(encoding, async (output) => batches.flat().forEach((row) => output.add(row))))
  const plain = encoding === 'zstd' ? await Promise.all(pieces.map(decodeFrames)) : pieces
  expect(plain.map(String)).toEqual(batches.map(toLines))
})

test('a line is written whole, however long it is and however wide its characters are', async () => {
  const lines = ['{}', '开', '开😀'.repeat(1000), 'a', '开'.repeat(2 ** 21), '']
  const pieces = await pulled(streamLog('none', async (output) => lines.forEach((line) => output.addLine(line))))
  expect(Buffer.concat(pieces).equals(Buffer.from(`${lines.join('\n')}\n`))).toBe(true)
})

test('a log of a header alone has no empty piece', async () => {
  expect((await pulled(streamLog('none', async (output) => output.addLine('{}')))).map(String)).toEqual(['{}\n'])
})

test('a producer waits for a slow consumer, and ends with one that stops', async () => {
  let [added, hasEnded] = [0, false]
  const pieces = streamLog('none', async (output) => {
    try {
      for await (const row of output.paced(Array(100).fill(LONG))) {
        output.add(row)
        added++
      }
    } finally {
      hasEnded = true
    }
  })
  await pieces.next()
  await pieces.next()
  await setImmediate()
  await pieces.return(undefined)
  expect([added, hasEnded]).toEqual([7, true])
})

test("a producer's failure is the consumer's", async () => {
  await expect(pulled(streamLog('none', () => Promise.reject(new Error('bad row'))))).rejects.toThrow('bad row')
})
