// Lets `run` kill a seeded sample of mechanical mutants, and prints each that survives. docs/contract.md has the method.
// Usage: npm run mutants:mechanical -- [--seed <n>] [--sample <n>] [--budget <seconds>] [<id>...]
//   --budget  Leaves a mutant undecided once its checks have had this long. Read it, and give its id to run it to the end.

import { readFileSync, writeFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import fc from 'fast-check'
import pLimit from 'p-limit'
import { tally } from '../../src/base/collections.ts'
import { CannotRunError } from '../../src/base/job.ts'
import type { CheckOutline } from '../../src/harness/plan.ts'
import { withRunner } from '../../src/harness/run.ts'
import type { Runner } from '../../src/harness/runner.ts'
import type { MutantChoice } from './adapter.ts'
import { ADAPTER, buildMutants, type MechanicalMutant, OUTPUT, type Subject } from './build.ts'

interface Reach {
  check: CheckOutline
  seconds: number
  mutants: Set<string>
}

type Fate = 'killed' | 'survived' | 'not reached' | 'undecided'

/** A mutant often hangs, and no call of a sound provider here takes nearly this long. */
const TIMEOUT_MS = 8000

const { values, positionals: ids } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    sample: { type: 'string', default: '200' },
    budget: { type: 'string', default: 'Infinity' },
  },
})

function withMutant<Value>(argument: MutantChoice, use: (runner: Runner) => Promise<Value>): Promise<Value> {
  return withRunner(
    {
      adapter: { kind: 'module', path: ADAPTER, argument },
      jobs: 1,
      timeoutMs: argument.mutant ? TIMEOUT_MS : undefined,
    },
    use,
  )
}

/** Runs every check on the sound provider, and gives them with the quickest first. */
function measureReach(subject: Subject): Promise<Reach[]> {
  const coverageFile = join(OUTPUT, `${subject}.reached`)
  return withMutant({ subject, coverageFile }, async (runner) => {
    const reaches: Reach[] = []
    for (const check of (await runner.plan()).checks.filter(({ skip }) => !skip)) {
      const start = performance.now()
      if ((await runner.run(check)).status === 'failed') throw new Error(`${check.id} fails on the sound ${subject}.`)
      const mutants = new Set(readFileSync(coverageFile, { encoding: 'utf8', flag: 'a+' }).split('\n'))
      reaches.push({ check, seconds: (performance.now() - start) / 1000, mutants })
      writeFileSync(coverageFile, '')
    }
    return reaches.sort((a, b) => a.seconds - b.seconds)
  })
}

async function fateOf({ id, subject }: MechanicalMutant, reaches: Reach[]): Promise<[Fate, string?]> {
  const reaching = reaches.filter(({ mutants }) => mutants.has(id))
  if (reaching.length === 0) return ['not reached']
  const deadline = performance.now() + Number(values.budget) * 1000
  return withMutant({ subject, mutant: id }, async (runner): Promise<[Fate, string?]> => {
    for (const { check } of reaching) {
      if (performance.now() > deadline) return ['undecided']
      if ((await runner.run(check)).status === 'failed') return ['killed', check.id]
    }
    return ['survived']
  }).catch((error: unknown) =>
    error instanceof CannotRunError ? ['killed', 'it cannot be run'] : Promise.reject(error),
  )
}

const all = await buildMutants()
const size = Math.min(Number(values.sample), all.length)
const drawn = fc.noBias(fc.shuffledSubarray(all, { minLength: size, maxLength: size }))
const chosen =
  ids.length > 0
    ? all.filter(({ id }) => ids.includes(id))
    : fc.sample(drawn, { seed: Number(values.seed), numRuns: 1 })[0]!

const limit = pLimit(availableParallelism())
const subjects = [...new Set(chosen.map(({ subject }) => subject))]
const reaches = new Map(subjects.map((subject) => [subject, limit(measureReach, subject)]))
async function judge(mutant: MechanicalMutant): Promise<Fate> {
  const [fate, check] = await fateOf(mutant, await reaches.get(mutant.subject)!)
  console.log(`${fate} ${mutant.id} ${check ? `by ${check}` : mutant.description}`)
  return fate
}
const fates = await Promise.all(chosen.map((mutant) => limit(judge, mutant)))
console.log(
  `\nOf ${chosen.length} in ${all.length} mutants: ${tally(fates)
    .map(([fate, count]) => `${count} ${fate}`)
    .join(', ')}.`,
)
