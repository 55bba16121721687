// Traces are written by hand here, so that no strace is needed. tests/integration/tracing.test.ts has real ones.

import { realpathSync } from 'node:fs'
import { expect, it } from 'vitest'
import { crashStates, diskAt } from '../../../../src/harness/faults/crash/states.ts'
import { readCalls } from '../../../../src/harness/faults/trace/calls.ts'
import { replay } from '../../../../src/harness/faults/trace/replay.ts'
import { stepsOf } from '../../../../src/harness/faults/trace/steps.ts'
import { answeredAt } from '../../../../src/harness/faults/trace/tracee.ts'
import { scratch } from '../../../support/scratch.ts'

type Files = Record<string, string>

/** In `lines`, `@` is the root, and a line is of thread 1 unless it names another. */
function traceOf(lines: string[], root: string) {
  const hex = (text: string) =>
    Buffer.from(text.replace('@', root).replaceAll("'", '"')).toString('hex').replace(/../g, '\\x$&')
  const encode = (line: string) =>
    line.replace(/"(.*?)"/g, (_, text) => `"${hex(text)}"`).replace(/<([@/p][^>]*)>/g, (_, path) => `<${hex(path)}>`)
  return lines.map((line) => `${/^\d/.test(line) ? '' : '1 '}${encode(line)}\n`).join('')
}

/** The disks that a power cut could leave after these calls, which turned `before` into `after`. */
function disksAfter(before: Files, lines: string[], after: Files) {
  const root = realpathSync(scratch(after))
  const steps = stepsOf(readCalls(traceOf(lines, root)), root, root)
  const recording = { root, initial: diskAt(scratch(before)), steps, promises: [{ at: 0, promised: 0 }] }
  const moments = replay({ ...recording, given: () => false }, scratch())
  return crashStates(moments.slice(-1), () => 'every-byte')
    .map(({ disk }) => [...disk.tree].map(([path, inode]) => `${path}=${disk.contents.get(inode)?.toString() ?? '/'}`))
    .map((entries) => entries.sort().join(' '))
    .sort()
}

const open = (flags: string) => `openat(AT_FDCWD<@>, "log", ${flags}) = 3<@/log>`
const SYNC = 'fsync(3<@/log>) = 0'

it.each<[string, string[], string]>([
  ['pwrite into the middle', [open('O_RDWR'), 'pwrite64(3<@/log>, "X", 1, 1) = 1', SYNC], 'aXc'],
  ['O_APPEND, even with an offset', [open('O_WRONLY|O_APPEND'), 'pwrite64(3<@/log>, "X", 1, 0) = 1', SYNC], 'abcX'],
  ['F_SETFL', [open('O_RDWR'), 'fcntl(3<@/log>, F_SETFL, O_APPEND) = 0', 'write(3<@/log>, "X", 1) = 1', SYNC], 'abcX'],
  [
    'a short writev with O_DSYNC',
    [open('O_WRONLY|O_DSYNC'), 'writev(3<@/log>, [{iov_base=",)", iov_len=2}, {iov_base="YZ", iov_len=2}], 2) = 3'],
    ',)Y',
  ],
  ['RWF_SYNC', [open('O_RDWR'), 'pwritev2(3<@/log>, [{iov_base="X", iov_len=1}], 1, 2, RWF_SYNC) = 1'], 'abX'],
  ['lseek', [open('O_RDWR'), 'lseek(3<@/log>, -1, SEEK_END) = 2', 'write(3<@/log>, "XY", 2) = 2', SYNC], 'abXY'],
  [
    'a position that dup shares and read moves',
    [
      open('O_RDWR'),
      'dup2(3<@/log>, 9) = 9<@/log>',
      'read(0x9, 0x7f00, 0x1) = 0x1',
      'write(3<@/log>, "X", 1) = 1',
      SYNC,
    ],
    'aXc',
  ],
  [
    'a child that writes before its fork returns',
    [open('O_RDWR'), 'vfork( <unfinished ...>', '2 write(3<@/log>, "X", 1) = 1', '2 close(3<@/log>) = 0'].concat([
      '<... vfork resumed>) = 2',
      'write(3<@/log>, "Y", 1) = 1',
      SYNC,
    ]),
    'XYc',
  ],
  [
    'a file that another thread opened',
    [
      'clone3({flags=CLONE_VM|CLONE_FILES}, 88) = 2',
      `2 ${open('O_RDWR|O_TRUNC')}`,
      'write(3<@/log>, "X", 1) = 1',
      SYNC,
    ],
    'X',
  ],
  [
    'ftruncate and fallocate',
    [open('O_RDWR'), 'ftruncate(3<@/log>, 1) = 0', 'fallocate(3<@/log>, 0, 0, 3) = 0', 'syncfs(3<@/log>) = 0'],
    'a\0\0',
  ],
  ['a write that failed', [open('O_RDWR'), 'write(3<@/log>, "X", 1) = -1 ENOSPC (No space left on device)'], 'abc'],
])('follows %s', (_, lines, content) => {
  expect(disksAfter({ log: 'abc' }, lines, { log: content })).toEqual([`log=${content}`])
})

