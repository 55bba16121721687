import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { refresh } from '../../../../src/jobs/record/refresh.ts'
import { checkRefreshed } from '../../../../src/jobs/record/refreshed.ts'
import { commitAll } from '../../../support/checkout.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, log, outline, turn, unsupported } from '../gate/logs.ts'

const ours = catalogFor(referenceCatalog(), [])
/** Writes another header than ours, as a catalog may before its edge is mended. */
const early = {
  ...ours,
  encodeCurrentHeader: (header, cut) => ({ ...ours.encodeCurrentHeader(header, cut), createdAt: 99 }),
}
const current = (name: string) => `s/${name}/session.v4.jsonl`

function project(names: string[], settings = {}) {
  const cwd = scratch(Object.fromEntries(names.map((id) => [`s/${id}/session.jsonl`, log(0, turn(), { id })])))
  const options = { cwd, config: { dir: cwd, gate: { scenarios: ['s/*', 'absent/*'], ...settings } } }
  const at = (id: string) => join(cwd, id)
  return {
    cwd,
    at,
    read: (id: string) => readFileSync(at(id), 'utf8'),
    refreshed: async (more = {}) => outline(await refresh({ ...options, scenarios: ['s'], ...more })),
    checked: async (more = {}) => outline(await checkRefreshed({ ...options, ...more })),
  }
}

test('a role is due until it is refreshed, unless it is pinned', async () => {
  const { refreshed, checked } = project(['due', 'kept'], { pinned: ['s/kept'] })
  const kept = { 's/kept/session.jsonl': 'skipped pinned' }
  const seen: string[] = []
  expect(await checked({ onProgress: ({ id }) => seen.push(id) })).toEqual({
    's/due/session.jsonl': 'failed refresh-due',
    ...kept,
  })
  expect(seen).toHaveLength(2)
  expect(await refreshed()).toEqual({ [current('due')]: 'passed', ...kept })
  expect(await checked()).toEqual({ [current('due')]: 'passed', ...kept })
  expect(await refreshed()).toEqual({ [current('due')]: 'passed', ...kept })
})

test('only what refresh wrote, and nobody has changed, is compared with its source', async () => {
  const { at, read, refreshed, checked } = project(['crlf', 'damaged', 'orphan', 'refused', 'rerun'])
  await refreshed({ catalog: early })
  writeFileSync(at(current('crlf')), `\uFEFF${read(current('crlf')).replaceAll('\n', '\r\n\r\n')}`)
  writeFileSync(at(current('damaged')), '{')
  writeFileSync(at(current('rerun')), log(4))
  writeFileSync(at('s/refused/session.jsonl'), unsupported)
  rmSync(at('s/orphan/session.jsonl'))
  expect(await checked()).toEqual({
    [current('crlf')]: 'failed refreshed-stale',
    [current('damaged')]: 'passed',
    [current('orphan')]: 'passed',
    [current('refused')]: 'failed refreshed-stale',
    [current('rerun')]: 'passed',
  })
})

test('a stale generation is rewritten only when asked, and never once it is released, even if it has moved', async () => {
  const { cwd, at, read, refreshed, checked } = project(['old-name', 'released', 'unreleased'])
  const before = commitAll(cwd)
  await refreshed({ catalog: early, scenarios: ['s/old-name', 's/released'] })
  const against = commitAll(cwd)
  renameSync(at('s/old-name'), at('s/moved'))
  await refreshed({ catalog: early })

  expect((await refreshed())[current('unreleased')]).toBe('passed refreshed-stale')
  await expect(refreshed({ rewrite: true })).rejects.toMatchObject(cannotRun(/must know what was released/))
  expect(read(current('unreleased'))).toContain('"createdAt":99')

  expect(await refreshed({ rewrite: true, against })).toEqual({
    [current('moved')]: 'failed refreshed-released',
    [current('released')]: 'failed refreshed-released',
    [current('unreleased')]: 'passed',
  })
  expect(Object.values(await checked())).toEqual(['failed refreshed-stale', 'failed refreshed-stale', 'passed'])
  await refreshed({ rewrite: true, against: before })
  expect(Object.values(await checked())).toEqual(['passed', 'passed', 'passed'])
})

test('a note that cannot be read stops the job, and is named', async () => {
  const { at, checked } = project(['a'])
  writeFileSync(at('s/a/refreshed.json'), '{ "session.v4.jsonl": 1 }')
  await expect(checked()).rejects.toMatchObject(cannotRun(/refreshed\.json/))
})
