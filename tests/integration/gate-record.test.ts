// Records DSH's own sessions, after giving them back the kind of ids and paths that a real machine would.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { gate, record } from '../../src/jobs/index.ts'
import { plantLog } from '../../src/logs/bytes/encode.ts'
import { required } from '../support/environment.ts'
import { scratch } from '../support/scratch.ts'

const corpus = required('DSH_UPSTREAM_CORPUS')
const CWD = '/home/private-user/private project'
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/

const uuidFor = (token: string) =>
  createHash('md5')
    .update(token)
    .digest('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')

test.each([false, true])('with keepText %s, no path or id is left, and each recording restores', async (keepText) => {
  const cwd = scratch()
  const restored = (await gate({ cwd: corpus, target: 4 })).results.filter(({ status }) => status === 'passed')
  expect(restored).toHaveLength(125)
  for (const [index, { id, details }] of restored.entries()) {
    const text = readFileSync(join(corpus, id), 'utf8')
      .replaceAll('{{cwd}}', CWD)
      .replaceAll(/\{\{(?:\w+:\d+|\w+Id)\}\}/g, uuidFor)
    const { header, rows } = await loadFixture(Buffer.from(text))
    const log = { id: String(header.id), version: details.sourceVersion!, header, rows }
    const session = await plantLog(join(cwd, `store-${index}`), log, 'none')

    const [result] = (await record({ cwd, session, scenario: `recorded/${index}`, target: 4, keepText })).results
    expect({ id, result }).toMatchObject({ id, result: { status: 'passed', details: { events: details.events } } })
    const recorded = readFileSync(join(cwd, result!.id), 'utf8')
    // Joining the pieces of each stream shows what was cut across them.
    expect({
      id,
      leak: new RegExp(`private.user|private project|${UUID.source}`).exec(recorded.replaceAll('","', ''))?.[0],
    }).toEqual({ id })
  }
  expect((await gate({ cwd, paths: ['recorded'], target: 4 })).summary).toMatchObject({ passed: 125, failed: 0 })
})
