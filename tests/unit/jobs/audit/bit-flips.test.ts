import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { migrate } from '../../../../src/jobs/migrate/migrate.ts'
import { encodeLog } from '../../../../src/logs/bytes/encode.ts'
import { walkFrames } from '../../../../src/logs/bytes/frames.ts'
import { readLines } from '../../../../src/logs/bytes/reader.ts'
import { createStore, logOf, turn } from '../../../support/stores.ts'

/** The short batch is stored uncompressed. */
const BATCHES = [turn(1), [turn(2)[0]], [turn(2)[1]], turn(3)]
const LINES = 7

function* flipsOf(sound: Buffer) {
  for (let bit = 0; bit < sound.length * 8; bit++) {
    const bytes = Buffer.from(sound)
    bytes[bit >> 3] ^= 1 << (bit & 7)
    yield bytes
  }
}

const endOf = (bytes: Buffer) => readLines([bytes], { compression: 'zstd' }, () => {}).catch(() => undefined)

test.each([4, 2])('no flipped bit in a log of %i batches loses a row in silence', async (batches) => {
  const rows = BATCHES.slice(0, batches)
    .flat()
    .map((row) => JSON.stringify(row))
  const sound = await encodeLog(logOf(4).header, BATCHES.slice(0, batches), 'zstd')
  let hiding = 0
  for (const bytes of flipsOf(sound)) {
    const texts: string[] = []
    const end = await readLines([bytes], { compression: 'zstd' }, (text) => texts.push(text)).catch(() => undefined)
    // A log with damage or with no header is refused.
    if (!end || end.lines === 0) continue
    if (end.torn?.hidden) hiding++
    else expect(texts.slice(1, rows.length + 1)).toEqual(rows)
  }
  expect(hiding).toBeGreaterThan(20)
})

test('no cut of a log is taken for damage', async () => {
  const sound = await encodeLog(logOf(4).header, BATCHES, 'zstd')
  for (let size = 0; size <= sound.length; size++) {
    const end = await endOf(sound.subarray(0, size))
    expect([end?.lines, end?.torn?.hidden]).toEqual([expect.any(Number), undefined])
  }
})

test.each([3, 4])('at v%i, the rows that a flipped bit hides are reported, and never lost', async (version) => {
  const store = createStore('zstd')
  const path = await store.plant(logOf(version))
  const sound = await encodeLog(logOf(version).header, BATCHES, 'zstd')
  const seen = new Set<unknown>()
  for (const bytes of flipsOf(sound)) {
    const end = await endOf(bytes)
    if (!end?.torn?.hidden || end.lines === 0) continue
    writeFileSync(path, bytes)
    const [{ details, findings }] = (await audit({ root: store.root, target: 4, jobs: 1 })).results
    seen.add(end.torn.offset)
    if (!details.opens) continue
    expect(findings).toMatchObject([{ severity: 'warning', code: 'hidden-rows', line: details.events! + 2 }])
    expect(end.torn.hidden.count).toBeLessThanOrEqual(LINES - 1 - details.events!)
    if (version === 3) {
      const { summary } = await migrate({ root: store.root, through: 'reference', target: 4, jobs: 1 })
      expect([summary.failed, readdirSync(store.directory)]).toEqual([1, ['session.v3.jsonl.zstd']])
      continue
    }
    const handle = await store.mount().open('s', 'write')
    await handle.append([
      { type: 'acme/note', seq: (await handle.read()).events.length, time: 0, data: {}, ignorable: true },
    ])
    await handle.close()
    const copy = join(
      store.directory,
      store.names().find((name) => name.endsWith('.dropped'))!,
    )
    expect(readFileSync(copy)).toEqual(bytes.subarray(end.torn.offset))
    rmSync(copy)
  }
  expect([...seen]).toEqual(
    walkFrames(sound)
      .slice(1)
      .map(({ start }) => start),
  )
})
