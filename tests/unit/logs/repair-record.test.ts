import { createHash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeRecord, isCovered, readRecord, recordsAmong } from '../../../src/logs/repair-record.ts'
import { scratch } from '../../support/scratch.ts'

const LOG = { name: 'session.v4.jsonl', sha256: 'a'.repeat(64), size: 1 }
const RECORD = { log: LOG, setAside: [], covered: [{ name: 'session.jsonl', size: 3 }], corrections: [] }
const read = (content) => readRecord(scratch({ 'repair.1.json': content }), 1)

test('a record of version 1 is read, however an editor has saved it', () => {
  const text = `\uFEFF${JSON.stringify({ checksum: '1d53d76578f55f24', ...RECORD, version: 1 }, undefined, 4)}`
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

test('an older log is covered only by a sound record whose log is in place, and at its recorded size', async () => {
  const names = ['repair.2.json', 'repair.10.json', 'repair.01.json']
  const log = { ...LOG, sha256: createHash('sha256').update('new').digest('hex'), size: 3 }
  const sound = { 'repair.2.json': encodeRecord({ ...RECORD, log }), 'session.jsonl': 'abc', [LOG.name]: 'new' }
  const covered = (files) => isCovered(scratch({ ...sound, 'repair.10.json': '', ...files }), names, 'session.jsonl')
  expect(recordsAmong(names)).toEqual([10, 2])
  const changes = [{}, { [LOG.name]: 'new and more' }, { [LOG.name]: 'old' }, { 'session.jsonl': 'abcd' }]
  expect(await Promise.all(changes.map(covered))).toEqual([true, true, false, false])
  for (const files of [{}, sound]) expect(await isCovered(scratch(files), names, 'session.jsonl')).toBe(false)
})
