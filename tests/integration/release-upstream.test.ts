// The release check on files that DSH published.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { release } from '../../src/jobs/release/release.ts'
import { canonical, digestOf, reachable } from '../../src/jobs/release/schema/canonical.ts'
import { changeRecord, INVENTORY, json, RECORDS, WRITER } from '../support/checkout.ts'
import { required } from '../support/environment.ts'
import { scratch } from '../support/scratch.ts'

const upstream = (path: string) => readFileSync(join(required('DSH_UPSTREAM_RELEASE'), path), 'utf8')
const CHAIN = ['catalog', 'v0-to-v1', 'v1-to-v2']

async function failures(writer: number, names: string[]) {
  const manifests = names.map((name) => [
    `packages/session/session-format-${name}/package.json`,
    upstream(`manifests/session-format-${name}.json`),
  ])
  const cwd = scratch({ [WRITER]: `export const SESSION_FORMAT_VERSION = ${writer}`, ...Object.fromEntries(manifests) })
  const { results } = await release({ cwd, only: ['edges/chain', '**/manifest', 'catalog/dependencies'] })
  return results
    .filter(({ status }) => status === 'failed')
    .map(({ id, findings }) => `${id}: ${findings.map(({ message }) => message).join('; ')}`)
}

test('the published manifests are a complete chain for writer 2', async () => {
  expect(await failures(2, CHAIN)).toEqual([])
})

test('a later edge breaks the chain at writer 2, and is missing from the catalog at either writer', async () => {
  const lacking = 'catalog/dependencies: dependencies lacks @deepseek-ai/dsh-session-format-v2-to-v3'
  expect(await failures(2, [...CHAIN, 'v2-to-v3'])).toEqual([
    expect.stringContaining('does not end at the writer'),
    lacking,
  ])
  expect(await failures(3, [...CHAIN, 'v2-to-v3'])).toEqual([lacking])
})

test('the record that added workspace/changes is rightly same-version', async () => {
  const id = '2026-09-14-workspace-changes-event'
  const snapshot = upstream(`snapshots/${id}.schema.json`)
  const record = changeRecord(id, [[JSON.parse(snapshot).roots[0], null]])
  const cwd = scratch({ ...record, [`${RECORDS}/${id}.schema.json`]: snapshot, [INVENTORY]: snapshot })
  expect((await release({ cwd, only: ['schema/records', 'schema/acknowledged'] })).results).toMatchObject([
    {
      status: 'passed',
      details: { decision: 'same-version', schemaChanges: [{ kind: 'root-added', breaking: false }] },
    },
    { status: 'passed' },
  ])
})

test('the node table without its optional member has the digest of the v4 checkpoint, and adding it is compatible', async () => {
  const after = upstream('snapshots/2026-10-13-deepseek-search-thinking.schema.json')
  const {
    roots: [root],
    nodes: table,
  } = JSON.parse(after.replace(/\{"name":"thinking".*?\},/, ''))
  const nodes = canonical(reachable(root.digest.slice(0, 16), (key) => table[key])!)
  const digest = digestOf(nodes)
  expect(digest).toBe('cf6e3aaf1e2de6480aa0157730a41b9a492108a55304100b0f7e112711dd4331')

  const before = json({ formatVersion: 1, roots: [{ ...root, digest, schema: { root: 0, nodes } }], types: [] })
  const { summary, results } = await release({ cwd: scratch({ before, after }), before: 'before', after: 'after' })
  expect(summary).toMatchObject({ passed: 2, failed: 0 })
  expect(results[1]?.details).toEqual({
    before: digest,
    after: root.digest,
    decision: 'same-version',
    schemaChanges: [{ kind: 'optional-property-added', path: `${root.key}.data.body.thinking`, breaking: false }],
  })
})
