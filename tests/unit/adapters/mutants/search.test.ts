import { expect, test } from 'vitest'
import { gapsIn, pairingKey, searchCatches } from '../../../../adapters/mutants/runner/search.ts'

const candidates = {
  checks: [
    { id: 'a', rules: ['R-1'] },
    { id: 'b', rules: ['R-1'] },
    { id: 'c', rules: ['R-2'] },
  ],
  mutants: [
    { name: 'x', rule: 'R-1' },
    { name: 'y', rule: 'R-1' },
    { name: 'z', rule: 'R-2' },
  ],
}
const NO_GAPS = { checks: [], mutants: [] }

/** Both lists hold `<check> <mutant>`. */
async function search(known: string[], catching: string[]) {
  const tried: string[] = []
  const pairings = known.map((line) => ({ checkId: line[0], mutant: line[2] }))
  const catches = await searchCatches(candidates, pairings, async (pairing) => {
    tried.push(pairingKey(pairing))
    return catching.includes(pairingKey(pairing)) ? { ...pairing, observed: '' } : undefined
  })
  return { tried, gaps: gapsIn(catches, candidates) }
}

test('known catches that still hold are all that runs', async () => {
  const known = ['a y', 'b x', 'c z']
  expect(await search(known, known)).toEqual({ tried: known, gaps: NO_GAPS })
})

test('a new check is first tried on a new mutant', async () => {
  expect(await search(['a x', 'c z'], ['a x', 'c z', 'b y'])).toEqual({ tried: ['a x', 'c z', 'b y'], gaps: NO_GAPS })
})

test.each([[[]], [['a x', 'b x', 'd x', 'a w']]])('missing or stale lines change no verdict: %j', async (known) => {
  expect((await search(known, ['a y', 'b y', 'b x', 'c z'])).gaps).toEqual(NO_GAPS)
})

test('a check that no longer fails is a gap, whatever is known, after one try of each pairing', async () => {
  const { tried, gaps } = await search(['a x', 'b y', 'c z'], ['a x', 'c z'])

  expect(gaps).toEqual({ checks: ['b'], mutants: ['y'] })
  expect(tried.toSorted()).toEqual(['a x', 'a y', 'b x', 'b y', 'c z'])
})

test("a check that does not cite the mutant's rule proves nothing", async () => {
  expect((await search(['a z'], ['a z', 'a x', 'b y'])).gaps).toEqual({ checks: ['c'], mutants: ['z'] })
})
