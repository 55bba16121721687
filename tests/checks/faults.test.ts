import { describe, expect, it } from 'vitest'
import { runSuites } from '../../src/harness/run.ts'
import { repository } from '../support/cli.ts'

const FAULT_SUITES = ['io-errors', 'aborts', 'rivals', 'crashes', 'processes']

function run(argument: object) {
  const adapter = { kind: 'module', path: 'tests/fixtures/providers/plain.ts', argument } as const
  return runSuites({ cwd: repository, adapter, only: FAULT_SUITES })
}

describe('a provider in another style raises no false alarm', () => {
  it.each([{ disk: 'streams' }, { disk: 'opened-to-sync', groupCommit: true }, { disk: 'copy-on-write' }])(
    '%j passes every fault check',
    async (style) => {
      const { results } = await run(style)
      expect(results.filter(({ status }) => status !== 'passed')).toEqual([])
    },
  )

  it('one that blocks passes all but the checks that must interrupt a call', async () => {
    const { results } = await run({ disk: 'blocking' })
    const others = results.filter(({ status }) => status !== 'passed')
    expect(
      others.map(({ id, details }) => [id.replace(/^(aborts|processes\/writers-race)\/.*/, 'held'), details.why]),
    ).toEqual(Array.from({ length: 6 }, () => ['held', 'not-observable']))
  })
})
