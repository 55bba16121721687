// An edge does not pass unjudged, and its report shows nothing of the user's fixtures.

import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { checkEdge } from '../../../../src/jobs/edge/check.ts'
import { scratch } from '../../../support/scratch.ts'
import { log, unsupported } from '../gate/logs.ts'
import { changingPlanMode, codesIn, mapping, sound, withCodec } from './edges.ts'

const refusal = (message) => Object.assign(new Error(message), { name: 'SessionFormatUnsupportedMigrationError' })
const refusingAll = {
  ...sound,
  migration: {
    ...sound.migration,
    createStage: () => {
      throw refusal('later')
    },
  },
}

async function check(module, only, { except = {}, ...options }: any = {}) {
  return (await checkEdge({ edge: { module, except }, target: 4, only, ...options })).results
}
const failures = (results) =>
  results.filter(({ status }) => status === 'failed').map((each) => `${each.id} ${codesIn(each)}`)

describe('nothing is judged', () => {
  test('if the edge refuses every log, whether history is left out or excepted', async () => {
    const hollow = ['dense-seqs nothing-judged']
    expect(failures(await check(refusingAll, ['dense-seqs']))).toEqual(hollow)
    expect(failures(await check(refusingAll, ['history', 'dense-seqs'], { except: { history: 'later' } }))).toEqual(
      hollow,
    )
    expect(failures(await check(refusingAll, ['history', 'dense-seqs']))).toEqual([
      'history sound-log-refused,history-refused',
    ])
  })

  test('if it empties every log', async () => {
    expect(
      codesIn(
        (
          await check(
            mapping(() => []),
            ['history'],
          )
        )[0],
      ),
    ).toContain('nothing-judged')
  })

  test('if no fixture that was named is sound, or a path has none', async () => {
    const cwd = scratch({ 'a/session.jsonl': unsupported, 'b/README': '' })
    expect(failures(await check(sound, ['dense-seqs'], { cwd, paths: ['a'] }))).toEqual(['dense-seqs nothing-judged'])
    await expect(check(sound, ['dense-seqs'], { cwd, paths: ['a', 'b'] })).rejects.toThrow(
      /no session\*\.jsonl fixture in .*b\./,
    )
  })
})

describe("of a user's fixture", () => {
  const PROSE = 'my landlord is called Zebulon'
  const rows = [{ type: PROSE, ignorable: true, data: { [PROSE]: PROSE, pin: 48151623 } }]
  const isOurs = (event) => event.type !== PROSE
  let calls = 0

  test.each([
    [
      'history',
      mapping((event) => {
        if (isOurs(event)) return event
        throw new Error(`cannot map ${JSON.stringify(event)} ${PROSE}`)
      }),
    ],
    [
      'history',
      mapping((event) => {
        if (isOurs(event)) return event
        throw refusal(event.data[PROSE])
      }),
    ],
    [
      'deterministic',
      mapping((event) =>
        isOurs(event) ? event : { ...event, data: { ...event.data, pin: event.data.pin + (calls++ % 2) } },
      ),
    ],
    ['conversation', mapping((event) => (isOurs(event) ? event : { ...event, data: {} }))],
  ])('the law %s shows no text and no value', async (law, module) => {
    const cwd = scratch({ 'session.v4.jsonl': log(4, rows) })
    const results = await check(module, [law], { cwd, paths: ['.'] })
    expect(results[0]!.findings).not.toEqual([])
    expect(JSON.stringify(results)).not.toMatch(/landlord|Zebulon|4815162/)
  })
})

test('a finding keeps its digest under another seed, and loses it with a further fault', async () => {
  const storing = (change) =>
    withCodec(
      { encodeEvent: (event) => sound.targetCodec.encodeEvent(change(event)) },
      changingPlanMode(() => ({ extra: 1 })),
    )
  const dropExtra = (event) => JSON.parse(JSON.stringify(event), (key, value) => (key === 'extra' ? undefined : value))
  const cutText = (event) =>
    JSON.parse(JSON.stringify(dropExtra(event)), (key, value) => (key === 'title' ? 'x' : value))
  const digest = async (change, seed) =>
    (await check(storing(change), ['round-trip'], { seed }))[0]!.findings.find(
      ({ code }) => code === 'successor-differs',
    )!.digest
  const accepted = await digest(dropExtra, 1)
  expect(await digest(dropExtra, 2)).toBe(accepted)
  expect(await digest(cutText, 1)).not.toBe(accepted)
})

test('counterexamples are not saved into a store', async () => {
  const cwd = scratch({ 'store/--srv--/s1/session.jsonl': log() })
  await expect(check(refusingAll, ['history'], { cwd, save: 'store' })).rejects.toThrow('inside the session store')
  expect(readdirSync(join(cwd, 'store'))).toEqual(['--srv--'])
})
