// A small fork that runs. Its sources have standard decorators, and each package's `lib/` is a stale build that throws.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { CATALOG, commitAll, type Files, json, KNOWN_TYPES, WRITER } from '../../../support/checkout.ts'
import { cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { outline } from '../gate/logs.ts'

export const PROVIDER = 'packages/session/session-persistence-jsonl'
const SESSION = 'packages/core/session'

const DECORATED = `
const Remote = (_method: unknown, context: ClassMethodDecoratorContext) => void context.addInitializer(() => {})
export class Service { accessor calls = 0; @Remote list() {} }
`

const SESSION_SOURCE = `${DECORATED}
export * from './types.ts'
export * from './known-event-types.ts'
export const decodeStorageRecord = (row: unknown) => [row]
export const Session = {
  fromRestore(_id: string, events: any[]) {
    for (const [index, { seq, type, data }] of events.entries()) {
      if (seq !== index || !type) throw new Error('not contiguous')
      if (type === 'user/message' && !data.id) throw new Error('lacks an identified message')
    }
  },
}
export default class SessionStore {}
`

/** Like DSH's, it has no scan and judges the log at its end. Its edge adds `MARK` to each turn's end. */
const CATALOG_SOURCE = `${DECORATED}
import { KNOWN_SESSION_EVENT_TYPES } from '@acme/dsh-session'
import { referenceCatalog } from 'dsh-session-conformance'

const MARK = 'first'
const RETIRED: string[] = []
const base = referenceCatalog(4).createSessionFormatCatalogWithChildren([])
export const sessionFormatCatalog = {
  currentVersion: 5,
  encodeCurrentHeader: (header) => ({ type: 'session', ...header }),
  encodeCurrentEvent: (event) => event,
  createRestore({ type, ...stored }, options) {
    const header = { ...stored, version: 5 }
    const rows: any[] = []
    function migrated() {
      const restore = base.createRestore({ type, ...stored }, options)
      try {
        for (const row of rows) restore.decodeRow(row)
        return restore.finish().events.map((each) => (each.type === 'turn/end' ? { ...each, data: { ...each.data, mark: MARK } } : each))
      } catch {
        throw new Error('the log is not valid')
      }
    }
    return {
      header,
      decodeRow: (row) => void rows.push(row),
      finish() {
        const events = stored.version === 5 ? rows : migrated()
        const unknown = events.find(({ type }) => !KNOWN_SESSION_EVENT_TYPES.has(type) || RETIRED.includes(type))
        if (unknown) throw new Error('unknown event type ' + unknown.type)
        return { header, inheritedEventCount: 0, events }
      },
    }
  },
}
`

export function member(folder: string, name: string, source: string): Files {
  return {
    [`${folder}/package.json`]: json({ name, version: '0.1.1', type: 'module', main: 'lib/index.js' }),
    [`${folder}/src/index.ts`]: source,
    [`${folder}/lib/index.js`]: "throw new Error('the stale build was loaded')",
  }
}

/** Committed, with its packages linked as an install leaves them. At v0 it has no catalog. */
export function fork(writer: 0 | 5, more: Files = {}) {
  const files: Files = {
    '.gitignore': 'node_modules\nlib\n',
    'pnpm-workspace.yaml': 'packages:\n  - packages/*/*\n',
    [WRITER]: `export const SESSION_FORMAT_VERSION = ${writer}\n`,
    [KNOWN_TYPES]: "export const KNOWN_SESSION_EVENT_TYPES = new Set(['turn/start', 'turn/end', 'user/message'])\n",
    ...member(SESSION, '@acme/dsh-session', SESSION_SOURCE),
    ...(writer > 0 && member(CATALOG, '@acme/dsh-session-format-catalog', CATALOG_SOURCE)),
    ...more,
  }
  const cwd = scratch(files)
  const at = (id: string) => join(cwd, id)
  const read = (id: string) => readFileSync(at(id), 'utf8')
  for (const manifest of Object.keys(files).filter((id) => id.endsWith('/package.json'))) {
    const link = at(`node_modules/${JSON.parse(read(manifest)).name}`)
    mkdirSync(dirname(link), { recursive: true })
    symlinkSync(dirname(at(manifest)), link, 'junction')
  }
  commitAll(cwd)
  const edit = (id: string, from: string, to: string) => writeFileSync(at(id), read(id).replace(from, to))
  async function run(...args: string[]) {
    const { status, report } = await cliReport(args, { cwd })
    return { status, report, results: outline(report) }
  }
  return { cwd, at, read, edit, run }
}
