import fs from 'node:fs'
import fsp, { link } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { describe, expect, it, vi } from 'vitest'
import { addresser, stepAt } from '../../../../src/harness/faults/address.ts'
import { openFiles } from '../../../../src/harness/faults/calls.ts'
import { interpose, omitSyncsBelow } from '../../../../src/harness/faults/interpose.ts'
import { creating, reportedSteps } from '../../../../src/harness/faults/step.ts'
import {
  after,
  before,
  failing,
  failingMidway,
  readOnly,
  shortWrite,
  type Trap,
} from '../../../../src/harness/faults/traps.ts'
import { Watch } from '../../../../src/harness/faults/watch.ts'
import { notedTrouble } from '../../../../src/harness/machine.ts'
import { scratch } from '../../../support/scratch.ts'

interpose()

async function watch(action: (file: string, root: string) => unknown, ...traps: Trap[]) {
  const root = scratch()
  const file = join(root, 'log')
  const watching = new Watch(root, traps)
  const { outcome, steps } = await watching.during(async () => action(file, root))
  const content = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined
  return { outcome, steps, content, operations: steps.map(({ operation }) => operation), blindSpot: watching.blindSpot }
}

async function withHandle(file: string, flags: string | number, use: (handle: fsp.FileHandle) => Promise<unknown>) {
  const handle = await fsp.open(file, flags)
  await use(handle).finally(() => handle.close())
}

