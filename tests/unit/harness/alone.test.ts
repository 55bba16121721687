import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import { expect, it } from 'vitest'
import { alone } from '../../../src/harness/pool/alone.ts'

it('a task that runs alone has no other beside it, and the rest still overlap', async () => {
  const limit = pLimit(2)
  const seen: string[] = []
  const task = (name: string) => async () => {
    seen.push(`+${name}`)
    await setImmediate()
    seen.push(`-${name}`)
  }
  await Promise.all([
    limit(task('a')),
    alone(limit, task('b')),
    alone(limit, task('c')),
    limit(task('d')),
    limit(task('e')),
  ])
  expect(seen.join(' ')).toBe('+a -a +b -b +c -c +d +e -d -e')
})
