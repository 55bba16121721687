import { expect, test } from 'vitest'
import { sourceOf } from '../../../../adapters/mutants/runner/source.ts'
import { repeatablePath, repeatableText } from '../../../../src/harness/faults/repeatable.ts'
import { runSuites } from '../../../../src/harness/run.ts'

test.each([
  ['s1/session.migration.0a1b2c3d4e5f6071.jsonl.tmp', 's1/session.migration.*.jsonl.tmp'],
  ['s1/.5f0c2a9e-7b1d-4c38-9e64-d2a8b3c1f07a.part', 's1/.*.part'],
  ['s1\\session.v4.jsonl.tmp-4107-k3x9zq', 's1\\session.v4.jsonl.tmp-*-*'],
])('%s loses its random parts', (path, expected) => {
  expect(repeatablePath(path)).toBe(expected)
})

test.each([
  '--srv-app--/s1/session.v100.jsonl.zstd',
  'from-v0/session.lock',
  '_no-cwd/~D83D~DE00',
  's1/session.jsonl.bak',
])('%s stays as it is', (path) => expect(repeatablePath(path)).toBe(path))

test("only paths in a check's directory change in a text", () => {
  const text = "time 1700000000000, open '/tmp/dsh-conformance-MDDyAz/check-aGoYNi/storage/s1/0a1b2c3d.tmp' failed"

  expect(repeatableText(text)).toBe("time 1700000000000, open '<check>/storage/s1/*.tmp' failed")
})

test.each([
  ['never-syncs-data', 'crashes/flushed-empty-session-survives/raw'],
  ['leaves-stage-when-disk-is-full', 'io-errors/failed-publication-leaves-no-trace/raw'],
])('two runs that fail %s give the same results', async (mutant, id) => {
  const run = async () => (await runSuites({ adapter: sourceOf(mutant), only: [id] })).results

  const [first, second] = await Promise.all([run(), run()])

  expect(first).toMatchObject([{ status: 'failed' }])
  expect(second).toEqual(first)
})
