// What does and what does not put a log out of a repair's reach.

import { expect, test } from 'vitest'
import { codes, createHome, outcomes, plain, S, turns, withBlankLine } from './homes.ts'

const V4 = `${S}/session.v4.jsonl`

test('a log that needs more corrections than the limit is left as it is', async () => {
  const rows = Array.from({ length: 60_001 }, (_, seq) => ({ type: 'acme/note', seq, time: 0, data: {} }))
  const home = createHome({ [V4]: plain({ header: turns(4, 0).header, rows }) })
  const before = home.files()

  const report = await home.write()

  expect([outcomes(report), home.files()]).toEqual([['not-repairable'], before])
  expect(codes(report)).toContain('too-many-corrections')
})

test('a v4 reply that differs from its stream, which DSH allows, does not stop a repair', async () => {
  const log = turns(4, 2)
  log.rows.find(({ type }) => type === 'assistant/message').data.message.content = [{ type: 'text', text: 'Edited' }]
  const home = createHome({ [V4]: withBlankLine(log) })

  expect(outcomes(await home.write())).toEqual(['repaired'])
  expect(home.files()[V4]).toContain('Edited')
})
