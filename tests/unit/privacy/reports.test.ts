// Private text, put in any string or key of a log, appears in no report and in no baseline.

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { audit, checkEdge, extendCatalog, gate, migrate, record, refresh, repair } from '../../../src/jobs/index.ts'
import { plantLog, toLines } from '../../../src/logs/bytes/encode.ts'
import { updateBaseline } from '../../../src/report/baseline/update.ts'
import type { Report } from '../../../src/report/model.ts'
import { REPORTERS } from '../../../src/report/reporters/reporter.ts'
import { scratch } from '../../support/scratch.ts'
import { chatLog, foreignCatalog } from '../../support/stores.ts'
import { mapping } from '../jobs/edge/edges.ts'
import { MARK, markedLogs } from './marked-logs.ts'

const LOGS = markedLogs(300, 1)
const SOME = LOGS.slice(0, 100)
const FEW = LOGS.slice(0, 30)

/** Only to show a leak: on a long text it is a thousand times slower than the mark alone. */
const IN_CONTEXT = new RegExp(`.{0,100}(${MARK.source}).{0,40}`, 'gi')

const isMarked = (value: unknown) => (JSON.stringify(value) ?? '').search(MARK) >= 0

/** The marked strings and keys of a value. */
function markedIn(value: any): string[] {
  if (typeof value !== 'object' || value === null) return isMarked(value) ? [value] : []
  return Object.entries(value).flatMap((member) => member.flatMap(markedIn))
}

/** Refuses what has the mark, and quotes it in one of the ways that errors do. */
function refuseMarked(row: any): void {
  const [text] = markedIn(row)
  if (text === undefined) return
  const quotations = [JSON.stringify(row), JSON.stringify(text), text, `'${text.slice(3)}'`, encodeURIComponent(text)]
  const message = `cannot migrate ${quotations[JSON.stringify(row).length % quotations.length]} at seq 1`
  throw Object.assign(new Error(message), { name: 'SessionFormatUnsupportedMigrationError' })
}

function quotingCatalog() {
  const catalog = foreignCatalog(4)
  return {
    ...catalog,
    readHeader: (header): any =>
      isMarked(header)
        ? { status: 'malformed', targetVersion: 4, reason: `bad header ${markedIn(header)[0]}` }
        : catalog.readHeader(header),
    createRestore(header, options) {
      refuseMarked(header)
      const restore = catalog.createRestore(header, options)
      return { ...restore, decodeRow: (row) => (refuseMarked(row), restore.decodeRow(row)) }
    },
  }
}

const quotingEdge = mapping((event) => (refuseMarked(event), event))

/** The reference provider, but that it quotes the events that it should give. */
const QUOTING_ADAPTER = `
  import { referenceAdapter } from 'dsh-session-conformance/adapters'
  const base = referenceAdapter()
  export default {
    ...base,
    async mount(storage) {
      const mounted = await base.mount(storage)
      const open = mounted.persistence.open.bind(mounted.persistence)
      mounted.persistence.open = async (id) => {
        const handle = await open(id, 'read')
        const strings = []
        JSON.stringify([handle.header, await handle.read()], (key, value) => (strings.push(key, value), value))
        await handle.close()
        throw new Error('value too long: ' + strings.find((each) => typeof each === 'string' && /zebra|斑/i.test(each)))
      }
      return mounted
    },
  }`

const nameOf = ({ id, version }) => `${id}/session${version > 0 ? `.v${version}` : ''}.jsonl`
const textOf = ({ header, rows }) => toLines([header, ...rows])

function project(logs = LOGS, textFor = textOf) {
  const fixtures = logs.map((log) => [`fixtures/${nameOf(log)}`, textFor(log)])
  return scratch({ ...Object.fromEntries(fixtures), 'adapter.mjs': QUOTING_ADAPTER })
}

/** A session's folder may be shown. So it is the session's own only where that has no mark. */
async function store(logs = LOGS, textFor = textOf) {
  const root = join(scratch(), 'sessions')
  for (const log of logs) {
    const isPlain = typeof log.header.cwd === 'string' && log.header.cwd !== '' && !isMarked(log.header.cwd)
    const folder = { ...log, header: { cwd: isPlain ? log.header.cwd : '/srv' } }
    writeFileSync(await plantLog(root, folder, 'none'), textFor(log))
  }
  return root
}

