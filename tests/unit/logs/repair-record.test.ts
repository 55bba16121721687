import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeRecord, isCovered, readRecord, recordsAmong } from '../../../src/logs/repair-record.ts'
import { scratch } from '../../support/scratch.ts'

const LOG = { name: 'session.v4.jsonl', sha256: 'a'.repeat(64) }
const RECORD = { log: LOG, setAside: [], covered: [{ name: 'session.jsonl', size: 3 }], corrections: [] }
const read = (content) => readRecord(scratch({ 'repair.1.json': content }), 1)

test('a record of version 1 is read, however an editor has saved it', () => {
  const text = `\uFEFF${JSON.stringify({ checksum: 'cec2718bc78830a3', ...RECORD, version: 1 }, undefined, 4)}`
  expect(read(text.replaceAll('\n', '\r\n\r\n'))).toEqual({ version: 1, ...RECORD })
})

test.each([
  ['a path for a name', { setAside: [{ ...LOG, name: '../x' }] }],
  ['a project above the root', { setAside: [LOG, { ...LOG, project: '..' }] }],
  ['a path for a hash', { source: LOG, replaced: LOG, cache: { ...LOG, sha256: '/../../x' } }],
  ['a log that is no generation', { log: { ...LOG, name: 'notes.txt' } }],
  ['no list', { covered: undefined }],
])('a record with %s is refused, whatever its checksum', (_, members: any) => {
  expect(read(encodeRecord({ ...RECORD, ...members }))).toMatch(/changed|damaged/)
})

test('a later version, or a folder, is refused with the reason', () => {
  expect(read('{"version":2}')).toMatch(/later version/)
  const directory = scratch()
  mkdirSync(join(directory, 'repair.1.json'))
  expect(readRecord(directory, 1)).toMatch(/regular file/)
})

test('an older log is covered only by a sound record, and at its recorded size', () => {
  const names = ['repair.2.json', 'repair.10.json', 'repair.01.json']
  const covered = (older) =>
    isCovered(
      scratch({ ...older, 'repair.2.json': encodeRecord(RECORD), 'repair.10.json': '' }),
      names,
      'session.jsonl',
    )
  expect(recordsAmong(names)).toEqual([10, 2])
  expect([{ 'session.jsonl': 'abc' }, { 'session.jsonl': 'abcd' }, {}].map(covered)).toEqual([true, false, false])
  expect(isCovered(scratch({ 'session.jsonl': 'abc' }), names, 'session.jsonl')).toBe(false)
})
