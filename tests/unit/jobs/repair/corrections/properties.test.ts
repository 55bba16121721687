import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sessionFamilies, sessions } from '../../../../../src/generators/index.ts'
import { damage } from '../../../../support/damage.ts'
import {
  addedTexts,
  conversationOf,
  eventsOf,
  expectReplayable,
  expectSound,
  mend,
  REPAIRABLE,
  RUNS,
  textsIn,
  VERSIONS,
  withFaults,
} from '../../../../support/repairable.ts'

const NAMES = Object.keys(REPAIRABLE)

async function expectBroughtBack(sound, name) {
  const log = withFaults(sound, [name], [0])
  const mended = await mend(log)
  expect([mended.outcome, mended.flaws, mended.harm], name).toEqual(['mended', undefined, undefined])
  expect(mended.corrections, name).not.toEqual([])
  const events = expectSound(mended)
  expectReplayable(events)
  expect(mended.remaining, name).toEqual([])
  expect(conversationOf(events), name).toEqual(conversationOf(eventsOf(sound)))
  expect(addedTexts(mended.rows)).toEqual(addedTexts(log.rows))
  const again = await mend(mended)
  expect([again.corrections, again.rows]).toEqual([[], mended.rows])
  return name
}

test('each fault is corrected in each format that can have it', async () => {
  const placed = new Set()
  for (const version of VERSIONS) {
    const logs = fc
      .sample(sessionFamilies(version), { seed: 3, numRuns: 30 })
      .flatMap(({ parent, children }) => [parent, ...children])
    for (const name of NAMES) {
      const sound = logs.find((log) => withFaults(log, [name], [0]).faults.length > 0)
      if (sound) placed.add(await expectBroughtBack(sound, name))
    }
  }
  expect(placed).toEqual(new Set(NAMES))
})

test.each(VERSIONS)(
  'half characters in the messages and streams of a v%i log are replaced in both',
  async (version) => {
    const logs = fc.sample(sessions(version, { awkward: true }), { seed: RUNS.seed, numRuns: RUNS.numRuns * 6 })
    const codes = new Set()
    for (const log of logs) {
      const mended = await mend(log)
      expect([mended.outcome, mended.flaws, mended.harm]).toEqual(['mended', undefined, undefined])
      expectReplayable(expectSound(mended))
      expect(mended.remaining.map(({ code }) => code)).not.toContain('lone-surrogate')
      for (const { code } of mended.corrections) codes.add(code)
    }
    expect(codes).toContain('lone-surrogate')
  },
  600_000,
)

test.each(VERSIONS)(
  'any damage to a v%i log gives a sound log with every message, or nothing',
  async (version) => {
    const outcomes = new Set()
    const property = fc.asyncProperty(
      sessions(version),
      fc.noBias(fc.infiniteStream(fc.nat())),
      fc.integer({ min: 1, max: 3 }),
      async (sound, picks, count) => {
        const { events: rows } = damage(sound.rows, picks, count)
        const mended = await mend({ header: sound.header, rows })
        outcomes.add(mended.corrections?.length > 0 ? 'corrected' : mended.outcome)
        if (mended.outcome !== 'mended') return
        expectSound(mended)
        const result = JSON.stringify(mended.rows)
        expect(textsIn(rows).filter((each) => !result.includes(each))).toEqual([])
      },
    )
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 20 })
    expect([...outcomes]).toEqual(expect.arrayContaining(['corrected', 'not-repairable']))
  },
  600_000,
)
