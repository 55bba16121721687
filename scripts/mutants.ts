// Runs each mutant against the checks that cite its rule, and prints which of them catch it.
// Usage: npm run mutants [-- <glob over mutant names and rule ids>...]

import { build } from 'tsdown'
import picomatch from 'picomatch'
import { hunt, type Quarry } from '../adapters/mutants/hunt/hunt.ts'
import { mutants } from '../adapters/mutants/index.ts'
import { checks } from '../suites/index.ts'

const globs = process.argv.slice(2)
const isChosen = picomatch(globs.length > 0 ? globs : '*')
const chosen = mutants.filter(({ name, rule }) => isChosen(name) || isChosen(rule))

function print({ name, rule, caughtBy }: Quarry): void {
  console.log([`${rule} ${name}`, ...(caughtBy.length > 0 ? caughtBy : ['NOT CAUGHT'])].join('\n    '))
}

await build({ logLevel: 'error' })
const quarries = await hunt(chosen, { onQuarry: print })

const escaped = quarries.filter(({ caughtBy }) => caughtBy.length === 0)
const proven = new Set(quarries.flatMap(({ caughtBy }) => caughtBy))
const unproven = globs.length > 0 ? [] : checks.filter(({ id }) => !proven.has(id))
console.log(`\n${quarries.length - escaped.length} of ${quarries.length} mutants caught, by ${proven.size} checks.`)
for (const { name } of escaped) console.log(`No check catches ${name}.`)
for (const { id } of unproven) console.log(`${id} catches no mutant.`)
if (quarries.length === 0 || escaped.length + unproven.length > 0) process.exitCode = 1
