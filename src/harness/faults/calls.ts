// What a call to `node:fs` means: the step that it takes, read from its name and arguments.

import { constants, existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Operation, IoStep } from './step.ts'

/** By the name of the callback form. The other forms have the same names, with `Sync` or without a leading `f`. */
export const operations: Readonly<Record<string, Operation>> = Object.fromEntries(
  Object.entries({
    open: ['open'],
    read: ['read', 'readv', 'readFile'],
    write: ['write', 'writev'],
    sync: ['fsync', 'fdatasync'],
    truncate: ['truncate', 'ftruncate'],
    close: ['close'],
    stat: ['stat', 'lstat', 'fstat', 'access', 'realpath', 'readlink'],
    list: ['readdir', 'opendir'],
    mkdir: ['mkdir', 'mkdtemp'],
    link: ['link'],
    symlink: ['symlink'],
    rename: ['rename'],
    copy: ['copyFile'],
    remove: ['unlink', 'rm', 'rmdir'],
    touch: ['chmod', 'fchmod', 'chown', 'fchown', 'lchown', 'utimes', 'futimes', 'lutimes'],
  } satisfies Record<Operation, string[]>).flatMap(([operation, names]) =>
    names.map((name) => [name, operation as Operation]),
  ),
)

const looking = new Set<Operation>(['read', 'sync', 'close', 'stat', 'list'])
const naming = new Set<Operation>(['link', 'symlink', 'rename', 'copy'])

interface OpenFile {
  path: string
  /** Opened with `O_SYNC` or `O_DSYNC`. */
  syncsWrites: boolean
}

/** Every descriptor opened through `node:fs`, since a provider may write to one long after opening it. */
export const openFiles = new Map<number, OpenFile>()

export function descriptorOf(target: unknown): number | undefined {
  const descriptor = typeof target === 'number' ? target : (target as { fd?: unknown } | undefined)?.fd
  return typeof descriptor === 'number' ? descriptor : undefined
}

export function pathOf(target: unknown): string | undefined {
  if (typeof target === 'string' || Buffer.isBuffer(target)) return resolve(target.toString())
  if (target instanceof URL) return fileURLToPath(target)
  return openFiles.get(descriptorOf(target) ?? -1)?.path
}

export function readFlags(flags: unknown): { mutates: boolean; creates: boolean; syncsWrites: boolean } {
  if (typeof flags === 'number') {
    const { O_WRONLY, O_RDWR, O_CREAT, O_SYNC, O_DSYNC } = constants
    const any = (mask: number) => (flags & mask) !== 0
    return { mutates: any(O_WRONLY | O_RDWR | O_CREAT), creates: any(O_CREAT), syncsWrites: any(O_SYNC | O_DSYNC) }
  }
  const letters = typeof flags === 'string' ? flags : 'r'
  return { mutates: /[wa+]/.test(letters), creates: /[wa]/.test(letters), syncsWrites: letters.includes('s') }
}

/** `args` starts with the path, descriptor or handle. Gives nothing for a target that we cannot name. */
export function stepOf(operation: Operation, args: readonly unknown[], synchronous: boolean): IoStep | undefined {
  const names = naming.has(operation)
  const path = pathOf(args[names ? 1 : 0])
  if (path === undefined) return undefined
  const { mutates, creates } = operation === 'open' ? readFlags(args[1]) : effectOf(operation, path)
  const from = names && operation !== 'symlink' ? pathOf(args[0]) : undefined
  return { operation, path, from, descriptor: descriptorOf(args[0]), mutates, creates, synchronous }
}

function effectOf(operation: Operation, path: string): Pick<IoStep, 'mutates' | 'creates'> {
  if (operation !== 'mkdir') return { mutates: !looking.has(operation), creates: naming.has(operation) }
  // Even read-only storage answers that a directory is already there.
  const isNew = !existsSync(path)
  return { mutates: isNew, creates: isNew }
}

/** The arguments, after the descriptor, of a write that stores only the first half of the data. */
export function halved(name: string, [data, ...rest]: readonly unknown[]): unknown[] {
  if (name === 'writev') return [[firstHalf(Buffer.concat((data as unknown[]).map((view) => bytesOf(view))))], ...rest]
  if (name !== 'write') {
    const encoding = typeof rest[0] === 'string' ? rest[0] : (rest[0] as { encoding?: string } | undefined)?.encoding
    return [firstHalf(bytesOf(data, encoding))]
  }
  const { bytes, position } = writtenRange(data, rest)
  const half = firstHalf(bytes)
  return [half, 0, half.length, position]
}

/** What a halved write gives, with the caller's own `data` where Node hands back what it was given. */
export function withOwnData(result: unknown, data: unknown): unknown {
  if (result instanceof Promise) return result.then((value) => withOwnData(value, data))
  if (Array.isArray(result)) return [result[0], data]
  if (typeof result !== 'object' || result === null) return result
  return Object.assign(result, { ['buffers' in result ? 'buffers' : 'buffer']: data })
}

function writtenRange(data: unknown, [first, second, third]: readonly unknown[]) {
  if (typeof data === 'string') return { bytes: bytesOf(data, second), position: first }
  const range = typeof first === 'object' && first ? first : { offset: first, length: second, position: third }
  const { offset, length, position } = range as { offset?: number; length?: number; position?: number }
  const bytes = bytesOf(data).subarray(offset ?? 0)
  return { bytes: bytes.subarray(0, length ?? undefined), position }
}

/** A stream or an iterable gives no bytes: its half is the empty one. */
function bytesOf(data: unknown, encoding?: unknown): Buffer {
  if (typeof data === 'string') return Buffer.from(data, (encoding ?? 'utf8') as BufferEncoding)
  return ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.alloc(0)
}

function firstHalf(bytes: Buffer): Buffer {
  return bytes.subarray(0, Math.ceil(bytes.length / 2))
}