function withDescriptor(file: string, flags: string, use: (descriptor: number) => unknown) {
  const descriptor = fs.openSync(file, flags)
  try {
    use(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

const { O_CREAT, O_WRONLY, O_DSYNC } = fs.constants
const DATA = 'abcdef'

const durableWrites: Record<string, (file: string) => unknown> = {
  'handle.writeFile': (file) => withHandle(file, 'w', (handle) => handle.writeFile(DATA).then(() => handle.sync())),
  'handle.write and datasync': (file) =>
    withHandle(file, 'w', (handle) => handle.write(DATA).then(() => handle.datasync())),
  'handle.writev with O_DSYNC': (file) =>
    withHandle(file, O_CREAT | O_WRONLY | O_DSYNC, (handle) => handle.writev([Buffer.from('ab'), Buffer.from('cdef')])),
  'promises.writeFile': (file) => fsp.writeFile(pathToFileURL(file), DATA, { flush: true }),
  'promises.appendFile with "as"': (file) => fsp.appendFile(file, DATA, { flag: 'as' }),
  'callback writeFile': (file) => promisify(fs.writeFile)(file, DATA, { flush: true }),
  'callback appendFile': (file) => promisify(fs.appendFile)(Buffer.from(file), DATA, { flush: true }),
  writeFileSync: (file) => fs.writeFileSync(file, DATA, { flush: true }),
  'appendFileSync with "as"': (file) => fs.appendFileSync(file, DATA, { flag: 'as' }),
  'writeSync of a range': (file) =>
    withDescriptor(file, 'w', (descriptor) => {
      fs.writeSync(descriptor, Buffer.from(`--${DATA}--`), 2, 6, 0)
      fs.fdatasyncSync(descriptor)
    }),
  'a write stream': (file) => pipeline(Readable.from([DATA]), fs.createWriteStream(file, { flush: true })),
}

describe.each(Object.entries(durableWrites))('%s', (_name, write) => {
  it('shows as the same four steps', async () => {
    const { outcome, operations, content } = await watch(write)
    await outcome
    expect(operations).toEqual(['open', 'write', 'sync', 'close'])
    expect(content).toBe(DATA)
  })

  it.each(['open', 'write', 'sync'] as const)('fails with the errno injected at %s', async (operation) => {
    const { outcome, content } = await watch(write, failing({ operation }, 'EIO'))
    await expect(outcome).rejects.toMatchObject({ code: 'EIO' })
    expect(content).toBe({ open: undefined, write: '', sync: DATA }[operation])
  })

  it('stores half of the data when the disk fills', async () => {
    const { outcome, content } = await watch(write, failingMidway({ operation: 'write' }))
    await expect(outcome).rejects.toMatchObject({ code: 'ENOSPC' })
    expect(content).toBe('abc')
  })
})

it('a short write reports its count, and only calls that report one can be short', async () => {
  const ignored = await watch(durableWrites['handle.write and datasync']!, shortWrite({}))
  const repeated = await watch(durableWrites.writeFileSync!, shortWrite({}))
  const whole = await watch(durableWrites['handle.writeFile']!, shortWrite({}))
  expect([ignored.content, repeated.content, whole.content]).toEqual(['abc', DATA, DATA])
  expect(whole.blindSpot).toMatch(/short write/)
})

it("a short write hands back the caller's own data, in every form", async () => {
  const bytes = Buffer.from(`--${DATA}`)
  const views = [new Uint16Array(1), new DataView(new ArrayBuffer(4))]
  const forms: [unknown, (handle: fsp.FileHandle) => Promise<any>][] = [
    [bytes, (handle) => handle.write(bytes, 2)],
    [DATA, (handle) => handle.write(DATA)],
    [views, (handle) => handle.writev(views)],
    [bytes, ({ fd }) => promisify(fs.write)(fd, bytes, 2)],
    [DATA, ({ fd }) => promisify(fs.write)(fd, DATA)],
    [views, ({ fd }) => promisify(fs.writev)(fd, views)],
  ]
  for (const [data, write] of forms) {
    let result: any
    await watch((file) => withHandle(file, 'w', async (handle) => (result = await write(handle))), shortWrite({}))
    expect(result.bytesWritten).toBe(3)
    expect(result.buffer ?? result.buffers).toBe(data)
  }
})

it('sees a root behind a link by its real path too, and spells each step as the root is spelt', async () => {
  const top = scratch({ 'real/root/keep': '' })
  fs.symlinkSync(join(top, 'real'), join(top, 'link'), 'junction')
  for (const [watched, used] of [
    ['link', 'real'],
    ['real', 'link'],
  ] as const) {
    const root = join(top, watched, 'root')
    const { steps } = await new Watch(root, []).during(async () => {
      fs.statSync(join(top, used))
      fs.linkSync(join(top, used, 'root/keep'), join(top, used, 'root', used))
    })
    expect(steps).toMatchObject([{ path: join(top, watched) }, { path: join(root, used), from: join(root, 'keep') }])
  }
})

it('leaves out a sync in the scratch folder, but not on Windows, where it may be refused', () => {
  const root = scratch()
  // No system can sync a descriptor that is closed, so this shows whether the call was made.
  const descriptor = 9999
  openFiles.set(descriptor, { path: join(root, 'folder'), syncsWrites: false })
  omitSyncsBelow(root)
  expect(() => fs.fsyncSync(descriptor)).not.toThrow()

  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  omitSyncsBelow(root)
  platform.mockRestore()
  expect(() => fs.fsyncSync(descriptor)).toThrow(/EBADF/)
})

it('keeps what promisify and realpath.native rely on', async () => {
  const { outcome } = await watch(async (file) => {
    const descriptor = await promisify(fs.open)(file, 'w')
    const written = await promisify(fs.write)(descriptor, DATA)
    await promisify(fs.close)(descriptor)
    return [written.bytesWritten, fs.realpathSync.native(file) === file]
  })
  expect(await outcome).toEqual([6, true])
})

it('sees a named import, and names a link by its new name', async () => {
  const { steps } = await watch(async (file, root) => {
    fs.writeFileSync(join(root, 'stage'), DATA)
    await link(join(root, 'stage'), file)
  })
  const linked = steps.at(-1)!
  expect(linked).toMatchObject({ operation: 'link', creates: true, from: expect.stringMatching(/stage$/) })
  expect((creating(linked.path) as (step: unknown) => boolean)(linked)).toBe(true)
})

it('follows a descriptor that was opened before the watch', async () => {
  const root = scratch()
  const handle = await fsp.open(join(root, 'log'), 'a')
  const { steps } = await new Watch(root, []).during(async () => fs.writeSync(handle.fd, DATA))
  await handle.close()
  expect(reportedSteps(root, steps)).toEqual([{ operation: 'write', path: 'log' }])
})

it('counts rm and readFileSync as one step each, and ignores other directories', async () => {
  const elsewhere = scratch()
  const { operations } = await watch(async (file) => {
    fs.writeFileSync(join(elsewhere, 'other'), DATA)
    fs.writeFileSync(file, DATA)
    fs.readFileSync(file)
    await fsp.rm(file)
  })
  expect(operations).toEqual(['open', 'write', 'close', 'read', 'remove'])
})

it("holds the call for an asynchronous trap, and does not record the trap's own I/O", async () => {
  const rival = before({ operation: 'open' }, 'rival', ({ path }) => fsp.writeFile(path, 'first'))
  const { outcome, steps, content } = await watch((file) => fsp.writeFile(file, DATA, { flag: 'wx' }), rival)
  await expect(outcome).rejects.toMatchObject({ code: 'EEXIST' })
  expect(steps).toMatchObject([{ operation: 'open', fault: 'rival', error: 'EEXIST' }])
  expect(content).toBe('first')
})

it('frees the descriptor of a close that fails', async () => {
  const { outcome, steps } = await watch(durableWrites.writeFileSync!, failing({ operation: 'close' }, 'EIO'))
  await expect(outcome).rejects.toMatchObject({ code: 'EIO' })
  expect(() => fs.fstatSync(steps.at(-1)!.descriptor!)).toThrow(/EBADF/)
})

it('read-only storage refuses changes and allows reading', async () => {
  const { outcome } = await watch(
    (file, root) =>
      Promise.allSettled([
        fsp.readdir(root),
        fsp.mkdir(root, { recursive: true }),
        fsp.mkdir(file),
        fsp.open(file, 'a'),
      ]),
    readOnly(),
  )
  expect(await outcome).toMatchObject([
    { value: [] },
    { status: 'fulfilled' },
    { reason: { code: 'EROFS' } },
    { reason: { code: 'EROFS' } },
  ])
})

it('admits when it has proved nothing', async () => {
  const write = durableWrites.writeFileSync!
  expect((await watch(() => {})).blindSpot).toMatch(/no call/)
  expect((await watch(write, failing({ operation: 'link' }, 'EIO'))).blindSpot).toMatch(/no visible step/)
  expect(
    (
      await watch(
        write,
        after({}, 'wait', async () => {}),
      )
    ).blindSpot,
  ).toMatch(/synchronously/)
  expect(
    (
      await watch(
        write,
        after({}, 'look', () => {}),
      )
    ).blindSpot,
  ).toBeUndefined()
})

it('finds a step again under another temporary name and among other steps', async () => {
  const [first, second] = [scratch(), scratch()]
  const work = (root: string, name: string, probes: number) => async () => {
    for (let probe = 0; probe < probes; probe++) fs.readdirSync(root)
    for (const part of ['a', 'b']) fs.appendFileSync(join(root, name), part)
  }
  const { steps } = await new Watch(first, []).during(work(first, '1.tmp', 0))
  const address = steps.map(addresser(first, [])).findLast(({ operation }) => operation === 'write')!

  await new Watch(second, [failing(stepAt(second, address), 'EIO')]).during(work(second, '2.tmp', 3))

  expect(fs.readFileSync(join(second, '2.tmp'), 'utf8')).toBe('a')
})

it("a full disk that was injected below one of Node's own calls is not taken for this machine's", async () => {
  const { outcome } = await watch(
    (file) => fs.writeFileSync(fs.openSync(file, 'w'), 'abcd'),
    failingMidway({ operation: 'write' }),
  )

  await expect(outcome).rejects.toMatchObject({ code: 'ENOSPC' })
  expect(notedTrouble()).toBeUndefined()
})
