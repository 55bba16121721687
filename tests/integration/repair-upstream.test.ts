import { join } from 'node:path'
import { glob } from 'tinyglobby'
import { expect, test } from 'vitest'
import { tally } from '../../src/base/collections.ts'
import { audit } from '../../src/jobs/audit/audit.ts'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { repair } from '../../src/jobs/repair/repair.ts'
import { plantLog } from '../../src/logs/bytes/encode.ts'
import { required } from '../support/environment.ts'
import { scratch } from '../support/scratch.ts'

test("DSH's own fixtures that it refuses as stored logs are brought back, or explained", async () => {
  const corpus = required('DSH_UPSTREAM_CORPUS')
  const fates: string[] = []
  for (const name of (await glob('**/session*.jsonl', { cwd: corpus })).sort()) {
    const { header, rows } = await loadFixture(join(corpus, name))
    const options = { root: scratch(), target: 4, jobs: 1 }
    await plantLog(options.root, { id: String(header.id), version: Number(header.version ?? 0), header, rows }, 'zstd')
    if ((await audit(options)).summary.failed === 0) continue

    const [{ details, findings }] = (await repair({ ...options, write: true })).results

    const isRepaired = details.outcome === 'repaired'
    fates.push(isRepaired ? 'repaired' : findings[0].code)
    expect((await audit(options)).results[0].details.resumes, name).toBe(isRepaired)
    if (!isRepaired) expect(findings[0], name).toMatchObject({ line: expect.any(Number), hint: expect.any(String) })
  }
  expect(Object.fromEntries(tally(fates))).toEqual({
    repaired: 42,
    'invalid-header': 12,
    'outside-step': 4,
    'invalid-seq-list': 1,
    'prompt-outside-step': 1,
    'unknown-event-type': 1,
  })
})
