// Prints the seconds that `checkSession` takes on a v4 log: the median of the five calls after the one that loads it.

import { ok } from 'node:assert'
import { readFileSync } from 'node:fs'
import { checkSession, type SessionLike } from 'dsh-session-conformance'

const lines = readFileSync(process.argv[2]!, 'utf8').trimEnd().split('\n')
const [header, ...events] = lines.map((line) => JSON.parse(line) as SessionLike['header'])

const seconds: number[] = []
while (seconds.length < 6) {
  const start = performance.now()
  const { results } = await checkSession({ header: header!, events })
  seconds.push((performance.now() - start) / 1000)
  ok(results[0]?.status === 'passed')
}
console.log(seconds.slice(1).sort((a, b) => a - b)[2])