it('a sync does not cover what another thread writes meanwhile, and a failed one covers nothing', () => {
  const lines = [
    open('O_WRONLY|O_APPEND'),
    'clone(child_stack=0x7f00, flags=CLONE_FILES) = 2',
    'write(3<@/log>, "b", 1) = 1',
    '2 fsync(3<@/log> <unfinished ...>',
    'write(3<@/log>, "c", 1) = 1',
    '2 <... fsync resumed>)      = 0',
    'fsync(3<@/log>) = -1 EIO (Input/output error) (INJECTED)',
  ]
  expect(disksAfter({ log: 'a' }, lines, { log: 'abc' })).toEqual(['log=ab', 'log=abc'])
})

it('names are relative to their descriptor or the working directory, and last once their directory is synced', () => {
  const lines = [
    'openat(AT_FDCWD<@>, "s", O_RDONLY|O_DIRECTORY) = 4<@/s>',
    'linkat(AT_FDCWD<@>, "log", 4<@/s>, "tmp é", 0) = 0',
    'chdir("s") = 0',
    'rename("tmp é", "new") = 0',
    'fsync(4<@/s>) = 0',
    'unlink("../log") = 0',
  ]
  expect(disksAfter({ log: 'a', 's/x': '' }, lines, { 's/new': 'a', 's/x': '' })).toEqual([
    'log=a s/new=a s/x= s=/',
    's/new=a s/x= s=/',
  ])
})

it("SQLite's index of its log is no part of the storage", () => {
  const lines = [
    'openat(AT_FDCWD<@>, "db-shm", O_RDWR|O_CREAT, 0644) = 3<@/db-shm>',
    'mmap(NULL, 32768, PROT_READ|PROT_WRITE, MAP_SHARED, 3<@/db-shm>, 0) = 0x7f00',
  ]
  expect(disksAfter({ db: 'a' }, lines, { db: 'a', 'db-shm': 'index' })).toEqual(['db=a'])
})

it.each([
  ['through mmap', 'mmap(NULL, 3, PROT_READ|PROT_WRITE, MAP_SHARED, 3<@/log>, 0) = 0x7f00', 'abc'],
  ['with io_submit', 'io_submit(0x7f00, 1, [{aio_fildes=3<@/log>}]) = 1', 'abc'],
  ['from outside its storage', 'rename("/elsewhere", "log") = 0', 'abc'],
  ['does not explain', 'write(7<@/log>, "a", 1) = 1', 'abc'],
  ['more at once', 'write(3<@/log>, "a"..., 3) = 3', 'abc'],
  ['changes log by means that a trace does not show', SYNC, 'abX'],
])('gives no states for a provider that it cannot follow: %s', (words, line, content) => {
  expect(() => disksAfter({ log: 'abc' }, [open('O_RDWR'), line], { log: content })).toThrow(words)
})

it('a write that the kill cut short may have reached the real disk', () => {
  const lines = [open('O_RDWR'), 'write(3<@/log>, "X", 1 <unfinished ...>', '<... write resumed>) = ?']
  expect(disksAfter({ log: 'abc' }, lines, { log: 'Xbc' })).toEqual(['log=abc'])
})

it('an acknowledgement counts from when it was sent, not from when it arrived', () => {
  const text = traceOf([`write(1<pipe:[1]>, "'result'", 8) = 8`, SYNC], '/root')
  expect(answeredAt({ calls: readCalls(text), steps: [] }, 0, text.length)).toBe(0)
})
