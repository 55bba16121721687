// What system calls mean: the steps that they take on a storage, in the terms of `node:fs`, each with its effect.

import { resolve } from 'node:path'
import { isWithin } from '../../../base/paths.ts'
import { pathFromBytes } from '../crash/names.ts'
import { speller } from '../spelling.ts'
import type { IoStep, Operation } from '../step.ts'
import { bytesOf, fileOf, type SystemCall } from './calls.ts'
import { type OpenedFile, type Shadow, Unmodelled } from './shadow.ts'

export interface SystemStep extends IoStep {
  call: SystemCall
  file?: OpenedFile
  /** What it does if it succeeds. */
  effect?: (shadow: Shadow) => void
  /** It ends with a sync of its file, or of everything. */
  syncs?: 'file' | 'everything'
}

/** Threads share these, and a child process starts with copies. */
interface Task {
  files: Map<number, OpenedFile>
  directory: { path: string }
}

/** One call, with the means to read its arguments. Each gives nothing for what is not in the storage. */
interface Reading extends SystemCall, Task {
  root: string
  inside(this: void, path?: string): string | undefined
  /** Of the string at `index`, which is relative to the descriptor before it in a call such as `openat`. */
  pathAt(this: void, index: number): string | undefined
  fileAt(this: void, index: number): OpenedFile | undefined
}

type Meant = Pick<SystemStep, 'operation' | 'path'> & Partial<SystemStep>
type Meaning = (call: Reading) => Meant | undefined | void

const LOOKING: Operation[] = ['open', 'read', 'sync', 'stat', 'list']
const NAMING: Operation[] = ['mkdir', 'link', 'symlink', 'rename']
const STARTING = ['clone', 'clone3', 'fork', 'vfork']

const unmodelled = (what: string) => () => {
  throw new Unmodelled(what)
}

function onFile(file: OpenedFile | undefined, operation: Operation, more: Partial<SystemStep> = {}): Meant | undefined {
  return file && { operation, path: file.path, file, ...more }
}

function onPath(path: string | undefined, operation: Operation, more: Partial<SystemStep> = {}): Meant | undefined {
  return path ? { operation, path, ...more } : undefined
}

function open(call: Reading, index: number, flags = call.args[index + 1] ?? ''): Meant | undefined {
  const { result, opened, files } = call
  const path = result === undefined ? call.pathAt(index) : call.inside(opened)
  if (result !== undefined) files.delete(result)
  if (!path) return undefined
  const file = { path, position: 0, appends: flags.includes('O_APPEND'), syncs: /O_D?SYNC/.test(flags) }
  if (result !== undefined) files.set(result, file)
  const [creates, truncates] = [flags.includes('O_CREAT'), flags.includes('O_TRUNC')]
  const mutates = creates || /O_WRONLY|O_RDWR/.test(flags)
  const effect = flags.includes('O_TMPFILE')
    ? unmodelled('writes a file that has no name (O_TMPFILE)')
    : (shadow: Shadow) => shadow.open(file, { mutates, creates, truncates })
  return onFile(file, 'open', { mutates, creates, effect: flags.includes('O_PATH') ? undefined : effect })
}

