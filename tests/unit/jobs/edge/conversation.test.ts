// The law that the conversation survives, against edges that damage it and edges that only restructure it.

import { beforeAll, describe, expect, test } from 'vitest'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { restoreWith } from '../../../../src/formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { talks } from '../../../../src/generators/talks.ts'
import { TestCase } from '../../../../src/jobs/edge/cases/test-case.ts'
import { conversationLaw } from '../../../../src/jobs/edge/laws/conversation.ts'
import { prepare } from '../../../../src/jobs/edge/prepare.ts'
import { codesIn, resultOf, sound } from './edges.ts'
import { DAMAGE_TO_VALUES, HIDDEN_DAMAGE, OTHER_DAMAGE, RENAMING, RESTRUCTURING, rewriting } from './rewrites.ts'

let runnable
/** The whole history. A log that showed one damage often shows the next, so it moves to the front. */
let logs
beforeAll(async () => {
  ;({ runnable } = await prepare({ edge: { module: sound }, target: 4 }))
  logs = runnable.history.toReversed()
})

/** The first violation. Shrinking, which the whole job would do, takes longer than finding it. */
function violationOf({ migration }) {
  const subject = { ...runnable.subject, migration }
  const law = conversationLaw(subject)
  for (const log of logs) {
    const testCase = new TestCase(subject, log)
    const verdict = law.judge(testCase)
    if (testCase.outcome.error) throw testCase.outcome.error
    if (!verdict) continue
    logs = [log, ...logs.filter((other) => other !== log)]
    return { log: log.name, ...(verdict as object) }
  }
  return undefined
}

test.for(Object.entries({ ...DAMAGE_TO_VALUES, ...OTHER_DAMAGE, ...HIDDEN_DAMAGE }))(
  'an edge that %s fails',
  ([, damage]) => {
    expect(violationOf(rewriting(damage))).toHaveProperty('code')
  },
)

test.for(Object.entries(DAMAGE_TO_VALUES))('an edge that %s fails although it renames keys', ([, damage]) => {
  expect(violationOf(rewriting(damage, RENAMING))).toHaveProperty('code')
})

test.for(Object.entries(RESTRUCTURING))('an edge that %s passes with no declaration', ([, rewrite]) => {
  expect(violationOf(rewriting(rewrite))).toBeUndefined()
})

describe('a loss', () => {
  const edge = rewriting(OTHER_DAMAGE['drops feedback'])

  test('fails with a shrunk log and the value', async () => {
    const { findings, details } = await resultOf(edge, 'conversation')
    expect(findings).toMatchObject([
      {
        severity: 'error',
        code: 'undeclared-loss',
        eventType: 'feedback/record',
        keyPath: ['data', 'text'],
        observed: 'nothing',
      },
    ])
    expect(details.fixture!.text.trimEnd().split('\n')).toHaveLength(2)
    expect(details.fixture!.text).toContain(findings[0]!.expected)
  })

  test('passes once it is declared, and a declaration covers nothing else', async () => {
    const losses = { 'feedback/record data.text': 'Feedback moves to a service.' }
    expect(await resultOf(edge, 'conversation', { losses })).toMatchObject({ status: 'passed', findings: [] })
    const worse = rewriting(DAMAGE_TO_VALUES['cuts todos'], OTHER_DAMAGE['drops feedback'])
    expect(codesIn(await resultOf(worse, 'conversation', { losses }))).toEqual(['content-altered'])
  })
})

test.for([0, 1, 2, 3, 4])('every conversation made for content is sound in v%i', (version) => {
  const catalog = catalogFor(referenceCatalog('latest'), [])
  const refused = talks(version).flatMap(({ name, ...log }) => {
    try {
      return restoreWith(catalog, log, 'current') && []
    } catch (error) {
      return `${name}: ${(error as Error).message}`
    }
  })
  expect(refused).toEqual([])
})
