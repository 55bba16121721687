// The cache's records on disk: one JSON document for each session, in DSH's layout.

import { dirname, join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { writeFiles } from '../../base/files.ts'
import { isCount, isInteger, isObject, membersOf } from '../../formats/kernel/json.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { encodeSessionId } from '../../logs/bytes/layout.ts'

/** The log that a record was folded from. Records from before a member existed lack it. */
export interface Identity {
  formatVersion?: number
  createdAt: number
  cwd?: string
  isSeeded?: boolean
  inheritedEventCount?: number
}

export interface CacheRow {
  /** The projection's `stateVersion`. */
  ver: number
  /** The last event folded in, or -1. */
  seq: number
  val: unknown
}

export interface CacheRecord {
  identity: Identity
  rows: Record<string, CacheRow>
}

/** Of the document, and unrelated to the session format. */
const DOCUMENT_VERSION = 7
const OLDEST_DOCUMENT_VERSION = 3

export function recordPath(root: string, id: string): string {
  return join(root, 'session_projcache', 'sessions', `${encodeSessionId(id)}.json`)
}

/** A record of the wrong shape is set aside under a dated name, and counts as absent. */
export async function readRecord(root: string, id: string): Promise<CacheRecord | undefined> {
  const path = recordPath(root, id)
  const { version, record } = membersOf(await readDocument(path))
  if (!isCount(version) || version < OLDEST_DOCUMENT_VERSION || version > DOCUMENT_VERSION) return undefined
  if (isRecord(record)) return record
  const minute = new Date().toISOString().replaceAll(/\D/g, '').slice(0, 12)
  await fs.promises.rename(path, `${path}.bak.${minute}`)
  return undefined
}

/** Replaces the record in one step. It is not synced: a lost record only means folding the log again. */
export async function writeRecord(root: string, id: string, record: CacheRecord): Promise<void> {
  const path = recordPath(root, id)
  await fs.promises.mkdir(dirname(path), { recursive: true, mode: 0o700 })
  const content = JSON.stringify({ version: DOCUMENT_VERSION, record })
  await writeFiles([{ path, content, mode: 0o600 }], { durable: false })
}

async function readDocument(path: string): Promise<unknown> {
  try {
    return JSON.parse(await fs.promises.readFile(path, 'utf8'))
  } catch (error) {
    if (error instanceof SyntaxError || errnoOf(error) === 'ENOENT') return undefined
    throw error
  }
}

function isRecord(value: unknown): value is CacheRecord {
  const { identity, rows } = membersOf(value)
  const { formatVersion = 0, createdAt, cwd = '', isSeeded = false, inheritedEventCount = 0 } = membersOf(identity)
  const isIdentity =
    [formatVersion, createdAt, inheritedEventCount].every(isCount) &&
    typeof cwd === 'string' &&
    typeof isSeeded === 'boolean'
  return isIdentity && isObject(rows) && Object.values(rows).every(isRow)
}

function isRow(value: unknown): boolean {
  const { ver, seq, val } = membersOf(value)
  return isCount(ver) && isInteger(seq) && seq >= -1 && val !== undefined
}
