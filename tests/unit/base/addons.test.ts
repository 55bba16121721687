import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { audit } from '../../../src/jobs/audit/audit.ts'
import { gate } from '../../../src/jobs/gate/gate.ts'
import { requireZstd } from '../../../src/logs/bytes/zstd.ts'
import { scratch } from '../../support/scratch.ts'
import { log } from '../jobs/gate/logs.ts'

// As on a machine for which the library has no build.
vi.mock('node:module', async (original) => {
  const { createRequire, ...rest } = await original<typeof import('node:module')>()
  const without = (require: NodeJS.Require) =>
    Object.assign((name: string) => require(name === '@mongodb-js/zstd' ? './absent.node' : name), require)
  return { ...rest, createRequire: (from: string) => without(createRequire(from)) }
})

const LOG = '--work--/s1/session.v4.jsonl.zstd'
const EMPTY_FRAME = Buffer.from('28b52ffd2000010000', 'hex')

test.each([
  ['gate', (root: string) => gate({ cwd: root, paths: [join(root, LOG)] })],
  ['audit', (root: string) => audit({ cwd: root, root })],
])('%s gives no verdict on a Zstandard log when the library does not load', async (_name, job) => {
  await expect(job(scratch({ [LOG]: EMPTY_FRAME, 'session.jsonl': log() }))).rejects.toMatchObject({
    name: 'CannotRunError',
    message: expect.stringContaining('the native code of @mongodb-js/zstd does not load'),
  })
})

test('a job can learn before it starts that the library does not load', () => {
  expect(requireZstd).toThrow('@mongodb-js/zstd does not load')
})
