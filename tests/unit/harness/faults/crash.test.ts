import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { Journal } from '../../../../src/harness/faults/crash/journal.ts'
import { crashStates, writeToDisk } from '../../../../src/harness/faults/crash/states.ts'
import { interpose } from '../../../../src/harness/faults/interpose.ts'
import { Watch } from '../../../../src/harness/faults/watch.ts'
import { scratch } from '../../../support/scratch.ts'

interpose()

function sync(path: string) {
  const descriptor = fs.openSync(path, 'r')
  fs.fsyncSync(descriptor)
  fs.closeSync(descriptor)
}

/** `acknowledged` holds the disks that a crash could leave once `act` has returned. */
async function crash(files: Record<string, string>, act: (at: (name?: string) => string) => void) {
  const root = scratch(files)
  const journal = new Journal(root, false)
  const { outcome } = await new Watch(root, journal.traps).during(async () => act((name = '') => join(root, name)))
  await outcome
  journal.promised = true
  journal.close()
  const states = crashStates(journal.moments, () => 'every-byte')
  const show = ({ disk }: (typeof states)[number]) =>
    [...disk.tree]
      .filter(([path]) => ![...disk.tree.keys()].some((other) => other.startsWith(`${path}/`)))
      .map(([path, inode]) => `${path}=${disk.contents.get(inode)?.toString() ?? null}`)
      .sort()
      .join(' ')
  const acknowledged = states.filter(({ moment }) => moment.promised)
  return { journal, states, all: states.map(show).sort(), acknowledged: acknowledged.map(show).sort() }
}

it('unsynced data may stop at any byte', async () => {
  const { acknowledged, states } = await crash({ log: 'a' }, (at) => fs.appendFileSync(at('log'), 'bcd'))
  expect(acknowledged).toEqual(['log=a', 'log=ab', 'log=abc', 'log=abcd'])
  expect(states.map(({ losses }) => losses)).toContainEqual(['data of log (2 bytes for 4)'])
})

it('synced data stays, but a crash before the sync still counts', async () => {
  const { all, acknowledged } = await crash({ log: 'a' }, (at) => fs.appendFileSync(at('log'), 'bc', { flush: true }))
  expect(all).toEqual(['log=a', 'log=ab', 'log=abc'])
  expect(acknowledged).toEqual(['log=abc'])
})

it('syncing a file does not save its name, and syncing its directory does not save its data', async () => {
  const fileOnly = await crash({}, (at) => fs.writeFileSync(at('log'), 'ab', { flush: true }))
  const directoryOnly = await crash({}, (at) => (fs.writeFileSync(at('log'), 'ab'), sync(at())))
  expect(fileOnly.acknowledged).toEqual(['', 'log=ab'])
  expect(directoryOnly.acknowledged).toEqual(['log=', 'log=a', 'log=ab'])
})

it('a new directory needs its parent synced', async () => {
  const { acknowledged } = await crash({}, (at) => {
    fs.mkdirSync(at('s'))
    fs.writeFileSync(at('s/log'), 'a', { flush: true })
    sync(at('s'))
  })
  expect(acknowledged).toEqual(['', 's/log=a'])
})

it('a rename is atomic, and publishes whatever part of the data was synced', async () => {
  const replace = (flush: boolean) =>
    crash({ log: 'old' }, (at) => {
      fs.writeFileSync(at('tmp'), 'ab', { flush })
      fs.renameSync(at('tmp'), at('log'))
      sync(at())
    })
  expect((await replace(true)).all).toEqual(['log=ab', 'log=old', 'log=old tmp=', 'log=old tmp=a', 'log=old tmp=ab'])
  expect((await replace(false)).acknowledged).toEqual(['log=', 'log=a', 'log=ab'])
})

it('a renamed directory is never under both names', async () => {
  const { all } = await crash({ 'a/tmp/log': 'x', 'b/keep': '' }, (at) => fs.renameSync(at('a/tmp'), at('b/s')))
  expect(all).toEqual(['a/tmp/log=x b/keep=', 'a=null b/keep= b/s/log=x'])
})

it('an unsynced truncation or overwrite may be lost', async () => {
  const truncated = await crash({ log: 'abc' }, (at) => fs.truncateSync(at('log'), 1))
  const overwritten = await crash({ log: 'abc' }, (at) => fs.writeFileSync(at('log'), 'xy', { flag: 'r+' }))
  expect(truncated.all).toEqual(['log=a', 'log=abc'])
  expect(overwritten.all).toEqual(['log=abc', 'log=xyc'])
})

it('an overwrite stops only between two sectors', async () => {
  const { all } = await crash({ log: 'a'.repeat(2000) }, (at) =>
    fs.writeFileSync(at('log'), 'b'.repeat(1100), { flag: 'r+' }),
  )
  expect(all.map((state) => state.split('b').length - 1)).toEqual([0, 512, 1024, 1100])
})

it('a new file is not mistaken for a removed one', async () => {
  const { acknowledged } = await crash({}, (at) => {
    fs.writeFileSync(at('first'), 'a', { flush: true })
    fs.rmSync(at('first'))
    fs.writeFileSync(at('second'), 'a')
    sync(at())
  })
  expect(acknowledged).toEqual(['second=', 'second=a'])
})

it('writes a state to disk with its hard links', async () => {
  const { states } = await crash({ 's/tmp': 'a' }, (at) => (fs.linkSync(at('s/tmp'), at('s/log')), sync(at('s'))))
  const root = join(scratch(), 'root')
  writeToDisk(states.find(({ moment }) => moment.promised)!.disk, root)
  expect(fs.readFileSync(join(root, 's/log'), 'utf8')).toBe('a')
  expect(fs.statSync(join(root, 's/log')).ino).toBe(fs.statSync(join(root, 's/tmp')).ino)
})

it('notices writes that bypass node:fs', async () => {
  const seen = await crash({}, (at) => fs.writeFileSync(at('log'), 'a'))
  const unseen = await crash({}, (at) => {
    execFileSync(process.execPath, ['-e', 'fs.writeFileSync(process.argv[1], "a")', at('log')])
    sync(at('log'))
  })
  expect([seen.journal.missedWrites, unseen.journal.missedWrites]).toEqual([false, true])
})
