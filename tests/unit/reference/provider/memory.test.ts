import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { memfs } from 'memfs'
import { describe, expect, test } from 'vitest'
import { eventsOf } from '../../../../src/contract/api.ts'
import { encodeLog } from '../../../../src/logs/bytes/encode.ts'
import { generationFileName } from '../../../../src/logs/bytes/layout.ts'
import { JsonlProvider } from '../../../../src/reference/provider/provider.ts'
import { scratch } from '../../../support/scratch.ts'
import { HEADER, logOf, turn } from '../../../support/stores.ts'

describe.each(['none', 'zstd'] as const)('on memfs, with compression %s', (compression) => {
  function inMemory() {
    const root = join(scratch(), 'sessions')
    const { fs, vol } = memfs()
    const mount = () => new JsonlProvider({ root, compression, fs: fs.promises as any, locks: 'in-process' })
    return { root, vol, mount }
  }

  test('one instance writes at a time, the next goes on from there, and nothing reaches the disk', async () => {
    const { root, mount } = inMemory()
    const first = await mount().create(HEADER)
    await first.append(turn(1))
    await first.append(turn(2))

    await expect(mount().open('s', 'write')).rejects.toMatchObject({ name: 'SessionAlreadyOwnedError' })
    await first.close()
    const second = await mount().open('s', 'write')
    await second.append(turn(3))

    expect(eventsOf(await (await mount().open('s', 'read')).read())).toEqual([1, 2, 3].flatMap(turn))
    expect(await mount().list()).toMatchObject([{ header: { id: 's' } }])
    expect(existsSync(root)).toBe(false)
  })

  test('an older log gets its successor', async () => {
    const { root, vol, mount } = inMemory()
    const directory = join(root, '--srv--', 's')
    const { header, rows } = logOf(0)
    const [source, successor] = [0, 4].map((version) => generationFileName(version, compression))
    vol.fromJSON({ [join(directory, source!)]: await encodeLog(header, [rows], compression) })

    await (await mount().open('s', 'write')).append(turn(2))

    expect(vol.readdirSync(directory)).toEqual([source, successor])
    expect(eventsOf(await (await mount().open('s', 'read')).read())).toEqual([1, 2].flatMap(turn))
  })
})
