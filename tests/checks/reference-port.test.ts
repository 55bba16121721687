import { expect, test } from 'vitest'
import type { Report } from '../../src/report/model.ts'
import { cliReport } from '../support/cli.ts'
import { only, project } from '../support/project.ts'
import { idsWith } from '../support/reports.ts'

test('the reference provider gets the same results as a port, apart from what cannot be seen there', async () => {
  const port = `import { referenceAdapter, serve } from 'dsh-session-conformance/adapters'\nawait serve(referenceAdapter())`
  const cwd = project([], { 'port.mjs': port })
  // The checks that try thousands of states would only repeat the same calls.
  const selection = only(
    '{handles,snapshots,validation,cancellation,stored-history,writers,live,layout,generations,publication}/**/zstd',
    '{future-generation,corruption,lease}/**/zstd',
    'torn-tail/cut-inside-checksum',
    'crashes/flushed-empty*/**/raw',
  )

  // no-false-alarms.test.ts shows that the provider itself passes each check that is listed without a reason to skip.
  const listed: Report = (await cliReport(['list', ...selection], { cwd })).report
  const ported: Report = (await cliReport(['run', '--exec', `"${process.execPath}" port.mjs`, ...selection], { cwd }))
    .report

  const unseen = new Set(ported.results.filter(({ details }) => details.why === 'not-observable').map(({ id }) => id))
  const reasons = ({ results }: Report) =>
    results.filter(({ id }) => !unseen.has(id)).map(({ id, details }) => [id, details.why])
  expect(reasons(ported)).toEqual(reasons(listed))
  expect(idsWith(ported, 'failed')).toEqual([])
  expect(idsWith(ported, 'passed')).toContain('writers/death-frees-the-session/zstd')
  expect(unseen.size).toBeLessThan(ported.summary.passed / 4)
})
