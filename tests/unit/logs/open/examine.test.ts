import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { readChild } from '../../../../src/logs/open/children.ts'
import { examineLog } from '../../../../src/logs/open/examine.ts'
import { createPolicy } from '../../../../src/logs/open/policy.ts'
import { verifySuccessor } from '../../../../src/logs/open/successor.ts'
import { chatLog, childLog, createStore, HEADER, logOf, turn } from '../../../support/stores.ts'

const fileOf = (version: number, path = 'log') => ({ path, version, compression: 'none' as const })

async function examined(log: ReturnType<typeof logOf>, tail = '', target: 1 | 4 = 4) {
  const path = await createStore().plant(log)
  appendFileSync(path, tail)
  const headed = { file: fileOf(log.version, path), header: { ...HEADER, version: target } }
  return examineLog(createPolicy(referenceCatalog(target)), headed, { children: [] })
}

test.each([
  ['', undefined],
  ['{"data":{}', { kind: 'torn-write', line: 4 }],
  ['{"data":{}}', { kind: 'unended-row', line: 4 }],
  ['\n \r\n', { kind: 'blank-lines', line: 4 }],
  ['\nx\n\n', { kind: 'dropped-rows', line: 4, later: 2, refusal: expect.objectContaining({ code: 'blank-line' }) }],
])('a log that ends in %j opens, and its tail is told', async (tail, content) => {
  expect(await examined(logOf(4), tail)).toEqual({
    opens: true,
    events: 2,
    faults: [],
    tail: content,
    outlook: expect.anything(),
  })
})

test('packed rows that stay packed count as their events', async () => {
  const log = chatLog(1)
  const { events } = (await examined(log, '', 1)) as { events: number }
  expect(events).toBe(log.rows.at(-1).seq + 1)
})

test.each([
  ['', true],
  ['{"type', true],
  ['x\n', false],
])('a child that ends in %j is whole: %s', async (tail, isWhole) => {
  const { header, rows } = childLog(3)
  const bytes = Buffer.from(toLines([header, ...rows]) + tail)
  const child = { file: fileOf(3), header: HEADER }
  const reading = await readChild(createPolicy(referenceCatalog()), child, [bytes], undefined)
  expect(reading).toMatchObject({ isWhole, fact: { descriptorCount: 1 } })
})

test('a successor gets no recovery', async () => {
  const bytes = Buffer.from(`${toLines([logOf(4).header, ...turn(1)])}x\n`)
  await expect(verifySuccessor(createPolicy(referenceCatalog()), fileOf(4), HEADER, [bytes])).rejects.toThrow(
    'failed verification, because the line is not valid JSON',
  )
})

test('a bad row that is the reason for the refusal is not reported as dropped too', async () => {
  const path = await createStore('zstd').plant(logOf(4, [...turn(1), turn(3)[0]]))
  const headed = { file: { path, version: 4, compression: 'zstd' as const }, header: HEADER }
  expect(await examineLog(createPolicy(referenceCatalog()), headed, { children: [] })).toMatchObject({
    opens: false,
    faults: [{ code: 'seq-gap', line: 4 }],
    tail: undefined,
  })
})
