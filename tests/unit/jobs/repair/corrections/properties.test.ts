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
  withFaults,
} from '../../../../support/repairable.ts'

const RUNS = {
  seed: Number(process.env.DSH_REPAIR_SEED ?? 1),
  numRuns: Number(process.env.DSH_REPAIR_CASES ?? 25),
  endOnFailure: true,
}
const VERSIONS = [0, 1, 2, 3, 4]
const NAMES = Object.keys(REPAIRABLE)
const choices = fc.noBias(fc.array(fc.nat(), { minLength: 8, maxLength: 8 }))
const faults = fc.noBias(fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 4 }))

async function expectBroughtBack(sound, names, picks) {
  const log = withFaults(sound, names, picks)
  const mended = await mend(log)
  expect([mended.outcome, mended.flaws, mended.harm], log.faults.join()).toEqual(['mended', undefined, undefined])
  expect(mended.corrections.length > 0, log.faults.join()).toBe(log.faults.length > 0)
  const events = expectSound(mended)
  expectReplayable(events)
  expect(mended.remaining, log.faults.join()).toEqual([])
  expect(conversationOf(events), log.faults.join()).toEqual(conversationOf(eventsOf(sound)))
  expect(addedTexts(mended.rows)).toEqual(addedTexts(log.rows))
  const again = await mend(mended)
  expect([again.corrections, again.rows]).toEqual([[], mended.rows])
  return log.faults
}

test('each fault is corrected in each format that can have it', async () => {
  const placed = new Set()
  for (const version of VERSIONS) {
    const logs = fc
      .sample(sessionFamilies(version), { seed: 3, numRuns: 30 })
      .flatMap(({ parent, children }) => [parent, ...children])
    for (const name of NAMES) {
      const sound = logs.find((log) => withFaults(log, [name], [0]).faults.length > 0)
      if (sound) placed.add((await expectBroughtBack(sound, [name], [0]))[0])
    }
  }
  expect(placed).toEqual(new Set(NAMES))
})

test.each(VERSIONS)(
  'one to four faults in each log of a v%i family leave every message',
  async (version) => {
    const property = fc.asyncProperty(
      sessionFamilies(version),
      faults,
      choices,
      async ({ parent, children }, names, picks) => {
        for (const sound of [parent, ...children]) await expectBroughtBack(sound, names, picks)
      },
    )
    await fc.assert(property, RUNS)
  },
  600_000,
)

/** Every text of a message, in whatever shape the row has. */
const textsIn = (rows) =>
  rows
    .filter((row) => row.surfaceOp)
    .flatMap(
      ({ data }) =>
        JSON.stringify(data?.message?.content ?? data?.content ?? '').match(/"text":"(?:[^"\\]|\\.)+"/g) ?? [],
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
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 4 })
    expect([...outcomes]).toEqual(expect.arrayContaining(['corrected', 'not-repairable']))
  },
  600_000,
)