/** Where a transfer takes place: at `offset` if the call gives one, and otherwise at the position, which moves on. */
function advance(file: OpenedFile, { result = 0 }: SystemCall, offset = ''): number {
  const given = /^\[?(\d+)/.exec(offset)?.[1]
  if (given) return Number(given)
  file.position += result
  return file.position - result
}

function write(call: Reading, file: OpenedFile | undefined, data: (shadow: Shadow) => Buffer, offset?: string) {
  if (!file) return undefined
  const flags = call.name === 'pwritev2' ? call.args.at(-1)! : ''
  const position = advance(file, call, offset)
  // On Linux, O_APPEND overrides the offset of `pwrite`.
  const appends = file.appends || flags.includes('RWF_APPEND')
  return onFile(file, 'write', {
    syncs: file.syncs || /RWF_D?SYNC/.test(flags) ? 'file' : undefined,
    effect(shadow) {
      const bytes = data(shadow)
      if (bytes.length < call.result!) throw new Unmodelled('writes more at once than a trace holds')
      shadow.write(file, bytes.subarray(0, call.result), appends ? undefined : position)
    },
  })
}

function copy(call: Reading, [from, fromOffset]: [number, string?], [to, toOffset]: [number, string?]) {
  const source = call.fileAt(from)
  const position = source ? advance(source, call, fromOffset) : 0
  const data = source
    ? (shadow: Shadow) => shadow.read(source, call.result!, position)
    : unmodelled(`fills a file from outside its storage with ${call.name}`)
  return write(call, call.fileAt(to), data, toOffset)
}

function allocate({ fileAt, args: [, mode = '', offset, length] }: Reading) {
  const file = fileAt(0)
  const [start, end] = [Number(offset), Number(offset) + Number(length)]
  return onFile(file, 'truncate', {
    effect(shadow) {
      if (/COLLAPSE|INSERT/.test(mode)) throw new Unmodelled('moves data with fallocate')
      if (!mode.includes('KEEP_SIZE')) shadow.resize(file!, Math.max(end, shadow.sizeOf(file!)))
      const zeros = Math.min(end, shadow.sizeOf(file!)) - start
      if (/PUNCH|ZERO/.test(mode) && zeros > 0) shadow.write(file!, Buffer.alloc(zeros), start)
    },
  })
}

function truncate({ pathAt, args }: Reading) {
  const path = pathAt(0)
  const file = path ? { path, position: 0, appends: false, syncs: false } : undefined
  return onFile(file, 'truncate', {
    effect(shadow) {
      shadow.open(file!, { mutates: true, creates: false, truncates: false })
      shadow.resize(file!, Number(args[1]))
    },
  })
}

function name(operation: 'link' | 'rename', { pathAt, args }: Reading, old: number, given: number) {
  const [from, path] = [pathAt(old), pathAt(given)]
  if (!path) return operation === 'rename' ? remove(from) : undefined
  const effect = args.at(-1)!.includes('RENAME_EXCHANGE')
    ? unmodelled('exchanges two names')
    : from
      ? (shadow: Shadow) => shadow[operation](from, path)
      : unmodelled('brings in a file from outside its storage')
  return onPath(path, operation, { from, effect })
}

const remove = (path?: string) => onPath(path, 'remove', { effect: (shadow) => shadow.remove(path!) })
const mkdir = (path?: string) => onPath(path, 'mkdir', { effect: (shadow) => shadow.mkdir(path!) })
const symlink = ({ args }: Reading, path?: string) =>
  onPath(path, 'symlink', { effect: (shadow) => shadow.symlink(pathFromBytes(bytesOf(args[0])), path!) })

function duplicate({ files, fileAt, result }: Reading): void {
  if (result === undefined) return
  const file = fileAt(0)
  if (file) files.set(result, file)
  else files.delete(result)
}

/** strace is told to print these as bare numbers, because what is read does not matter. */
export const READS = ['read', 'readv', 'pread64', 'preadv', 'preadv2']

const MEANINGS: Record<string, Meaning> = {
  open: (call) => open(call, 0),
  creat: (call) => open(call, 0, 'O_WRONLY|O_CREAT|O_TRUNC'),
  'openat openat2': (call) => open(call, 1),
  close: ({ files, args }) => void files.delete(Number.parseInt(args[0]!)),
  'dup dup2 dup3': duplicate,
  fcntl(call) {
    const [file, [, command = '', flags = '']] = [call.fileAt(0), call.args]
    if (command.startsWith('F_DUPFD')) duplicate(call)
    else if (file && command === 'F_SETFL' && !call.error) file.appends = flags.includes('O_APPEND')
  },
  lseek({ fileAt, result }) {
    const file = fileAt(0)
    if (file) file.position = result ?? file.position
  },
  'chdir fchdir'({ directory, args: [target], result }) {
    if (result === 0) directory.path = fileOf(target) ?? resolve(directory.path, pathFromBytes(bytesOf(target)))
  },

  [READS.join(' ')](call) {
    const file = call.files.get(Number(call.args[0]))
    if (file && call.name.startsWith('read')) advance(file, call)
    return onFile(file, 'read')
  },
  'stat lstat access': ({ pathAt }) => onPath(pathAt(0), 'stat'),
  'newfstatat statx faccessat faccessat2': ({ pathAt }) => onPath(pathAt(1), 'stat'),
  getdents64: ({ fileAt }) => onFile(fileAt(0), 'list'),

  'write writev': (call) => write(call, call.fileAt(0), () => bytesOf(call.args[1])),
  'pwrite64 pwritev pwritev2': (call) => write(call, call.fileAt(0), () => bytesOf(call.args[1]), call.args[3]),
  'copy_file_range splice': (call) => copy(call, [0, call.args[1]], [2, call.args[3]]),
  sendfile: (call) => copy(call, [1, call.args[2]], [0]),
  ftruncate: ({ fileAt, args }) => {
    const file = fileAt(0)
    return onFile(file, 'truncate', { effect: (shadow) => shadow.resize(file!, Number(args[1])) })
  },
  truncate: truncate,
  fallocate: allocate,
  'fsync fdatasync': ({ fileAt }) => onFile(fileAt(0), 'sync', { syncs: 'file' }),
  'sync syncfs': ({ root }) => onPath(root, 'sync', { syncs: 'everything' }),

  mkdir: ({ pathAt }) => mkdir(pathAt(0)),
  mkdirat: ({ pathAt }) => mkdir(pathAt(1)),
  link: (call) => name('link', call, 0, 1),
  linkat: (call) => name('link', call, 1, 3),
  rename: (call) => name('rename', call, 0, 1),
  'renameat renameat2': (call) => name('rename', call, 1, 3),
  symlink: (call) => symlink(call, call.pathAt(1)),
  symlinkat: (call) => symlink(call, call.pathAt(2)),
  'unlink rmdir': ({ pathAt }) => remove(pathAt(0)),
  unlinkat: ({ pathAt }) => remove(pathAt(1)),

  mmap({ args: [, , protection = '', flags = ''], fileAt }) {
    if (!protection.includes('PROT_WRITE') || !flags.includes('MAP_SHARED')) return undefined
    return onFile(fileAt(4), 'open', { effect: unmodelled('writes to a file through mmap') })
  },
  // Some runtimes call it with MS_ASYNC to probe an address.
  msync: ({ root, args }) =>
    args[2]?.includes('MS_SYNC')
      ? onPath(root, 'open', { effect: unmodelled('syncs a file through mmap') })
      : undefined,
  ioctl: ({ args, fileAt }) =>
    args[1]?.includes('CLONE') ? onFile(fileAt(0), 'copy', { effect: unmodelled('clones a file') }) : undefined,
  'io_submit io_uring_enter': ({ name, root }) =>
    onPath(root, 'open', { effect: unmodelled(`does its I/O with ${name}`) }),
}

const meanings = new Map(
  Object.entries(MEANINGS).flatMap(([names, meaning]) => names.split(' ').map((name) => [name, meaning] as const)),
)

export const TRACED_CALLS = [...meanings.keys(), ...STARTING]

/**
 * SQLite maps this index of its write-ahead log into memory, never syncs it, and makes it anew when it first opens a
 * database. So it is no part of the storage.
 */
export function isRebuiltIndex(path: string): boolean {
  return path.endsWith('-shm')
}

/** The steps on `root` and below it, in the order in which they ended. The first process began in `cwd`. */
export function stepsOf(calls: readonly SystemCall[], root: string, cwd: string): SystemStep[] {
  const spell = speller(root)
  const places = new Map<string, string | undefined>()
  const inside = (path = '') => {
    if (!places.has(path)) places.set(path, path.startsWith('/') ? spell(path) : undefined)
    const place = places.get(path)
    return place && isWithin(place, root) && !isRebuiltIndex(place) ? place : undefined
  }
  const tasks = new Map<number, Task>()
  // A child may run, and a descriptor's number be used again, before the call that brings this about has returned.
  const momentOf = ({ name, began, ended }: SystemCall) =>
    name === 'close' || STARTING.includes(name) ? began : Math.min(ended, Number.MAX_SAFE_INTEGER)

  return calls
    .toSorted((a, b) => momentOf(a) - momentOf(b))
    .flatMap((call) => {
      const task = tasks.get(call.thread) ?? { files: new Map(), directory: { path: cwd } }
      tasks.set(call.thread, task)
      if (STARTING.includes(call.name) && call.result) tasks.set(call.result, childOf(task, call.args.join()))
      const meant = meanings.get(call.name)?.({
        ...call,
        ...task,
        root,
        inside,
        pathAt(index) {
          const base = fileOf(call.args[index - 1]) ?? task.directory.path
          return inside(resolve(base, pathFromBytes(bytesOf(call.args[index]))))
        },
        fileAt(index) {
          const path = inside(fileOf(call.args[index]))
          if (!path) return undefined
          // One that was not seen being opened has no copy in the shadow, which refuses it.
          const unseen = { path, position: 0, appends: false, syncs: false }
          return task.files.get(Number.parseInt(call.args[index]!)) ?? unseen
        },
      })
      if (!meant) return []
      const [mutates, creates] = [!LOOKING.includes(meant.operation), NAMING.includes(meant.operation)]
      return [{ mutates, creates, synchronous: true, error: call.error, call, ...meant }]
    })
}

function childOf({ files, directory }: Task, flags: string): Task {
  return {
    files: flags.includes('CLONE_FILES') ? files : new Map(files),
    directory: flags.includes('CLONE_FS') ? directory : { ...directory },
  }
}
