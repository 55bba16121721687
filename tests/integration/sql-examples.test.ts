import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli, cliReport } from '../support/cli.ts'
import { required } from '../support/environment.ts'
import { edit, only, project } from '../support/project.ts'
import { idsWith, withStatus } from '../support/reports.ts'
import { COUNTS, idsExcept, PAIRS } from '../support/selection.ts'

async function starter(kind: string) {
  const cwd = project(['better-sqlite3', 'pg'])
  await cli(['init', kind], { cwd })
  return { cwd, env: { DSH_POSTGRES_URL: required('DSH_POSTGRES_URL') } }
}

// The two share all that orders their calls, and only PostgreSQL has a limit on a statement or on connections.
test.each([
  ['sqlite', [COUNTS]],
  ['postgres', [PAIRS, 'conversations/event-type']],
])('the %s example passes what applies, apart from %j', async (kind, leftOut) => {
  const [options, adapter] = [await starter(kind), `conformance/${kind}.ts`]
  const ids = await idsExcept(leftOut, { cwd: options.cwd, adapter })

  const { status, report } = await cliReport(['run', adapter, ...only(...ids)], options)

  expect(withStatus(report, 'failed')).toEqual([])
  expect(status).toBe(0)
  const passed = idsWith(report, 'passed')
  expect(passed).toEqual(
    expect.arrayContaining(['stored-history/migrated-log-continues', 'live/failed-close-frees-the-session']),
  )
  expect(passed.includes('writers/death-frees-the-session')).toBe(kind === 'postgres')
  expect(passed.includes('connections/killed-writer/append')).toBe(kind === 'postgres')
  expect(passed).toEqual(expect.arrayContaining(['migration/between-opens/log-grows', 'leaks/dispose-leaves-nothing']))
  const hooks = withStatus(report, 'skipped').flatMap(({ details }) => details.hooks ?? [])
  expect(hooks.filter((hook) => hook !== 'projectionCache')).toEqual([])
})

test('a migration adds a generation and keeps the older one', async () => {
  const options = await starter('sqlite')
  const keeps = `dispose: async () => {
    const generations = await db.query('SELECT DISTINCT version FROM session_lines ORDER BY version')
    ;(await import('node:fs')).appendFileSync('generations', JSON.stringify(generations))
    await persistence.dispose()
  }`
  edit(join(options.cwd, 'conformance/hooks.ts'), 'dispose: () => persistence.dispose()', keeps)

  await cli(['run', 'conformance/sqlite.ts', ...only('stored-history/migrated-log-continues')], options)

  expect(readFileSync(join(options.cwd, 'generations'), 'utf8')).toContain('[{"version":3},{"version":4}]')
})

test('the PostgreSQL example keeps its schemas apart when the URL has options', async () => {
  const { cwd, env } = await starter('postgres')
  const url = new URL(env.DSH_POSTGRES_URL)
  url.searchParams.set('options', '-cstatement_timeout=60000')

  const args = ['run', 'conformance/postgres.ts', ...only('stored-history/migrated-log-continues')]
  const { report } = await cliReport(args, { cwd, env: { DSH_POSTGRES_URL: url.href } })

  expect(report.summary).toMatchObject({ passed: 1, failed: 0 })
})

test('without a server, the PostgreSQL example says how to name one and does not pass', async () => {
  const { cwd } = await starter('postgres')

  const { status, stderr } = await cli(['run', 'conformance/postgres.ts'], { cwd, env: { DSH_POSTGRES_URL: '' } })

  expect([status, stderr]).toEqual([2, expect.stringContaining('Set DSH_POSTGRES_URL to a server')])
})

const INSERTING = 'await run(INSERT, [id, ...lines])'

test.each([
  {
    fault: 'has no transaction',
    insert: 'for (const [n, line] of lines[2].entries()) await run(INSERT, [id, lines[0], lines[1] + n, [line]])',
    check: 'connections/migration-is-whole/killed',
  },
  {
    fault: 'appends again after a lost commit',
    insert: `${INSERTING}.catch(async () => {
      const [{ next }] = await run('SELECT count(*)::int AS next FROM session_lines WHERE id = $1', [id])
      await run(INSERT, [id, lines[0], next, lines[2]])
    })`,
    check: 'connections/retry-stores-once/long-batch',
  },
  {
    fault: 'acknowledges before the commit',
    insert: `if (lines[2].length === 0) return
      await run('BEGIN', []); ${INSERTING}; void run('COMMIT', []).catch(() => {})`,
    check: 'connections/acknowledged-is-stored/flush',
  },
  {
    fault: 'sends only its COMMIT again',
    insert: `await run('BEGIN', []); ${INSERTING}; await run('COMMIT', []).catch(() => run('COMMIT', []))`,
    check: 'connections/write-is-kept-or-refused/last-event',
  },
  {
    fault: 'reports an error as absent',
    query: 'run(sql, parameters).catch(() => [])',
    check: 'connections/never-means-absent/stat',
  },
])('a provider on PostgreSQL that $fault fails at a round trip', async ({ insert, query, check }) => {
  const options = await starter('postgres')
  edit(join(options.cwd, 'conformance/postgres.ts'), insert ? INSERTING : 'run(sql, parameters)', insert ?? query!)

  const { report } = await cliReport(['run', 'conformance/postgres.ts', ...only(check)], options)

  const [finding] = withStatus(report, 'failed')[0].findings
  expect(['wrong-result', 'wrongly-refused', 'reported-absent']).toContain(finding.code)
})

