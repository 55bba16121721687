// What a baseline pins of a check that injects a fault at every step.

import { expect, test } from 'vitest'
import { fail } from '../../../src/harness/failure.ts'
import { explore } from '../../../suites/support/faults/explore.ts'

/** `losses` has what is observed after a fault in each operation, if anything is wrong. */
async function explored(losses: Record<string, string | Error>) {
  const context: any = { withFreshStorage: (body) => body(context) }
  const steps: any[] = ['open', 'write', 'sync'].map((operation) => ({ operation, phase: 'before-naming' }))
  let last
  const { failure } = await explore(
    context,
    steps,
    () => [true],
    async ({ step }) => {
      const observed = losses[(last = step.operation)]
      if (observed instanceof Error) throw observed
      if (observed) fail({ observed })
    },
  ).catch((error) => error)
  return { ...failure, last }
}

test('the first failure is shown with its own calls, and any further one changes the digest', async () => {
  const further = [{}, { sync: 'a stage is left' }, { sync: 'the log is gone' }, { write: new Error('no log') }]
  const results = await Promise.all(further.map((more) => explored({ open: 'a stage is left', ...more })))

  for (const result of results) expect(result).toMatchObject({ observed: 'a stage is left', last: 'open' })
  expect(new Set(results.map(({ digest }) => digest)).size).toBe(further.length)
})

test('inodes, times and temporary names do not change it', async () => {
  const one = await explored({ open: 'lost', sync: 'inode 12, at 1700000000, in /tmp/a/b/s.0f3a9c41.tmp' })
  const two = await explored({ open: 'lost', sync: 'inode 97, at 1700000555, in /var/c/s.77be01d2.tmp' })
  expect(one.digest).toMatch(/^\w{16}$/)
  expect(two.digest).toBe(one.digest)
})
