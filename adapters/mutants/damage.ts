// Mutants that mistake one kind of bad log for another, or repair what they should not.

import { readFileSync, renameSync, statSync, truncateSync } from 'node:fs'
import { SessionFormatUnsupportedError, versionRefusal } from '../../src/contract/errors.ts'
import { CORRUPT, NOT_FOUND, UNSUPPORTED } from '../../suites/support/expect.ts'
import { load } from '../../suites/support/sessions.ts'
import type { Mutant } from './mutant.ts'
import {
  afterWriteOpen,
  aroundOpen,
  beforeOpen,
  dropsErrorMembers,
  named,
  type OpenCall,
  renamingErrors,
  throwing,
  unless,
} from './parts/calls.ts'
import {
  generationsOf,
  seeingBytes,
  seeingRows,
  seeingText,
  takesErrorsForAbsence,
  tearIn,
  textOf,
  withoutChecksums,
  withoutTruncation,
} from './parts/disk.ts'
import { mutant } from './reference.ts'

export const damageMutants: Mutant[] = [
  mutant(
    'keeps-valid-line-without-lf',
    'DMG-1',
    seeingText((text) => (text.endsWith('}}') ? `${text}\n` : text)),
  ),
  mutant(
    'skips-bad-rows',
    'DMG-2',
    seeingRows((rows) => rows.filter((row, index) => row.seq === index)),
  ),
  mutant(
    'takes-torn-frame-for-corruption',
    'DMG-4',
    beforeOpen(async ({ id, site }) => {
      const [log] = generationsOf(site, id)
      if (log && (await textOf(readFileSync(log.path), site)) === undefined)
        throw named(CORRUPT, 'unexpected end of file')
    }),
  ),
  mutant(
    'discards-torn-frame',
    'DMG-5',
    seeingBytes(async (bytes, _, site) => bytes.subarray(0, await tearIn(bytes, site))),
  ),
  mutant('write-open-cuts-off-torn-frame', 'DMG-5', afterWriteOpen(truncateTear)),
  mutant('ignores-checksums', 'DMG-6', seeingBytes(withoutChecksums)),
  mutant(
    'drops-unfinished-line-of-complete-frame',
    'DMG-7',
    seeingText((text) => text.slice(0, text.lastIndexOf('\n') + 1)),
  ),
  mutant('takes-headerless-file-for-absent', 'DMG-11', renamingErrors(CORRUPT, NOT_FOUND)),
  mutant(
    'drops-retired-rows-as-tail',
    'DMG-12',
    seeingRows((rows) => rows.slice(0, rows.findLastIndex(({ type }) => String(type).startsWith('turn/')) + 1)),
  ),

  mutant('reader-repairs', 'REP-3', beforeOpen(truncateTear)),
  mutant('appends-after-torn-bytes', 'REP-4', withoutTruncation),
  mutant('truncates-by-characters', 'REP-4', {
    file: (real, path) => ({ truncate: (size) => real.truncate(readFileSync(path).toString('utf8', 0, size).length) }),
  }),
  mutant('repairs-at-every-append', 'REP-4', () => {
    let tear: number | undefined
    return {
      file: (real, path) => ({
        truncate: (size) => real.truncate((tear = size)),
        writeFile: (bytes) => real.truncate(tear ?? statSync(path).size).then(() => real.writeFile(bytes)),
      }),
    }
  }),
  mutant(
    'repairs-source',
    'REP-6',
    beforeOpen((opening) => opening.access === 'write' && truncateTear(opening)),
  ),
  mutant(
    'quarantines-refused-log',
    'REP-7',
    aroundOpen(({ id, open, site }) =>
      open().catch((error: unknown) => {
        for (const { path } of generationsOf(site, id)) renameSync(path, `${path}.bad`)
        throw error
      }),
    ),
  ),

  mutant('stat-reads-whole-log', 'ENT-1', {
    service: (real) => ({ stat: (id) => load(real, id).then(() => real.stat(id)) }),
  }),
  mutant('stat-reports-bad-header', 'ENT-2', {
    service: (real) => ({
      stat: async (id) =>
        (await real.stat(id)) ??
        unless(
          NOT_FOUND,
          load(real, id).then(() => undefined),
          () => undefined,
        ),
    }),
  }),
  mutant('stat-denies-future-log', 'ENT-3', {
    service: (real) => ({ stat: (id) => unless(UNSUPPORTED, real.stat(id), () => undefined) }),
  }),
  mutant(
    'trusts-future-name',
    'ENT-4',
    beforeOpen(({ id, site }) => {
      const version = generationsOf(site, id)[0]?.version ?? 0
      if (version > site.version) throw new SessionFormatUnsupportedError(versionRefusal(id, version, site.version))
    }),
  ),
  mutant('list-fails-on-one-bad-log', 'ENT-11', {
    service: (real) => ({
      async list() {
        const snapshots = await real.list()
        for (const { header } of snapshots) await load(real, header.id)
        return snapshots
      },
    }),
  }),
  mutant(
    'checks-shape-before-version',
    'HDR-6',
    beforeOpen(async ({ id, site }) => {
      const [log] = generationsOf(site, id)
      const text = log && (await textOf(readFileSync(log.path), site))
      if (text?.includes('"createdAt"') === false) throw named(CORRUPT, 'the header lacks createdAt')
    }),
  ),

  mutant(
    'refuses-future-log-in-own-words',
    'ERR-2',
    throwing((error) => (error.name === UNSUPPORTED ? named(UNSUPPORTED, 'unsupported version') : error)),
    { reveals: 'plant' },
  ),
  mutant(
    'refuses-old-log-in-own-words',
    'ERR-3',
    beforeOpen(({ id, site }) => {
      if (generationsOf(site, id)[0]?.version !== site.version) throw named(UNSUPPORTED, 'unsupported version')
    }),
    { reveals: 'plant' },
  ),
  mutant('refusal-lacks-location', 'ERR-5', dropsErrorMembers),
  mutant('calls-refused-log-corrupt', 'ERR-6', renamingErrors(UNSUPPORTED, CORRUPT)),
  mutant('takes-any-error-for-absence', 'ERR-8', takesErrorsForAbsence, { reveals: 'files' }),
]

async function truncateTear({ id, site }: OpenCall): Promise<void> {
  const [log] = generationsOf(site, id)
  const tear = log && (await tearIn(readFileSync(log.path), site))
  if (log && tear !== undefined) truncateSync(log.path, tear)
}
