import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodeLog } from '../../../../src/logs/bytes/encode.ts'
import { LogError } from '../../../../src/logs/bytes/errors.ts'
import { walkFrame, walkFrames } from '../../../../src/logs/bytes/frames.ts'
import { type ReadOptions, readHeaderLine, readLines } from '../../../../src/logs/bytes/reader.ts'
import { type ByteSource, fileBytes } from '../../../../src/logs/bytes/source.ts'
import { encodeFrame, requireZstd } from '../../../../src/logs/bytes/zstd.ts'
import { scratch } from '../../../support/scratch.ts'

const RAW = { compression: 'none' } as const
const ZSTD = { compression: 'zstd' } as const
const MAGIC = [0x28, 0xb5, 0x2f, 0xfd]

async function read(source: ByteSource, options: ReadOptions) {
  const texts: string[] = []
  return { texts, ...(await readLines(source, options, (text) => texts.push(text))) }
}

function* inChunks(bytes: Buffer, size: number) {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size)
}

const frames = async (...texts: string[]) => Buffer.concat(await Promise.all(texts.map(encodeFrame)))

function block(type: number, size: number, content: Iterable<number>, isLast = true) {
  const header = (size << 3) | (type << 1) | Number(isLast)
  return [header & 255, (header >> 8) & 255, header >> 16, ...content]
}
const rawBlock = (text: string, isLast = true) => block(0, text.length, Buffer.from(text), isLast)
const frameOf = (blocks: number[], header = [0, 0x58]) => Buffer.from([...MAGIC, ...header].concat(blocks))

test('the event loop turns while the lines of one long frame are delivered', async () => {
  const bytes = await frames('header\n', `${'x'.repeat(2 ** 20)}\n`.repeat(5))
  const seen: [number, boolean][] = []
  let hasTurned = false
  await readLines([bytes], ZSTD, (text, line) => {
    if (line === 2) setImmediate(() => (hasTurned = true))
    seen.push([text.length, hasTurned])
  })
  expect([seen.length, seen[1], seen[5]]).toEqual([6, [2 ** 20, false], [2 ** 20, true]])
})

describe('a raw log', () => {
  test('gives each line as stored, with its number and offset', async () => {
    const seen: unknown[] = []
    const end = await readLines([Buffer.from('\uFEFFa\r\n\n开\nlast')], RAW, (text, line, offset) =>
      seen.push([text, line, offset()]),
    )
    expect(seen).toEqual([
      ['\uFEFFa\r', 1, 0],
      ['', 2, 6],
      ['开', 3, 7],
    ])
    expect(end).toEqual({ lines: 3, unterminated: 'last', torn: { offset: 11, line: 4 } })
  })

  test('gives the lines of any bytes, however they are cut into chunks', async () => {
    const pieces = fc.oneof(
      fc.uint8Array({ maxLength: 3 }),
      fc.constantFrom('\n', 'abc', '开', '\u{1F600}').map((text) => Buffer.from(text)),
    )
    const logs = fc.array(pieces, { maxLength: 40, size: 'max' }).map((parts) => Buffer.concat(parts))
    const property = fc.asyncProperty(logs, fc.integer({ min: 1, max: 60 }), async (bytes, size) => {
      const { texts, unterminated = '' } = await read(inChunks(bytes, size), RAW)
      expect([...texts, unterminated]).toEqual(bytes.toString().split('\n'))
    })
    await fc.assert(property, { seed: 3, numRuns: 400 })
  })

  test('gives each line its offset in bytes, among short and long lines in any script', async () => {
    const line = fc.tuple(fc.constantFrom('a', 'b', 'c', '开'), fc.constantFrom(0, 1, 700, 4095, 11_000, 32_768))
    const lines = fc.array(line.map(([character, length]) => character.repeat(length)))
    const property = fc.asyncProperty(lines, fc.integer({ min: 1000, max: 200_000 }), async (texts, size) => {
      const bytes = Buffer.from(texts.map((text) => `${text}\n`).join(''))
      const found: string[][] = []
      await readLines(inChunks(bytes, size), RAW, (text, _line, offset) =>
        found.push([text, bytes.toString('utf8', offset(), bytes.indexOf('\n', offset()))]),
      )
      expect(found).toEqual(texts.map((text) => [text, text]))
    })
    await fc.assert(property, { seed: 6, numRuns: 100 })
  })
})

