import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sessionFamilies, sessions } from '../../../src/generators/index.ts'
import { checkSession } from '../../../src/index.ts'

async function codesIn(logs, target) {
  const reports = await Promise.all(logs.map(({ header, rows }) => checkSession({ header, events: rows }, { target })))
  return new Set(reports.flatMap(({ results }) => results[0].findings.map(({ code }) => code)))
}

test.each([0, 1, 2, 3, 4])('DSH goes on with every generated session of v%i', async (version) => {
  const families = fc.sample(sessionFamilies(version), { seed: version, numRuns: 20 })
  const logs = [
    ...fc.sample(sessions(version), { seed: version, numRuns: 150 }),
    ...families.flatMap(({ parent, children }) => [parent, ...children]),
  ]
  for (const target of [3, 4].filter((each) => each >= version)) expect(await codesIn(logs, target)).toEqual(new Set())
})

test('awkward sessions only give warnings', async () => {
  const logs = fc.sample(sessions(4, { awkward: true }), { seed: 1, numRuns: 200 })
  expect(await codesIn(logs, 4)).toEqual(new Set(['cwd-missing', 'instruction-misplaced', 'lone-surrogate']))
})
