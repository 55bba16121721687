// Runs each mutant against the checks that cite its rule, and prints which of them catch it.
// Usage: npm run mutants -- [--quick] [--save] [<glob over mutant names and rule ids>...]
//   --quick  As the tests do: stop at one check for each mutant, and one mutant for each check.
//   --save   Keep the catches in known-catches.txt, so that a quick run need not search for them.

import { parseArgs } from 'node:util'
import picomatch from 'picomatch'
import { build } from 'tsdown'
import { mutants } from '../adapters/mutants/index.ts'
import type { Mutant } from '../adapters/mutants/mutant.ts'
import type { Catch } from '../adapters/mutants/runner/catches.ts'
import { readKnownCatches, writeKnownCatches } from '../adapters/mutants/runner/known-catches.ts'
import { type TryPairing, withMutantPool } from '../adapters/mutants/runner/pool.ts'
import { among, gapsIn, pairingsOf, searchCatches } from '../adapters/mutants/runner/search.ts'
import { checks } from '../suites/index.ts'

const { values, positionals: globs } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, save: { type: 'boolean' } },
})
const isChosen = picomatch(globs.length > 0 ? globs : '*')
const chosen = mutants.filter(({ name, rule }) => isChosen(name) || isChosen(rule))
const known = readKnownCatches()

function print({ name, rule }: Mutant, catches: Catch[]): void {
  const lines = catches
    .filter(({ mutant }) => mutant === name)
    .map(({ checkId, observed }) => `${checkId}: ${observed.split('\n')[0]?.slice(0, 80)}`)
  console.log([`${rule} ${name}`, ...(lines.length > 0 ? lines : ['NOT CAUGHT'])].join('\n    '))
}

async function quickly(tryPairing: TryPairing): Promise<Catch[]> {
  const catches = await searchCatches({ checks, mutants: chosen }, known, tryPairing)
  for (const mutant of chosen) print(mutant, catches)
  return catches
}

async function thoroughly(tryPairing: TryPairing): Promise<Catch[]> {
  const runs = chosen.map(async (mutant) => {
    const outcomes = await Promise.all(pairingsOf({ checks, mutants: [mutant] }).map(tryPairing))
    const catches = outcomes.filter((outcome) => outcome !== undefined)
    print(mutant, catches)
    return catches
  })
  return (await Promise.all(runs)).flat()
}

await build({ logLevel: 'error' })
const catches = await withMutantPool(values.quick ? quickly : thoroughly)
if (values.save) {
  const others = pairingsOf({ checks, mutants: mutants.filter((mutant) => !chosen.includes(mutant)) })
  writeKnownCatches([...among(others, known), ...catches])
}

const gaps = gapsIn(catches, { checks: globs.length > 0 ? [] : checks, mutants: chosen })
const proven = new Set(catches.map(({ checkId }) => checkId))
console.log(`\n${chosen.length - gaps.mutants.length} of ${chosen.length} mutants caught, by ${proven.size} checks.`)
for (const name of gaps.mutants) console.log(`No check catches ${name}.`)
for (const id of gaps.checks) console.log(`${id} catches no mutant.`)
if (chosen.length === 0 || gaps.mutants.length + gaps.checks.length > 0) process.exitCode = 1
