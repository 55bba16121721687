import { spawnSync } from 'node:child_process'
import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { assertSession } from '../../../../src/bindings/vitest.ts'
import { GOING_ON_CODES } from '../../../../src/formats/going-on/codes.ts'
import { sessions } from '../../../../src/generators/index.ts'
import { audit, CannotRunError, checkSession, migrate } from '../../../../src/index.ts'
import { authorHint } from '../../../../src/jobs/check-session/author-hints.ts'
import { CODES } from '../../../../src/jobs/codes.ts'
import { cli } from '../../../support/cli.ts'
import { examples } from '../../../support/docs.ts'
import { FAULTS, opening, queue, queued, said, SOUND } from '../../../support/going-on.ts'
import { project } from '../../../support/project.ts'
import { event, headerOf, numbered, text, turnStart, user } from '../../../support/rows.ts'
import { createStore } from '../../../support/stores.ts'

const sessionOf = (rows, version = 4, more = {}) => ({
  header: { version, id: 's1', createdAt: 1, cwd: '/srv', ...more },
  events: numbered(...rows),
})
const resultOf = async (session, options?) => (await checkSession(session, options)).results[0]
const codesOf = async (session, options?) => (await resultOf(session, options)).findings.map(({ code }) => code)
const privateBlock = [...opening, said('m', [{ type: 'chart' }])]

afterEach(() => void vi.restoreAllMocks())

test.each(FAULTS)('%s fails the assertion if it is certain, and otherwise warns', async (_, rows, code, seq) => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  const failure = await assertSession(sessionOf(rows)).catch(({ message }) => message)
  const [told, other] =
    GOING_ON_CODES[code].grade === 'likely' ? [warn.mock.calls[0]?.[0], failure] : [failure, warn.mock.calls[0]]
  expect(told).toMatch(new RegExp(`seq ${seq}\\n[^]*code +${code}\\n +hint`))
  expect(other).toBeUndefined()
})

test('the assertion says what to write instead, and nothing about a stored file', async () => {
  await expect(assertSession(sessionOf([user({ source: { kind: 'plugin' } })]))).rejects.toThrow(
    "hint      At v4, name your plugin in the kind: source: { kind: 'plugin:my-plugin' }.",
  )
  const { formats, v4, relationships, session, goingOn } = CODES
  const table = { ...formats, ...v4, ...relationships, ...session, ...goingOn }
  for (const [code, { hint }] of Object.entries(table)) {
    expect(authorHint({ code, hint }), code).not.toMatch(/the file|backup|repair shows|Do not send/)
  }
  expect(authorHint({ code: 'message-before-head', ...goingOn['message-before-head'] })).toMatch(
    /^A plugin should call/,
  )
})

test.each(SOUND)('a session with %s has no finding', async (_, rows) => {
  expect(await resultOf(sessionOf(rows))).toMatchObject({ status: 'passed', findings: [], details: { resumes: true } })
})

test('the result is that of audit, once the session is stored', async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 0, max: 4 }).chain((version) => sessions(version, { awkward: true })),
    async (log) => {
      const store = createStore()
      await store.plant(log)
      const [stored] = (await audit({ root: store.root, target: 4 })).results
      const live = await resultOf({ header: log.header, events: log.rows })
      expect(stored).toMatchObject({ status: live.status, details: live.details, findings: live.findings })
    },
  )
  await fc.assert(property, { seed: 3, numRuns: 40 })
})