/** `codes` must be among the findings, which shows that the marked text was reached. */
async function expectPrivate(report: Report, ...codes: string[]) {
  const view = { colour: false, verbose: true, launcher: ['dsh-conformance'], baseDir: '.' }
  const texts = [JSON.stringify(updateBaseline(report, [], false))]
  for (const { load } of Object.values(REPORTERS)) texts.unshift(await (await load())(report, view))
  const leaking = report.results.flatMap(({ findings }) => findings.filter(isMarked))
  expect(Object.fromEntries(leaking.map((each) => [each.code, JSON.stringify(each).match(IN_CONTEXT)![0]]))).toEqual({})
  expect(
    texts
      .filter(isMarked)
      .flatMap((text) => text.match(IN_CONTEXT) ?? text)
      .slice(0, 5),
  ).toEqual([])
  const found = report.results.flatMap(({ findings }) => findings.map(({ code }) => code))
  expect(found).toEqual(expect.arrayContaining(codes))
}

const paths = ['fixtures']

describe.each([
  ['our catalog', () => referenceCatalog(), 'unexpected-member'],
  ['a catalog that quotes rows', quotingCatalog, 'foreign-refusal'],
  ['an edge that quotes events', () => extendCatalog(referenceCatalog(), quotingEdge), 'foreign-refusal'],
])('with %s', (_, createCatalog, code) => {
  const catalog = createCatalog()

  test('gate', async () => expectPrivate(await gate({ cwd: project(), paths, catalog }), code))

  test('audit', async () => expectPrivate(await audit({ root: await store(), catalog }), code))

  test('refresh', async () => expectPrivate(await refresh({ cwd: project(FEW), scenarios: paths, catalog }), code))

  test('record', async () => {
    const cwd = project(FEW)
    const recordOne = (log) => record({ cwd, session: `fixtures/${nameOf(log)}`, scenario: `new/${log.id}`, catalog })
    const reports: Report[] = []
    for (const log of FEW) {
      await recordOne(log).then(
        (report) => reports.push(report),
        (error) => expect([error.name, error.message.match(MARK)]).toEqual(['CannotRunError', null]),
      )
    }
    await expectPrivate({ ...reports[0]!, results: reports.flatMap(({ results }) => results) }, code)
  })
})

test('gate and audit, where a marked line is no JSON', async () => {
  const broken = (log) => textOf(log).replace(/"(?=[^"]*(zebrafish|斑马))/i, '')
  await expectPrivate(await gate({ cwd: project(FEW, broken), paths }), 'invalid-json')
  await expectPrivate(await audit({ root: await store(FEW, broken) }))
})

test('gate, with marked text in the fixture or in its snapshot', async () => {
  const plain = (log) => textOf(chatLog(log.version, { id: log.id }))
  for (const [before, after] of [
    [plain, textOf],
    [textOf, plain],
  ]) {
    const snapshots = scratch()
    await expectPrivate(await gate({ cwd: project(SOME, before), paths, snapshots, updateSnapshots: true }))
    await expectPrivate(await gate({ cwd: project(SOME, after), paths, snapshots }), 'snapshot-differs')
  }
})

test('gate, through a provider that quotes events', async () => {
  await expectPrivate(await gate({ cwd: project(FEW), paths, through: './adapter.mjs', jobs: 1 }), 'provider-fails')
})

test('repair', async () => {
  const root = await store(FEW)
  await expectPrivate(await repair({ root, target: 4, write: true }))
})

test('migrate', async () => {
  const root = await store(FEW)
  await expectPrivate(await migrate({ root, through: 'reference', target: 4, dryRun: true }), 'unexpected-member')
  await expectPrivate(await migrate({ root, through: 'reference', target: 4 }), 'unexpected-member')
})

test('migrate, through a provider that quotes events', async () => {
  const report = await migrate({ cwd: project([]), root: await store(FEW), through: './adapter.mjs' })
  await expectPrivate(report, 'migration-failed')
})

test.each([
  ['quotes events', quotingEdge, 'sound-log-refused'],
  ['changes marked events', mapping((event) => (isMarked(event) ? { ...event, data: {} } : event)), 'undeclared-loss'],
])('edge, for an edge that %s', async (_, module, code) => {
  await expectPrivate(await checkEdge({ cwd: project(FEW), paths, edge: { module }, target: 4 }), code)
})
