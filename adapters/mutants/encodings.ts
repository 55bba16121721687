// Mutants that write or read headers, rows and frames wrongly.

import { readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { encodeText } from '../../src/logs/bytes/encode.ts'
import { walkFrames } from '../../src/logs/bytes/frames.ts'
import type { FileSystem } from '../../src/reference/provider/platform/platform.ts'
import { withMembers } from '../../suites/support/released-logs.ts'
import { readAll } from '../../suites/support/sessions.ts'
import { foreignEvent } from '../../suites/support/stories.ts'
import type { Mutant } from './mutant.ts'
import { afterWriteOpen, afterWriterCloses, appending, aroundOpen } from './parts/calls.ts'
import {
  encodeWhole,
  generationsOf,
  seeingBytes,
  seeingHeader,
  seeingRows,
  seeingText,
  textOf,
  versionOf,
  withoutChecksums,
  writingBytes,
  writingHeader,
  writingRows,
  writingText,
} from './parts/disk.ts'
import { mutant } from './reference.ts'
import { overlay } from './wrap.ts'

const EMPTY_SKIPPABLE_FRAME = Buffer.from('502a4d1800000000', 'hex')

export const encodingMutants: Mutant[] = [
  mutant(
    'ends-lines-with-crlf',
    'HDR-1',
    writingText((text) => text.replaceAll('\n', '\r\n')),
  ),
  mutant(
    'sorts-header-keys',
    'HDR-2',
    writingHeader((header) => Object.fromEntries(Object.entries(header).sort(([a], [b]) => a.localeCompare(b)))),
  ),
  mutant(
    'recognizes-header-by-its-text',
    'HDR-2',
    seeingText((text) => (text.startsWith('{"type":"session"') ? text : '\n')),
  ),
  mutant(
    'picks-what-it-needs-from-header',
    'HDR-2',
    seeingHeader(({ type, version, id, cwd, isSeeded }) => ({
      type,
      version,
      id,
      createdAt: 0,
      cwd,
      isSeeded,
      delegationDepth: 0,
    })),
  ),
  mutant(
    'takes-seed-length-0-for-unseeded',
    'HDR-3',
    seeingHeader((header) => withMembers(header, { seedLength: header.seedLength || undefined })),
  ),
  mutant(
    'writes-is-seeded-in-v1',
    'HDR-3',
    writingHeader((header) => ({ ...header, isSeeded: 'seedLength' in header })),
    { formatVersion: 1 },
  ),
  mutant(
    'takes-id-and-version-from-path',
    'HDR-4',
    seeingHeader((header, path) => ({ ...header, id: basename(dirname(path)), version: versionOf(path) })),
  ),
  mutant('ignores-where-a-log-lies', 'HDR-4', {
    fs: (_, { root }) => ({ realpath: (async () => root) as unknown as FileSystem['realpath'] }),
  }),
  mutant(
    'ignores-retired-policy-fields',
    'HDR-5',
    seeingHeader((header) => withMembers(header, { sandboxMode: undefined, approvalPolicy: undefined })),
  ),

  mutant(
    'adds-key-to-rows',
    'ROW-1',
    writingRows((row) => ({ ...row, storedAt: 1 })),
  ),
  mutant(
    'skips-packed-rows',
    'ROW-1',
    seeingRows((rows) => rows.filter((row) => 'seq' in row)),
  ),
  mutant('never-writes-ranges', 'ROW-2', { catalog: () => ({ encodeCurrentEvent: (event) => ({ ...event }) }) }),
  mutant(
    'sorts-references',
    'ROW-2',
    appending((events) =>
      events.map((event) => withMembers(event, { sourceEventSeqs: event.sourceEventSeqs?.toSorted((a, b) => a - b) })),
    ),
  ),
  mutant(
    'ignores-stored-references',
    'ROW-2',
    seeingRows((rows) => rows.map((row) => withMembers(row, { sourceEventSeqs: undefined }))),
  ),

  mutant(
    'pads-with-skippable-frames',
    'ZST-1',
    writingBytes((bytes) => Buffer.concat([bytes, EMPTY_SKIPPABLE_FRAME])),
  ),
  mutant(
    'decodes-one-frame-of-events',
    'ZST-1',
    seeingBytes((bytes) => bytes.subarray(0, walkFrames(bytes)[1]?.end)),
  ),
  mutant(
    'writes-header-and-events-as-one-frame',
    'ZST-2',
    writingBytes(async (bytes, site) => encodeText((await textOf(bytes, site)) ?? '', site.compression)),
  ),
  mutant(
    'accepts-one-frame-for-whole-file',
    'ZST-2',
    seeingText((text) => text),
  ),
  mutant('writes-no-checksums', 'ZST-3', writingBytes(withoutChecksums)),
  mutant(
    'migrates-without-checksums',
    'ZST-3',
    afterWriteOpen(({ id, site }) => {
      const [successor, source] = generationsOf(site, id)
      if (successor && source) writeFileSync(successor.path, withoutChecksums(readFileSync(successor.path)))
    }),
  ),
  mutant(
    'splits-frames-by-size',
    'ZST-3',
    writingText((text) => (text.startsWith('{"type":"session"') ? text : [text.slice(0, 40), text.slice(40)])),
  ),
  mutant(
    'recompresses-whole-log',
    'ZST-4',
    afterWriterCloses(async (id, site) => {
      for (const { path } of generationsOf(site, id)) {
        writeFileSync(path, await encodeWhole((await textOf(readFileSync(path), site)) ?? '', site))
      }
    }),
  ),

  mutant(
    'skips-unknown-ignorable-rows',
    'VAL-4',
    seeingRows((rows) =>
      rows.filter(({ type }) => type !== foreignEvent({}).type).map((row, seq) => ({ ...row, seq })),
    ),
  ),
  mutant(
    'takes-first-inherited-marker',
    'VAL-8',
    aroundOpen(async ({ open }) => {
      const handle = await open()
      const first = (await readAll(handle)).findIndex(({ type }) => type === 'session/end-seed')
      return overlay(handle, { inheritedEventCount: Math.max(first, 0) })
    }),
  ),
  mutant(
    'derives-is-seeded-from-marker',
    'VAL-8',
    seeingText((text) => text.replace(/"isSeeded":\w+/, `"isSeeded":${text.includes('"inherited":true')}`)),
  ),
]