describe('a session', () => {
  test('is read with snapshotEvents, as it is at the call', async () => {
    const { header, events } = sessionOf([])
    const live = {
      header,
      log: events,
      snapshotEvents() {
        return this.log
      },
    }
    const before = codesOf(live)
    events.push(...numbered(said('m')))
    expect([await before, await codesOf(live)]).toEqual([[], ['message-before-head']])
  })

  test.each([0, 1])('at v%i is a fork by its seedLength, or by its inherited count', async (version) => {
    const rows = [event('session/end-seed')]
    expect(await codesOf(sessionOf(rows, version, { seedLength: 2 }))).toContain('cut-beyond-log')
    expect(await codesOf({ ...sessionOf(rows, version, { isSeeded: true }), inheritedEventCount: 2 })).toContain(
      'cut-beyond-log',
    )
    expect(await codesOf(sessionOf(rows, version, { seedLength: 0, parentSession: undefined }))).toEqual([])
  })

  test('must survive the migrations after its own format, unless a target is given', async () => {
    const session = sessionOf([user()], 3)
    expect([(await resultOf(session)).status, (await resultOf(session, { target: 3 })).status]).toEqual([
      'failed',
      'passed',
    ])
  })

  test.each([
    ['a newer format', sessionOf([], 5), 'newer-format'],
    ['no version', { header: {}, events: [] }, 'invalid-header'],
    ['a relative cwd', sessionOf([], 4, { cwd: 'here' }), 'cwd-not-absolute'],
    ['a date in its header', sessionOf([], 4, { createdAt: new Date() }), 'not-storable'],
    ['an empty id', sessionOf([], 4, { id: '' }), 'id-not-storable'],
    ['an id of 49 Chinese characters', sessionOf([], 4, { id: '会'.repeat(49) }), 'id-not-storable'],
    ['a big integer', sessionOf([event('todo/write', { todos: 1n })]), 'not-storable'],
    [
      'a retired source',
      sessionOf([queue([queued('m', { source: { kind: 'plugin', plugin: 'demo' } })])]),
      'retired-plugin-source',
    ],
    ['a last row that DSH would drop', sessionOf([turnStart(), event('plan/mode', {}, { seq: 5 })]), 'dropped-rows'],
  ])('with %s fails', async (_, session, code) => {
    expect(await resultOf(session)).toMatchObject({ status: 'failed', findings: [{ code, severity: 'error' }] })
  })

  test.each([undefined, {}, { header: {} }, { header: {}, snapshotEvents: () => null }])(
    'that is %j is refused',
    async (value) => {
      await expect(checkSession(value as any)).rejects.toThrow(CannotRunError)
    },
  )
})

test('a replacement of nothing is a fault of the Session alone', async () => {
  const rows = [user({}, { surfaceOp: { op: 'replace', startSeq: 0, endSeq: 0 }, sourceEventSeqs: [0] })]
  const codes = await codesOf(sessionOf([turnStart(), ...rows], 3), { target: 3 })
  expect(codes).toEqual(['surface-span-missing', 'message-before-head'])
})

test('an option that does not exist is refused', async () => {
  await expect(checkSession(sessionOf([]), { modelAdaptor: 'other' } as any)).rejects.toThrow(
    'Did you mean modelAdapter?',
  )
})

test('a failure starts with the verdict, points at the test, and quotes no text', async () => {
  const { message, stack } = await assertSession(sessionOf([said('m', [text('tangerine')])])).catch((error) => error)
  expect(message).toMatch(/^Session "s1" would open, but could not go on, in a DSH that writes format v4\.\n/)
  expect(message).toMatch(/plugin +demo\n[^]*agent\.inject/)
  expect(message).not.toContain('tangerine')
  expect(stack.match(/^ +at .*/m)[0]).toContain('check-session.test.ts')
})

test('what only the DeepSeek adapter refuses is a warning with another, in code and on the command line', async () => {
  const other = await resultOf(sessionOf(privateBlock), { modelAdapter: 'other' })
  expect(other).toMatchObject({ status: 'passed', details: { resumes: true }, findings: [{ severity: 'warning' }] })
  const store = createStore()
  await store.plant({
    id: 's1',
    version: 4,
    header: headerOf(4, { cwd: '/srv', agentPreset: 'code' }),
    rows: numbered(...privateBlock),
  })
  const { status, stdout } = await cli(['audit', store.root, '--target', '4'])
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/DeepSeek adapter[^]*1 of those cannot go on[^]*code \(1 session\)/),
  ])
  expect((await cli(['audit', store.root, '--target', '4', '--model-adapter', 'other'])).status).toBe(0)
})

test.each([true, false])('a session that cannot go on is still migrated, with dryRun %s', async (dryRun) => {
  const store = createStore()
  await store.plant({ id: 's1', version: 3, header: headerOf(3, { cwd: '/srv' }), rows: numbered(user()) })
  const { results } = await migrate({ root: store.root, through: 'reference', target: 4, dryRun })
  expect(results).toMatchObject([
    { status: 'passed', findings: [{ code: 'message-before-head', severity: 'warning' }] },
  ])
})

test.each(examples('plugins.md', 'js').map((source, index) => [index, source] as const))(
  'example %i of the manual runs',
  (_, source) => {
    const { status, stderr } = spawnSync(process.execPath, ['example.mjs'], {
      cwd: project([], { 'example.mjs': source }),
      encoding: 'utf8',
    })
    expect([status, stderr]).toEqual([0, ''])
  },
)
