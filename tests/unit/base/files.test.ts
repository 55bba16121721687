import { spawnSync } from 'node:child_process'
import {
  chmodSync,
  lstatSync,
  promises,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { writeFiles } from '../../../src/base/files.ts'
import { stageBeside } from '../../../src/base/stages.ts'
import { scratch } from '../../support/scratch.ts'

afterEach(() => vi.restoreAllMocks())

const read = (...path: string[]) => readFileSync(join(...path), 'utf8')
const full = Object.assign(new Error('no space left'), { code: 'ENOSPC' })

test('replaces the file behind a link, and keeps the link and the mode', async () => {
  const dir = scratch({ 'real/file': 'old' })
  chmodSync(join(dir, 'real/file'), 0o664)
  symlinkSync('real/file', join(dir, 'link'))
  symlinkSync('real/new', join(dir, 'dangling'))
  await writeFiles(['link', 'dangling'].map((name) => ({ path: join(dir, name), content: name })))
  expect([read(dir, 'real/file'), read(dir, 'real/new')]).toEqual(['link', 'dangling'])
  expect(lstatSync(join(dir, 'link')).isSymbolicLink()).toBe(true)
  expect(statSync(join(dir, 'real/file')).mode & 0o777).toBe(0o664)
  expect(readdirSync(join(dir, 'real'))).toEqual(['file', 'new'])
})

test('a full disk leaves a linked file as it was', async () => {
  const dir = scratch({ file: 'old' })
  symlinkSync('file', join(dir, 'link'))
  vi.spyOn(promises, 'writeFile').mockRejectedValue(full)
  await expect(writeFiles([{ path: join(dir, 'link'), content: 'new' }])).rejects.toBe(full)
  expect([read(dir, 'file'), readdirSync(dir)]).toEqual(['old', ['file', 'link']])
})

test('when the last file cannot be created, the others and their folders are taken back', async () => {
  const dir = scratch({ replaced: 'old', taken: 'theirs' })
  const files = ['replaced', 'new/folder/file', 'taken'].map((name) => ({
    path: join(dir, name),
    content: 'new',
    createOnly: name === 'taken',
  }))
  await expect(writeFiles(files)).rejects.toMatchObject({ code: 'EEXIST' })
  expect([read(dir, 'replaced'), read(dir, 'taken'), readdirSync(dir)]).toEqual([
    'old',
    'theirs',
    ['replaced', 'taken'],
  ])
})

test('a loop of links is an error', async () => {
  const path = join(scratch(), 'loop')
  symlinkSync('loop', path)
  await expect(writeFiles([{ path, content: '' }])).rejects.toMatchObject({ code: 'ELOOP' })
})

test('a pipe is written through', async () => {
  const path = join(scratch(), 'pipe')
  spawnSync('mkfifo', [path])
  const [received] = await Promise.all([promises.readFile(path, 'utf8'), writeFiles([{ path, content: 'text' }])])
  expect([received, statSync(path).isFIFO()]).toEqual(['text', true])
})

test('removes the stage of a process that has ended, and no other', async () => {
  const dir = scratch()
  const path = join(dir, 'file')
  const stageOf = (pid: number) => basename(stageBeside(path)).replace(`.${process.pid}.`, `.${pid}.`)
  const living = [stageOf(process.pid), stageOf(process.ppid)]
  for (const name of [...living, stageOf(spawnSync('true').pid)]) writeFileSync(join(dir, name), 'half')
  await writeFiles([{ path, content: 'whole' }])
  expect(readdirSync(dir).toSorted()).toEqual([...living, 'file'].toSorted())
})
