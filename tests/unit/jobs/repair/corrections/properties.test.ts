import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sessionFamilies, sessions } from '../../../../../src/generators/index.ts'
import { audit } from '../../../../../src/jobs/audit/audit.ts'
import { repair } from '../../../../../src/jobs/repair/repair.ts'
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
import { createStore } from '../../../../support/stores.ts'

/** The two variables are for a longer run by hand. */
const RUNS = {
  seed: Number(process.env.DSH_REPAIR_SEED ?? 1),
  numRuns: Number(process.env.DSH_REPAIR_CASES ?? 4),
  endOnFailure: true,
}
const VERSIONS = [0, 1, 2, 3, 4]
const NAMES = Object.keys(REPAIRABLE)
const choices = fc.noBias(fc.array(fc.nat(), { minLength: 8, maxLength: 8 }))
const faults = fc.noBias(fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 4 }))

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

const STORES = VERSIONS.flatMap((version) =>
  (['none', 'zstd'] as const).map((encoding) => [version, encoding] as const),
)

test.each(STORES)(
  'one to four faults in each log of a v%i family, stored as %s, leave every message',
  async (version, encoding) => {
    const property = fc.asyncProperty(
      sessionFamilies(version),
      faults,
      choices,
      async ({ parent, children }, names, picks) => {
        const store = createStore(encoding)
        const options = { root: store.root, target: 4, jobs: 1 }
        const family = [parent, ...children].map((sound) => ({ sound, log: withFaults(sound, names, picks) }))
        for (const { log } of family) await store.plant(log)

        const { results } = await repair({ ...options, write: true })

        const outcomes = family.map(({ log }) => (log.faults.length > 0 ? 'repaired' : 'sound'))
        expect(results.map(({ details }) => details.outcome).sort(), names.join()).toEqual(outcomes.sort())
        for (const { sound, log } of family) {
          const events = await store.events(log.id)
          expect(conversationOf(events), names.join()).toEqual(conversationOf(eventsOf(sound)))
          expect(addedTexts(events)).toEqual(addedTexts(log.rows))
        }
        const findings = (await audit(options)).results.flatMap((result) => result.findings)
        expect(
          findings.filter(({ severity }) => severity !== 'note'),
          names.join(),
        ).toEqual([])
      },
    )
    await fc.assert(property, RUNS)
  },
  600_000,
)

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
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 20 })
    expect([...outcomes]).toEqual(expect.arrayContaining(['corrected', 'not-repairable']))
  },
  600_000,
)