describe('a Zstandard log', () => {
  test('needs libraries that load here', () => {
    expect(requireZstd).not.toThrow()
  })

  test('has one checksummed frame for the header and for each batch with rows', async () => {
    const bytes = await encodeLog({ h: 1 }, [[1, 2], [], [3]], 'zstd')
    expect(walkFrames(bytes).map(({ state, checksummed }) => [state, checksummed])).toEqual(
      Array.from({ length: 3 }, () => ['complete', true]),
    )
    expect(await read([bytes], ZSTD)).toEqual({ texts: ['{"h":1}', '1', '2', '3'], lines: 4 })
  })

  test('may have empty frames, frames with no checksum and a line over two frames', async () => {
    const bytes = Buffer.concat([
      await frames('h\n', '', 'a'),
      frameOf(rawBlock('b\n')),
      await encodeFrame(Buffer.from('c\n')),
    ])
    expect((await read(inChunks(bytes, 3), ZSTD)).texts).toEqual(['h', 'ab', 'c'])
  })

  test.each([
    ['one byte', [0x20, 2]],
    ['four bytes', [0x80, 0x58, 2, 0, 0, 0]],
    ['eight bytes', [0xc0, 0x58, 2, 0, 0, 0, 0, 0, 0, 0]],
    ['one byte, after an empty dictionary id', [0x23, 0, 0, 0, 0, 2]],
  ])('may declare its size in %s', async (_width, header) => {
    expect(await read([frameOf(rawBlock('h\n'), header)], ZSTD)).toEqual({ texts: ['h'], lines: 1 })
  })

  test('is held to a declared size that is less than its blocks could give', () => {
    expect(walkFrames(frameOf(block(2, 1, [0]), [0x60, 1, 0]))).toMatchObject([{ maxPlainBytes: 257 }])
  })

  test('keeps its lines in order over many batches', async () => {
    const line = 'x'.repeat(200)
    const [header, frame] = [await frames('h\n'), await frames(`${line}\n`)]
    const { texts } = await read([Buffer.concat([header, ...Array(1500).fill(frame), await frames('end\n')])], ZSTD)
    expect(texts).toEqual(['h', ...Array(1500).fill(line), 'end'])
  })

  test('cut at any byte, keeps its complete frames and says where the tear starts', async () => {
    const batch = `${'a'.repeat(60)}\n${'b'.repeat(60)}\n`
    const bytes = await frames('h\n', batch)
    const headerEnd = walkFrames(bytes)[0].end
    for (let cut = 1; cut < bytes.length; cut++) {
      const { texts, torn } = await read([bytes.subarray(0, cut)], ZSTD)
      if (cut < headerEnd) expect([texts, torn]).toEqual([[], { offset: 0, line: 1 }])
      else if (cut === headerEnd) expect([texts, torn]).toEqual([['h'], undefined])
      else expect([texts.length, torn]).toEqual([cut >= bytes.length - 4 ? 3 : 1, { offset: headerEnd, line: 2 }])
    }
  })

  test('yields the whole blocks of a torn frame, and the start of an uncompressed one', async () => {
    const torn = frameOf([...rawBlock('a\nb', false), ...rawBlock('\nc\nd\n')]).subarray(0, -1)
    expect(await read([await frames('h\n'), torn], ZSTD)).toMatchObject({
      texts: ['h', 'a', 'b', 'c'],
      unterminated: 'd',
    })
  })

  test.for<[string, number[], boolean]>([
    ['its true size', [0x24, 4], true],
    ['too small a size', [0x24, 3], false],
    ['too large a size', [0x24, 5], false],
    ['the widest window', [0x04, 17 << 3], true],
    ['a wider window', [0x04, (17 << 3) + 1], false],
    ['a dictionary', [0x05, 0, 7], false],
  ])('recovers from a frame without its checksum, whose header gives %s, as DSH does', async ([, header, recovers]) => {
    const torn = Buffer.from([...MAGIC, ...header, ...rawBlock('a\nb\n')])
    expect((await read([await frames('h\n'), torn], ZSTD)).texts).toEqual(recovers ? ['h', 'a', 'b'] : ['h'])
  })

  test('yields nothing from a torn frame whose blocks do not decode', async () => {
    const torn = frameOf(block(2, 4, [255, 255, 255, 255], false))
    expect(await read([await frames('h\n'), torn], ZSTD)).toMatchObject({ texts: ['h'], torn: { line: 2 } })
  })

  test('is not taken for torn when a length in a frame of many blocks is wrong', async () => {
    const rows = Array.from({ length: 30_000 }, (_, index) => `${index * 7919} row\n`).join('')
    const [header, frame] = [await frames('h\n'), await frames(rows)]
    const blocks: number[] = []
    walkFrame(frame, 0, (offset) => blocks.push(offset))
    expect(blocks.length).toBeGreaterThan(2)
    for (const offset of blocks) {
      const damaged = Buffer.from(frame)
      damaged[offset + 2] ^= 0x10
      const { lines, torn } = await read([header, damaged], ZSTD)
      expect(lines + torn!.hidden!.count).toBe(30_001)
    }
  })

  test('gives up on a torn frame that is full of false frames', async () => {
    const noise = Array(99)
      .fill([...MAGIC, 8])
      .flat()
    const empty = Array(999).fill(0)
    for (const content of [noise, [...empty, ...rawBlock(''), 1, 2, 3, 4]]) {
      const { torn } = await read([await frames('h\n'), frameOf(block(2, 9999, content))], ZSTD)
      expect(torn).toEqual({ offset: expect.any(Number), line: 2 })
    }
  })

  test('is damaged at the frame whose checksum fails, after the lines before it', async () => {
    const bytes = await frames('h\n', 'a\n', 'b\n', 'c\n')
    const { start, end } = walkFrames(bytes)[2]
    bytes[end - 1] ^= 1
    const texts: string[] = []
    const reading = readLines([bytes], ZSTD, (text) => texts.push(text))
    await expect(reading).rejects.toMatchObject({
      code: 'damaged-frame',
      details: { line: 3 },
      message: expect.stringContaining(`byte ${start}`),
    })
    expect(texts).toEqual(['h', 'a'])
  })

  test.each([
    ['zero fill', Buffer.alloc(4), 'invalid-frame'],
    ['a skippable frame', Buffer.from([0x50, 0x2a, 0x4d, 0x18, 0, 0, 0, 0]), 'invalid-frame'],
    ['a reserved descriptor bit', frameOf([], [0x08]), 'invalid-frame'],
    ['a reserved block type', frameOf(block(3, 0, [])), 'invalid-frame'],
    ['a frame with no final newline', frameOf(rawBlock('x')), 'frame-ends-mid-line'],
    [
      'such a frame and then a torn one',
      Buffer.concat([frameOf(rawBlock('x')), Buffer.from(MAGIC)]),
      'frame-ends-mid-line',
    ],
  ])('that ends in %s is damaged', async (_what, tail, code) => {
    await expect(read([await frames('h\n', 'a\n'), tail], ZSTD)).rejects.toMatchObject({
      name: 'DamagedLogError',
      code,
    })
  })

  test('that is really plain text says so', async () => {
    await expect(readHeaderLine([Buffer.from('{}\n\n')], ZSTD)).rejects.toMatchObject({ details: { line: 1 } })
    await expect(read([Buffer.from('{"type":"session"}\n')], ZSTD)).rejects.toMatchObject({
      code: 'plain-text-named-zstd',
    })
  })

  test.each(['h\na\n', 'h', ''])('is damaged when its first frame is %j', async (first) => {
    const bytes = await frames(first, '\n')
    await expect(read([bytes], ZSTD)).rejects.toMatchObject({ code: 'first-frame-not-header' })
    await expect(readHeaderLine([bytes], ZSTD)).rejects.toMatchObject({ code: 'first-frame-not-header' })
  })

  test('can be read on past damage that leaves the lines readable', async () => {
    const codes: string[] = []
    const end = await read([await frames('h\na\nb')], { ...ZSTD, onDamage: ({ code }) => codes.push(code) })
    expect([codes, end.texts, end.unterminated]).toEqual([
      ['first-frame-not-header', 'frame-ends-mid-line'],
      ['h', 'a'],
      'b',
    ])
  })

  test('gets the same verdict for any edit of its bytes, however they are cut into chunks', async () => {
    const sound = await frames('h\n', `${'abc'.repeat(40)}\n`, 'b\nc\n', `${'z'.repeat(140_000)}\n`)
    const verdict = (source: ByteSource) =>
      read(source, ZSTD).catch((error) => (error instanceof LogError ? error.message : Promise.reject(error)))
    const edits = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 4 })
    const property = fc.asyncProperty(
      edits,
      fc.nat(sound.length),
      fc.integer({ min: 16, max: 50 }),
      async (changes, cut, size) => {
        const bytes = Buffer.from(sound)
        for (const [index, value] of changes) bytes[index] = value
        const log = bytes.subarray(0, cut)
        expect(await verdict(inChunks(log, size))).toEqual(await verdict([log]))
      },
    )
    await fc.assert(property, { seed: 4, numRuns: 600 })
  })

  test('is walked to its end whatever follows a frame magic', () => {
    const property = fc.property(fc.array(fc.uint8Array({ maxLength: 20 }), { minLength: 1 }), (parts) => {
      const bytes = Buffer.concat(parts.map((part) => Buffer.from([...MAGIC, ...part])))
      const walked = walkFrames(bytes)
      expect(walked.map(({ start }) => start)).toEqual([0, ...walked.slice(0, -1).map(({ end }) => end)])
      expect(walked.slice(0, -1).every(({ state }) => state === 'complete')).toBe(true)
      if (walked.at(-1)?.state !== 'invalid') expect(walked.at(-1)?.end).toBe(bytes.length)
    })
    fc.assert(property, { seed: 5, numRuns: 2000 })
  })
})

