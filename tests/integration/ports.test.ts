import { execFileSync } from 'node:child_process'
import { delimiter, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { cli, cliReport } from '../support/cli.ts'
import { pageText } from '../support/docs.ts'
import { edit, only, project } from '../support/project.ts'
import { python } from '../support/python.ts'
import { idsWith, withStatus } from '../support/reports.ts'
import { COUNTS, idsExcept, PAIRS } from '../support/selection.ts'

async function pythonPort() {
  const cwd = project()
  await cli(['init', 'port'], { cwd })
  return cwd
}

test('the Python port passes', async () => {
  const [cwd, adapter] = [await pythonPort(), 'conformance/adapter.ts']
  const env = { PATH: dirname(python) + delimiter + process.env.PATH }
  // It answers one call at a time, and has one row for each event, as the SQL examples do.
  const ids = await idsExcept([PAIRS, COUNTS], { cwd, adapter })

  const { status, report } = await cliReport(['run', adapter, ...only(...ids)], { cwd, env })

  expect(withStatus(report, 'failed')).toEqual([])
  expect(status).toBe(0)
  expect(report.summary.passed).toBeGreaterThan(100)
  expect(idsWith(report, 'passed')).toEqual(
    expect.arrayContaining(['crashes/flushed-events-survive/append', 'io-errors/failed-append-rolls-back']),
  )
  const unseen = withStatus(report, 'skipped').filter(({ details }) => details.why === 'not-observable')
  expect(unseen.map(({ id }) => id)).toEqual(
    expect.arrayContaining([
      'handles/append-copies-batch',
      'handles/create-copies-header',
      'handles/async-dispose-closes',
    ]),
  )
})

test('the Python port holds the conversation in docs/protocol.md', async () => {
  const page = pageText('protocol.md')
  const lines = (mark: string) =>
    page.split('\n').flatMap((line) => (line.startsWith(`${mark} {`) ? [line.slice(2)] : []))
  const input = lines('>').join('\n')

  const output = execFileSync('python3', ['conformance/port.py'], { cwd: await pythonPort(), input, encoding: 'utf8' })

  expect(
    output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject(lines('<').map((line) => JSON.parse(line)))
})

test('a port that dies where a refusal is due fails that check with its standard error, and the run goes on', async () => {
  const cwd = await pythonPort()
  edit(
    join(cwd, 'conformance/port.py'),
    'raise Refusal("AbortError", "the call was aborted")',
    'sys.exit("cannot cancel")',
  )
  const selection = only('cancellation/aborted-append-stores-nothing', 'snapshots/revision-moves-on-append')

  const { report } = await cliReport(['run', '--exec', 'python3 conformance/port.py', '--jobs', '1', ...selection], {
    cwd,
  })

  expect(report.summary).toMatchObject({ passed: 1, failed: 1 })
  expect(withStatus(report, 'failed')[0]?.findings[0]).toMatchObject({
    code: 'provider-process-failed',
    message: expect.stringMatching(/exited with status 1[^]*cannot cancel/),
  })
})
