import { expect, test } from 'vitest'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { plantLog } from '../../../../src/logs/bytes/encode.ts'
import { terminal } from '../../../../src/report/reporters/terminal/terminal.ts'
import { view } from '../../../support/reports.ts'
import { scratch } from '../../../support/scratch.ts'
import { logOf, turn } from '../../../support/stores.ts'

const title = (seq: number, text: string) => ({
  type: 'session/title',
  seq,
  time: 1,
  data: { title: text, messageSeqs: [], source: { kind: 'user' } },
})
const ROWS = [...turn(1), ...turn(2), title(4, 'Old plan'), title(5, 'New plan')]
const UNKNOWN = { type: 'acme/note', seq: 6, time: 1, data: {} }
const LABEL = { started: '2026-03-04T05:06:07.000Z', folder: '/srv', turns: 2 }

async function stored(version: number, rows: object[], createdAt = Date.parse(LABEL.started)) {
  const root = scratch()
  await plantLog(root, logOf(version, rows, { createdAt }), 'zstd')
  return { root }
}

const labelOf = async (root: string, titles?: boolean) =>
  (await audit({ root, target: 4, titles })).results[0]!.details.conversation

test.for([0, 4])('a session of v%i is named by date, folder and turns, whether it opens or not', async (version) => {
  for (const rows of [ROWS, [...ROWS, UNKNOWN]]) {
    const { root } = await stored(version, rows)
    expect(await labelOf(root)).toEqual(LABEL)
    expect(await labelOf(root, true)).toEqual({ ...LABEL, title: 'New plan' })
  }
})

test('the terminal shows it with a failure', async () => {
  const { root } = await stored(4, [...ROWS, UNKNOWN])
  expect(await terminal(await audit({ root, target: 4 }), view)).toContain('2026-03-04 05:06 UTC, /srv, 2 turns')
})

test('a time that no date can hold is left out', async () => {
  const { root } = await stored(4, ROWS, Number.MAX_SAFE_INTEGER)
  expect(await labelOf(root)).toEqual({ folder: '/srv', turns: 2 })
})