describe.each([RAW, ZSTD])('with compression $compression', (options) => {
  test('the header is read without the body, which may be damaged', async () => {
    const bytes = Buffer.concat([await encodeLog('header', [], options.compression), Buffer.alloc(9)])
    expect(await readHeaderLine(inChunks(bytes, 4), options)).toBe('"header"')
  })

  test('an incomplete header is no header', async () => {
    const bytes = await encodeLog('header', [], options.compression)
    expect(await readHeaderLine([bytes.subarray(0, -1)], options)).toBeUndefined()
    expect(await readHeaderLine([], options)).toBeUndefined()
  })

  test('an abort ends the read', async () => {
    const bytes = await encodeLog('header', [], options.compression)
    const aborted = { ...options, signal: AbortSignal.abort('stop') }
    await expect(read([bytes], aborted)).rejects.toBe('stop')
    await expect(readHeaderLine([bytes], aborted)).rejects.toBe('stop')
  })

  test('a line past the limit names the limit and the line', async () => {
    const bytes = await encodeLog(1, [['x'.repeat(9)]], options.compression)
    const limited = (maxLineBytes: number) => read([bytes], { ...options, limits: { maxLineBytes } })
    await expect(limited(10)).rejects.toMatchObject({
      name: 'LimitError',
      code: 'line-size-limit',
      details: { line: 2 },
    })
    await expect(limited(11)).resolves.toMatchObject({ lines: 2 })
  })
})

