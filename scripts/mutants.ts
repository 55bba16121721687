// Runs each mutant against the checks that cite its rule, and prints which of them catch it.
// Usage: npm run mutants -- [--quick] [<glob over mutant names and rule ids>...]

import { parseArgs } from 'node:util'
import picomatch from 'picomatch'
import { build } from 'tsdown'
import { mutants } from '../adapters/mutants/index.ts'
import { runMutants, type MutantResult } from '../adapters/mutants/runner/run.ts'
import { checks } from '../suites/index.ts'

const { values, positionals: globs } = parseArgs({ allowPositionals: true, options: { quick: { type: 'boolean' } } })
const isChosen = picomatch(globs.length > 0 ? globs : '*')
const chosen = mutants.filter(({ name, rule }) => isChosen(name) || isChosen(rule))

function print({ name, rule, catches }: MutantResult): void {
  const lines = catches.map(({ checkId, observed }) => `${checkId}: ${observed.split('\n')[0]?.slice(0, 80)}`)
  console.log([`${rule} ${name}`, ...(lines.length > 0 ? lines : ['NOT CAUGHT'])].join('\n    '))
}

await build({ logLevel: 'error' })
const results = await runMutants(chosen, { quick: values.quick, onResult: print })

const escaped = results.filter(({ catches }) => catches.length === 0)
const proven = new Set(results.flatMap(({ catches }) => catches.map(({ checkId }) => checkId)))
const unproven = globs.length > 0 ? [] : checks.filter(({ id }) => !proven.has(id))
console.log(`\n${results.length - escaped.length} of ${results.length} mutants caught, by ${proven.size} checks.`)
for (const { name } of escaped) console.log(`No check catches ${name}.`)
for (const { id } of unproven) console.log(`${id} catches no mutant.`)
if (results.length === 0 || escaped.length + unproven.length > 0) process.exitCode = 1
