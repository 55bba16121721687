// Stores on disk, and the logs to plant in them.

import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Compression, StoredLog } from '../../src/contract/adapter.ts'
import { eventsOf } from '../../src/contract/api.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { type Story, type Turn, writeStory } from '../../src/generators/index.ts'
import { plantLog } from '../../src/logs/bytes/encode.ts'
import { JsonlProvider, type ProviderOptions } from '../../src/reference/provider/provider.ts'
import { scratch } from './scratch.ts'

export const HEADER = { version: 4, id: 's', createdAt: 1, cwd: '/srv', isSeeded: false }

/** The two events of an empty turn, counted from 1. */
export function turn(number: number) {
  const seq = 2 * (number - 1)
  return [
    { type: 'turn/start', seq, time: seq, data: { turn: number } },
    { type: 'turn/end', seq: seq + 1, time: seq + 1, data: { turn: number, reason: { kind: 'completed' } } },
  ]
}

export function logOf(version: number, rows: any[] = turn(1), members: Record<string, unknown> = {}): StoredLog {
  const { isSeeded, ...common } = HEADER
  const header = {
    type: 'session',
    ...common,
    version,
    ...(version >= 2 && { isSeeded }),
    delegationDepth: 0,
    ...members,
  }
  return { id: header.id, version, header, rows }
}

export const CHAT: Turn = {
  kind: 'turn',
  prompt: 'a private question',
  steps: [
    { system: 'be brief', failures: [], reasoning: [], text: ['a ', 'private ', 'answer'], calls: [], packing: 'rows' },
  ],
  end: 'completed',
}

/** A log with messages in it. */
export function chatLog(version: number, story: Partial<Story> = {}): StoredLog & { rows: any[] } {
  return writeStory({ id: 's', createdAt: 1, cwd: '/srv', scenes: [CHAT], ...story }, version)
}

export function childLog(version: number, id = 'child') {
  return chatLog(version, { id, subagent: { parent: 's', label: 'helper', descriptor: true } })
}

/** The reference's verdicts behind DSH's own calls, and nothing more. */
export function foreignCatalog(version: 3 | 4, children = []) {
  const {
    createScan: _scan,
    parts: _parts,
    ...catalog
  } = referenceCatalog(version).createSessionFormatCatalogWithChildren(children)
  return { ...catalog, readHeader: (header: unknown) => ({ ...catalog.readHeader(header), refusal: undefined }) }
}

/** An empty store. Providers mounted on it are disposed of when the test ends. */
export function createStore(compression: Compression = 'none') {
  const root = join(scratch(), 'sessions')
  const directory = join(root, '--srv--', 's')
  const mount = (options: Partial<ProviderOptions> = {}) => {
    const provider = new JsonlProvider({ root, compression, ...options })
    onTestFinished(() => provider.dispose().catch(() => {}))
    return provider
  }
  return {
    root,
    directory,
    mount,
    plant: (log: StoredLog) => plantLog(root, log, compression),
    names: () =>
      readdirSync(directory)
        .filter((name) => name !== 'session.lock')
        .sort(),
    /** What a fresh instance reads. */
    events: async (id = 's', options?: Partial<ProviderOptions>) =>
      eventsOf(await (await mount(options).open(id, 'read')).read()),
  }
}

/** Names, bytes, inodes and modification times of everything below `root`. */
export function snapshotTree(root: string) {
  const entries = ['', ...readdirSync(root, { recursive: true, encoding: 'utf8' })].map((name) => {
    const stats = lstatSync(join(root, name), { bigint: true })
    return [
      name,
      { inode: stats.ino, modified: stats.mtimeNs, bytes: stats.isFile() && readFileSync(join(root, name), 'hex') },
    ]
  })
  return Object.fromEntries(entries)
}