describe('limits', () => {
  test('a line that never ends is refused as soon as it passes the limit', async () => {
    function* endless() {
      for (const chunk = Buffer.alloc(2 ** 20); ;) yield chunk
    }
    await expect(read(endless(), RAW)).rejects.toMatchObject({ code: 'line-size-limit' })
  })

  test('a frame of 8 GB of zeros is refused without being decompressed, whole or torn', async () => {
    const bomb = frameOf([
      ...Array(65_536)
        .fill(block(1, 2 ** 17, [0], false))
        .flat(),
      ...rawBlock(''),
    ])
    for (const frame of [bomb, bomb.subarray(0, -1)]) {
      await expect(read([await frames('h\n'), frame], ZSTD)).rejects.toMatchObject({
        name: 'LimitError',
        code: 'frame-size-limit',
      })
    }
  })

  /** A compressed block that holds only literals, or one byte and a match that repeats it. */
  const literals = (text: string) => block(2, text.length + 2, [text.length << 3, ...Buffer.from(text), 0], false)
  const run = block(2, 10, [8, 120, 1, 0x54, 1, 0, 52, 0, 0, 1], false)

  test('a frame of many small blocks is held to its real size, whole or torn', async () => {
    const frame = frameOf([...Array(9000).fill(literals('abc\n')).flat(), ...rawBlock('')])
    for (const bytes of [frame, frame.subarray(0, -1)]) {
      const log = [await frames('h\n'), bytes]
      expect((await read(log, ZSTD)).lines).toBe(9001)
      expect((await read(log, { ...ZSTD, limits: { maxFrameBytes: frame.length } })).lines).toBe(9001)
    }
  })

  test('a frame that declares no size is refused once it passes the limit', async () => {
    const log = [await frames('h\n'), frameOf([...Array(10).fill(run).flat(), ...rawBlock('\n')])]
    const size = 10 * 65_540 + 1
    const limited = (maxFrameBytes: number) => read(log, { ...ZSTD, limits: { maxFrameBytes } })
    await expect(limited(size - 1)).rejects.toMatchObject({ code: 'frame-size-limit', details: { line: 2 } })
    expect((await limited(size)).texts[1]).toBe('x'.repeat(size - 1))
  })

  test('a frame past the limit is not decoded because it lies inside a torn one', async () => {
    const log = [await frames('h\n'), frameOf(block(2, 999, await frames('\n'.repeat(200_000))))]
    expect((await read(log, ZSTD)).torn?.hidden).toEqual({ count: 200_000 })
    expect((await read(log, { ...ZSTD, limits: { maxFrameBytes: 150_000 } })).torn?.hidden).toEqual({ count: 0 })
  })

  test('such a frame that does not decode is damaged', async () => {
    const log = [await frames('h\n'), frameOf(block(2, 4, [255, 255, 255, 255]))]
    await expect(read(log, { ...ZSTD, limits: { maxFrameBytes: 99 } })).rejects.toMatchObject({ code: 'damaged-frame' })
  })

  test('the frame limit can be set', async () => {
    const reading = read([await frames('h\n', 'x'.repeat(99))], { ...ZSTD, limits: { maxFrameBytes: 50 } })
    await expect(reading).rejects.toThrow('limit of 50 bytes')
  })
})

describe('a file', () => {
  test.each([RAW, ZSTD])('that is missing fails with its errno', async (options) => {
    await expect(read(fileBytes(join(scratch(), 'missing')), options)).rejects.toMatchObject({ code: 'ENOENT' })
  })

  test('is read in chunks', async () => {
    const path = join(scratch({ log: 'one\ntwo\n' }), 'log')
    expect((await read(fileBytes(path, 3), RAW)).texts).toEqual(['one', 'two'])
    expect((await read(fileBytes(path), RAW)).texts).toEqual(['one', 'two'])
  })

  test.skipIf(process.platform === 'win32')('that is a pipe is refused, not waited for', async () => {
    const path = join(scratch(), 'session.jsonl')
    execFileSync('mkfifo', [path])
    await expect(read(fileBytes(path), RAW)).rejects.toMatchObject({ name: 'LimitError', code: 'not-a-regular-file' })
  })
})
