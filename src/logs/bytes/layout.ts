// DSH's directory layout: <root>/<project key>/<encoded id>/<generation file>.

import { join } from 'node:path'
import { dshHome } from '../../base/dsh-home.ts'
import type { Compression } from '../../contract/adapter.ts'

export const LOCK_FILE = 'session.lock'

const ZSTD_SUFFIX = '.zstd'
/** Only canonical names count: `session.v01.jsonl` is no generation. */
const GENERATION_NAME = /^session(?:\.v([1-9]\d*))?\.jsonl(?:\.zstd)?$/
const MAX_PROJECT_STEM = 251

/** One stored format version of a session. */
export interface GenerationFile {
  name: string
  version: number
  compression: Compression
}

interface SessionAddress {
  id: string
  cwd?: string
}

/** Where DSH keeps its sessions. */
export function defaultRoot(): string {
  return join(dshHome(), 'sessions')
}

export function encodeSessionId(id: string): string {
  return id === '.' || id === '..' ? id.replaceAll('.', escapeUnit) : escapeUnsafe(id)
}

/** The id that is stored under this directory name, if any id is. */
export function decodeSessionId(name: string): string | undefined {
  const id = name.replace(/~([\dA-F]{4})/g, (_escape, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
  return encodeSessionId(id) === name ? id : undefined
}

/** Lossy: several working directories may share a key. */
export function projectKey(cwd: string | undefined): string {
  if (cwd === undefined) return '_no-cwd'
  const stem = escapeUnsafe(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '') || 'root'
  return `--${stem.slice(0, MAX_PROJECT_STEM)}--`
}

export function isProjectKey(name: string): boolean {
  return /^--.*--$|^_no-cwd$/.test(name)
}

export function sessionDirectory(root: string, { id, cwd }: SessionAddress): string {
  return join(root, projectKey(cwd), encodeSessionId(id))
}

export function generationFileName(version: number, compression: Compression): string {
  return `session${version === 0 ? '' : `.v${version}`}.jsonl${compression === 'zstd' ? ZSTD_SUFFIX : ''}`
}

/** The encoding that a file's name claims. */
export function compressionOf(path: string): Compression {
  return path.endsWith(ZSTD_SUFFIX) ? 'zstd' : 'none'
}

/** The generations among the names in a session directory, in both encodings, highest first. */
export function generationsAmong(names: Iterable<string>): GenerationFile[] {
  const generations: GenerationFile[] = []
  for (const name of names) {
    const match = GENERATION_NAME.exec(name)
    const version = match ? Number(match[1] ?? 0) : Number.NaN
    if (Number.isSafeInteger(version)) generations.push({ name, version, compression: compressionOf(name) })
  }
  return generations.sort((a, b) => b.version - a.version)
}

/**
 * Whether a file directly inside a project directory belongs to the layout that DSH used before session directories.
 */
export function isFlatLog(name: string): boolean {
  return /\.jsonl(\.zstd)?$/.test(name)
}

/** Whether a name in a session directory is that of a first write or a successor that is not yet in its place. */
export function isStage(name: string): boolean {
  return /^session\..*\.tmp$/.test(name)
}

export function migrationStageName(token: string, compression: Compression): string {
  return `${generationFileName(0, compression).replace('.', `.migration.${token}.`)}.tmp`
}

export function isMigrationStage(name: string): boolean {
  return /^session\.migration\.[\w-]+\.jsonl(\.zstd)?\.tmp$/.test(name)
}

/** The name under which `repair` keeps a file. DSH ignores it. */
export function keptName(name: string, sha256: string): string {
  return `${name}.${sha256.slice(0, 16)}.orig`
}

export function isKept(name: string): boolean {
  return /\.[\da-f]{16}\.orig$/.test(name)
}

function escapeUnsafe(text: string): string {
  return text.replace(/[^\w.-]/g, escapeUnit)
}

function escapeUnit(unit: string): string {
  return `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
}