test('a writer that takes its lock again after a lost connection fails, since another may have written', async () => {
  const options = await starter('postgres')
  const file = join(options.cwd, 'conformance/postgres.ts')
  const relock = `lockedOn.get(id)?.isLost && !(await advisory('pg_try_advisory_lock', id))[0]?.done`
  edit(file, 'lockedOn.get(id)?.isLost', relock)
  edit(file, 'AS given (json, place)', 'AS given (json, place) ON CONFLICT DO NOTHING')

  const { report } = await cliReport(['run', 'conformance/postgres.ts', ...only('writers/paused-*')], options)

  expect(withStatus(report, 'failed')[0]?.findings[0]).toMatchObject({ code: 'not-refused', rule: 'STO-6' })
})

test('a lock that is kept after a failed write is found, though its own instance can take it again', async () => {
  const options = await starter('postgres')
  const file = join(options.cwd, 'conformance/postgres.ts')
  edit(file, INSERTING, `${INSERTING}.catch((error) => Promise.reject((globalThis.failed = error)))`)
  edit(file, 'if (isHeld)', 'if (isHeld && !globalThis.failed)')

  const { report } = await cliReport(['run', 'conformance/postgres.ts', ...only('live/failed-close-*')], options)

  expect(withStatus(report, 'failed')[0]?.findings[0]?.observed).toContain('SessionAlreadyOwnedError')
})

test('overlapping calls are judged on a server too, where several pairs share a storage', async () => {
  const options = await starter('postgres')
  const eachOnce = '[...new Map(snapshots.map((snapshot) => [snapshot.header.id, snapshot])).values()]'
  edit(join(options.cwd, 'conformance/provider.ts'), eachOnce, 'snapshots')

  const { report } = await cliReport(['run', 'conformance/postgres.ts', ...only('model/pairs/pending')], options)

  expect(withStatus(report, 'failed')[0]?.findings[0]?.after).toMatch(/meanwhile.*list\(\)/)
})

const RELABEL = `lines.map(({ json }, line) => (line ? JSON.parse(json) : { ...JSON.parse(json), version: FORMAT_VERSION }))`
const relabelled = (when: string) => `if (${when}) {
  const [{ type, seedLength, ...header }, ...events] = ${RELABEL}
  return { header: { isSeeded: false, ...header }, events, inheritedEventCount: 0, storedVersion }
}
if (storedVersion > FORMAT_VERSION) {`

test.each([
  {
    fault: 'accepts writes on a read handle',
    file: 'handle.ts',
    change: ["this.access === 'read'", 'false'],
    check: 'handles/read-handle-refuses-writes',
    advice: /reject unless the handle has write access/,
  },
  {
    fault: 'stores an append whose signal was aborted',
    file: 'handle.ts',
    change: ["this.admit('append', options)", "this.admit('append')"],
    check: 'cancellation/aborted-append-stores-nothing',
    advice: /signal/,
  },
  {
    fault: 'opens a v99 log as current',
    file: 'logs.ts',
    change: ['if (storedVersion > FORMAT_VERSION) {', relabelled('storedVersion > FORMAT_VERSION')],
    check: 'stored-history/newer-log-is-refused/v99',
    advice: /Compare the stored version/,
  },
  {
    fault: 'strips NUL',
    file: 'logs.ts',
    change: ['JSON.stringify(line)', String.raw`JSON.stringify(line).replaceAll('\\u0000', '')`],
    check: 'handles/text-round-trips',
    advice: /Keep U\+0000/,
  },
  {
    fault: 'migrates by changing the version column',
    file: 'logs.ts',
    change: ['if (storedVersion > FORMAT_VERSION) {', relabelled('storedVersion < FORMAT_VERSION')],
    check: 'stored-history/older-log-migrates-or-is-refused',
    advice: /through the catalog \(createRestore\)/,
  },
])('a provider that $fault is told what to change', async ({ file, change: [from, to], check, advice }) => {
  const options = await starter('sqlite')
  edit(join(options.cwd, 'conformance', file), from, to)

  const { status, report } = await cliReport(['run', 'conformance/sqlite.ts', ...only(check)], options)

  expect(status).toBe(1)
  expect(withStatus(report, 'failed')[0]?.findings[0]?.hint).toMatch(advice)
})
