// A large log and a store of many projects take other paths than a small one, and must end the same.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import fs from 'node:fs/promises'
import { basename, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { followInThread } from '../../../../src/jobs/migrate/follower.ts'
import { migrate } from '../../../../src/jobs/migrate/migrate.ts'
import { LARGE_BYTES } from '../../../../src/jobs/migrate/source.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { LONG_JOB_BYTES } from '../../../../src/project/threads/supervised.ts'
import { scratch } from '../../../support/scratch.ts'
import { CHAT, chatLog, childLog, createStore, HEADER, logOf, turn } from '../../../support/stores.ts'

const OURS = { through: 'reference', target: 4 }
const largeLog = (version: number, story = {}) =>
  chatLog(version, { scenes: [{ ...CHAT, prompt: 'x'.repeat(LARGE_BYTES) }, CHAT], ...story })

function spied(method: 'readdir' | 'stat') {
  onTestFinished(() => void vi.restoreAllMocks())
  return vi.spyOn(fs, method)
}

test.each([
  [4, {}],
  [1, { inherited: [CHAT] }],
] as const)('a large log gets the very bytes that a write open gives it in v%i', async (target, story) => {
  const [ours, opened] = [createStore(), createStore()]
  for (const log of [largeLog(0, story), childLog(0)]) for (const store of [ours, opened]) await store.plant(log)
  await opened.mount({ catalog: referenceCatalog(target) }).open('s', 'write')

  const { results } = await migrate({ root: ours.root, ...OURS, target, jobs: 2 })

  expect(results.map(({ details, findings }) => [details.outcome, ...findings])).toEqual([['published'], ['published']])
  const [a, b] = [ours, opened].map(({ directory }) => readFileSync(join(directory, `session.v${target}.jsonl`)))
  expect([a!.equals(b!), ours.names()]).toEqual([true, opened.names()])
})

test.each([
  ['would lose rows', (text: string) => `${text}{broken\n${JSON.stringify(turn(9)[0])}\n`, 'successor-incomplete'],
  ['is refused', (text: string) => text.replace('step/end', 'acme/end'), 'unknown-event-type'],
  ['disagrees with its stream', (text: string) => text.replace('a private answer', 'edited'), 'stream-disagrees'],
])('a large log that %s fails as a dry run says, and leaves no stage', async (_what, spoil, code) => {
  const store = createStore()
  const source = await store.plant(largeLog(3))
  writeFileSync(source, spoil(readFileSync(source, 'utf8')))
  const errors = async (dryRun: boolean) => {
    const [result] = (await migrate({ root: store.root, ...OURS, dryRun, jobs: 2 })).results
    return result!.findings.filter(({ severity }) => severity !== 'note').map((finding) => finding.code)
  }
  const predicted = await errors(true)
  expect(predicted).toContain(code)
  expect([await errors(false), store.names()]).toEqual([predicted, ['session.v3.jsonl']])
})

test('a store that is worth a thread with a small heap is migrated there, and tells its progress', async () => {
  const store = createStore()
  const source = await store.plant(chatLog(3))
  writeFileSync(source, readFileSync(source, 'utf8').replace(/\n$/, `${' '.repeat(LONG_JOB_BYTES)}\n`))
  const [onProgress, readdir] = [vi.fn(), spied('readdir')]

  const { results } = await migrate({ root: store.root, ...OURS, onProgress })

  expect(results).toMatchObject([{ status: 'passed', details: { outcome: 'published' } }])
  expect(onProgress).toHaveBeenCalledWith(expect.objectContaining({ done: 1, total: 1 }))
  expect(readdir).not.toHaveBeenCalled()
})

test('a large log that another writer holds is skipped', async () => {
  const store = createStore()
  await store.plant(largeLog(3))
  await store.mount({ catalog: referenceCatalog(3) }).open('s', 'write')
  expect((await migrate({ root: store.root, ...OURS })).results).toMatchObject([{ details: { outcome: 'held' } }])
})

test('the second thread passes a stage only with all that was written to it', async () => {
  const { header, rows } = logOf(4)
  const followed = (tail: string) => {
    const path = join(scratch({ stage: toLines([header]) }), 'stage')
    const writing = Promise.resolve().then(() => appendFileSync(path, toLines(rows) + tail))
    return followInThread({ kind: 'reference', target: 4 }, {})(
      { path, version: 4, compression: 'none' },
      HEADER,
      writing,
    )
  }
  expect(await Promise.all([followed(''), followed('{broken\n')])).toEqual([
    expect.stringMatching(/^[\da-f]{64}$/),
    undefined,
  ])
})

test('a session does not pay for a look at every project', async () => {
  const store = createStore()
  for (let index = 0; index < 30; index++) await store.plant(logOf(0, turn(1), { id: `s${index}`, cwd: `/p${index}` }))
  const [readdir, stat] = [spied('readdir'), spied('stat')]
  const { results } = await migrate({ root: store.root, ...OURS, jobs: 1 })
  expect(new Set(results.map(({ details }) => details.outcome))).toEqual(new Set(['published']))
  const looks = [...readdir.mock.calls, ...stat.mock.calls].filter(([path]) => basename(String(path)) === '--p0--')
  expect(looks).toHaveLength(4)
})

test('a session that two projects have is published in neither', async () => {
  const store = createStore()
  for (const cwd of ['/srv', '/other']) await store.plant(logOf(0, turn(1), { cwd }))
  const { results } = await migrate({ root: store.root, ...OURS })
  expect([results.map(({ status }) => status), store.names()]).toEqual([['failed', 'failed'], ['session.jsonl']])
})
