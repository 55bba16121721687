// A DSH home with a store in it, written byte by byte.

import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { markedAudit } from '../../../../src/jobs/repair/marks.ts'
import { repair, type RepairOptions } from '../../../../src/jobs/repair/repair.ts'
import { encodeLog, toLines } from '../../../../src/logs/bytes/encode.ts'
import { scratch } from '../../../support/scratch.ts'
import { CHAT, chatLog } from '../../../support/stores.ts'

export const S = 'sessions/--srv--/s'
export const CACHE = 'storages/session_projcache/sessions/s.json'

export const turns = (version: number, count: number, story = {}) =>
  chatLog(version, { scenes: Array.from({ length: count }, () => CHAT), ...story })
export const plain = ({ header, rows }) => toLines([header, ...rows])
export const framed = ({ header, rows }) => encodeLog(header, [rows], 'zstd')
/** A fault in any format, since the blank line is not in the last turn. */
export const withBlankLine = (log) => plain(log).replace('\n', '\n\n')

export function homeAt(home: string) {
  const root = join(home, 'sessions')
  const run = (options: RepairOptions) => repair({ root, target: 4, jobs: 1, ...options })
  return {
    home,
    root,
    path: (name: string) => join(home, name),
    plan: (options?: RepairOptions) => run({ ...options }),
    write: (options?: RepairOptions) => run({ write: true, ...options }),
    undo: () => run({ undo: true }),
    audit: async () => (await audit({ root, target: 4, jobs: 1 })).results,
    /** The ids that the public audit marks. */
    marked: async () =>
      (await markedAudit({ root, target: 4, jobs: 1 })).results.flatMap(({ id, details }) =>
        details.repairable ? id : [],
      ),
    /** The bytes of every file but the locks. */
    files: () =>
      Object.fromEntries(
        readdirSync(home, { recursive: true, encoding: 'utf8' })
          .filter((name) => !name.endsWith('session.lock') && statSync(join(home, name)).isFile())
          .map((name) => [name, readFileSync(join(home, name), 'latin1')]),
      ),
  }
}

export function createHome(files: Record<string, string | Uint8Array>) {
  return homeAt(scratch(files))
}

export function putFile(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

export const outcomes = ({ results }) => results.map(({ details }) => details.outcome)
export const repairedIds = ({ results }) =>
  results.flatMap(({ id, details }) => (details.outcome === 'repaired' ? id : []))
export const codes = ({ results }) => results.flatMap(({ findings }) => findings.map(({ code }) => code))
export const corrections = ({ results }) => results.flatMap(({ details }) => details.corrections ?? [])
export const alarms = (results) =>
  results.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== 'note'))
