import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { release, type ReleaseOptions } from '../../../../src/jobs/release/release.ts'
import type { Report } from '../../../../src/report/model.ts'
import {
  CATALOG,
  changeRecord,
  checkoutFiles,
  commitAll,
  edgeFolder,
  edgePackage,
  type Files,
  FIRST,
  INVENTORY,
  json,
  KNOWN_TYPES,
  NOTE,
  RECORDS,
  SECOND,
  STATUS,
  THIRD,
  WRITER,
} from '../../../support/checkout.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { event, header, inventory, nodeTable, number, object, string } from '../../../support/schemas.ts'
import { scratch } from '../../../support/scratch.ts'

type Edit = (files: Files) => Files

const add =
  (more: Files): Edit =>
  (files) => ({ ...files, ...more })
const remove =
  (...prefixes: string[]): Edit =>
  (files) =>
    Object.fromEntries(Object.entries(files).filter(([path]) => !prefixes.some((prefix) => path.startsWith(prefix))))
/** In every file whose path starts with `prefix`. */
const replace =
  (prefix: string, old: string | RegExp, text: string): Edit =>
  (files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [
        path,
        path.startsWith(prefix) ? content.replace(old, text) : content,
      ]),
    )

const checkout = (...edits: Edit[]) => scratch(edits.reduce((files, edit) => edit(files), checkoutFiles()))
const errors = ({ results }: Report) =>
  results.flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity === 'error').map(({ code }) => `${id} ${code}`),
  )
const faults = async (edits: Edit[], options?: ReleaseOptions) =>
  errors(await release({ checkout: checkout(...edits), ...options }))
const statuses = ({ results }: Report) =>
  Object.fromEntries(results.map(({ id, status, details }) => [id, details.why ?? status]))

const MANIFEST = `${edgeFolder(1)}/package.json`
const SOURCE = `${edgeFolder(1)}/src/index.ts`
const REVIEW_POLICY = add({ 'scripts/persistence-changes.ts': 'requiresCompatibilityReview' })

test('a sound checkout passes, from any folder within it', async () => {
  const report = await release({ cwd: join(checkout(), 'docs') })
  expect(report.subject).toMatchObject({ formatVersion: 2, policy: 'bump' })
  expect(report.results.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== 'note'))).toEqual([])
  expect(statuses(report)).toMatchInlineSnapshot(`
    {
      "catalog/dependencies": "passed",
      "catalog/generated": "passed",
      "edges/chain": "passed",
      "edges/v0-to-v1/exports": "passed",
      "edges/v0-to-v1/manifest": "passed",
      "edges/v1-to-v2/exports": "passed",
      "edges/v1-to-v2/manifest": "passed",
      "schema/acknowledged": "passed",
      "schema/finalized": "passed",
      "schema/inventory": "passed",
      "schema/records/2026-01-01-initial": "passed",
      "schema/records/2026-02-01-format-v2": "passed",
      "versions/finalized": "passed",
      "versions/released": "passed",
      "versions/writer": "passed",
      "vocabulary/accepted": "not-applicable",
      "vocabulary/frozen": "not-applicable",
    }
  `)
})

test('a byte-order mark and CRLF in every file change nothing', async () => {
  expect(await faults([replace('', /\n/g, '\r\n'), replace('', /^/, '\uFEFF')])).toEqual([])
})

test('what an older checkout lacks is not applicable', async () => {
  const report = await release({ checkout: scratch({ [WRITER]: 'export const SESSION_FORMAT_VERSION = 0' }) })
  expect(report.summary).toEqual({ passed: 2, failed: 0, expected: 0, skipped: 9 })
})

test('a folder that is no checkout cannot be judged', async () => {
  await expect(release({ cwd: checkout(), checkout: 'docs' })).rejects.toThrow('is not a DSH checkout')
})

test('every fault is reported, not only the first', async () => {
  const found = await faults(
    [
      replace(MANIFEST, 'codecV1', 'other'),
      replace(STATUS, 'Version: 1', 'Version: 3'),
      remove(`${RECORDS}/finalized`),
    ],
    { only: ['versions', '**/manifest'] },
  )
  expect(found).toEqual([
    'versions/released released-above-writer',
    'versions/finalized checkpoint-missing',
    'edges/v1-to-v2/manifest edge-not-continued',
  ])
})

describe.each<[only: string, rows: [string, Edit[], string[]][]]>([
  ['versions/writer', [['a type annotation', [replace(WRITER, ' =', ': number =')], ['writer-version-unreadable']]]],
  [
    'edges/v1-to-v2/manifest',
    [
      ['no metadata', [replace(MANIFEST, '"dsh"', '"other"')], ['edge-metadata-invalid']],
      ['an unknown member', [replace(MANIFEST, '"from"', '"factory": "x", "from"')], ['edge-metadata-invalid']],
      [
        'an empty name and a negative zero',
        [replace(MANIFEST, '"toV2"', '""'), replace(MANIFEST, '"from": 1', '"from": -0')],
        ['edge-metadata-invalid', 'edge-metadata-invalid'],
      ],
      ['broken JSON', [replace(MANIFEST, /}\s*$/, '')], ['unreadable-file']],
      ['a skipped version', [replace(MANIFEST, '"to": 2', '"to": 3')], ['edge-not-adjacent']],
      ['another name', [replace(MANIFEST, 'v1-to-v2"', 'next"')], ['edge-misnamed']],
      [
        "another edge's manifest",
        [add({ [MANIFEST]: edgePackage(0)[`${edgeFolder(0)}/package.json`]! })],
        ['edge-misnamed'],
      ],
      [
        'no dependency on the previous edge',
        [replace(MANIFEST, '"dependencies"', '"devDependencies"')],
        ['edge-dependency-missing'],
      ],
    ],
  ],
  [
    'edges/v1-to-v2/exports',
    [
      ['a missing export', [replace(SOURCE, 'function restoreV2', 'function restore')], ['edge-export-mismatch']],
      ['a migration to elsewhere', [replace(SOURCE, 'toVersion: 2', 'toVersion: 3')], ['edge-export-mismatch']],
      ['a codec of another version', [replace(SOURCE, 'version: 2', 'version: 1')], ['edge-export-mismatch']],
      [
        'a validator that is no function',
        [replace(SOURCE, 'function assertV2() {}', 'const assertV2 = 1')],
        ['edge-export-mismatch'],
      ],
      ['a syntax error', [replace(SOURCE, /$/, '\nexport {')], ['edge-export-mismatch']],
      ['an import of a missing file', [replace(SOURCE, /^/, "import './gone.ts'\n")], ['edge-export-mismatch']],
    ],
  ],
  [
    'edges/chain',
    [
      ['a writer without its edge', [replace(WRITER, '2', '3')], ['edge-chain-broken']],
      ['an edge beyond the writer', [add(edgePackage(2))], ['edge-chain-broken']],
      ['a gap', [remove(edgeFolder(0))], ['edge-chain-broken']],
      ['no edge at all', [remove('packages/session')], ['edge-chain-broken']],
      [
        'two edges from one version',
        [add({ 'packages/session/session-format-v1-to-v3/package.json': edgePackage(1)[MANIFEST]! })],
        ['edge-chain-broken'],
      ],
      ['an unsound manifest, which has its own check', [add({ [MANIFEST]: '{}' })], []],
    ],
  ],
  [
    'catalog/dependencies',
    [
      ['a missing edge', [replace(CATALOG, 'v1-to-v2"', 'x"')], ['catalog-dependency-wrong']],
      ['no peer', [replace(CATALOG, 'peerDependencies', 'x')], ['catalog-dependency-wrong']],
      ['no development dependency', [replace(CATALOG, 'devDependencies', 'x')], ['catalog-dependency-wrong']],
      [
        'its own copy of the session package',
        [replace(CATALOG, '"dependencies": {', '$&"@deepseek-ai/dsh-session": "1",')],
        ['catalog-dependency-wrong'],
      ],
    ],
  ],
  [
    'catalog/generated',
    [
      ['a missing file', [remove(`${CATALOG}/src`), add({ [`${CATALOG}/src/index.ts`]: '' })], ['catalog-stale']],
      ['an old version', [replace(CATALOG, 'Version: 2', 'Version: 1')], ['catalog-stale']],
      ['a missing migration', [replace(CATALOG, '    toV2,', '// toV2,')], ['catalog-stale']],
      ['codecs out of order', [replace(CATALOG, '[codecV0, codecV1', '[codecV1, codecV0')], ['catalog-stale']],
      ['an older restorer', [replace(CATALOG, 'restoreV2(', 'restoreV1(')], ['catalog-stale']],
      ['another subpath', [replace(MANIFEST, '"."', '"./edge"')], ['catalog-stale']],
    ],
  ],
  [
    'versions/released',
    [
      ['a record equal to the writer', [replace(STATUS, 'Version: 1', 'Version: 2')], []],
      ['no record', [replace(STATUS, 'session-format-release', '')], ['status-record-invalid']],
      ['two records', [replace(STATUS, /$/, '```yaml session-format-release\n```\n')], ['status-record-invalid']],
      ['an open fence', [replace(STATUS, 'alpha.1\n```', 'alpha.1')], ['status-record-invalid']],
      ['broken YAML', [replace(STATUS, 'evidenceTag: ', 'evidenceTag: [')], ['status-record-invalid']],
      ['an alias of nothing', [replace(STATUS, 'Version: 1', 'Version: *one')], ['status-record-invalid']],
      ['a quoted version', [replace(STATUS, 'Version: 1', 'Version: "1"')], ['status-record-invalid']],
      ['a tag that is no version', [replace(STATUS, /dsh-v0.1.5/g, 'dsh-v0.1')], ['status-record-invalid']],
      ['evidence for another tag', [replace(STATUS, '`dsh-v0.1.5', '`dsh-v0.1.4')], ['release-evidence-missing']],
      [
        'evidence as links',
        [
          replace(
            STATUS,
            /Evidence.*/,
            `[a](https://github.com/o/r/releases/tag/dsh-v0.1.5-alpha.1)\n[b](https://github.com/o/r/blob/dsh-v0.1.5-alpha.1/${WRITER})`,
          ),
        ],
        [],
      ],
      ['a translation that lags', [replace(`${STATUS}.zh`, 'Version: 1', 'Version: 0')], ['status-records-differ']],
      ['no translation', [remove(`${STATUS}.zh`)], ['status-records-differ']],
    ],
  ],
  [
    'versions/finalized',
    [
      [
        'a checkpoint without a record',
        [replace(STATUS, 'session-format-finalization', '')],
        ['status-record-invalid'],
      ],
      ['a translation that lags', [replace(`${STATUS}.zh`, 'Version: 2', 'Version: 1')], ['status-records-differ']],
      ['an older checkpoint', [add({ [`${RECORDS}/finalized/v0.json`]: '{}' })], []],
      [
        'a later and a misnamed checkpoint',
        [add({ [`${RECORDS}/finalized/v3.json`]: '{}', [`${RECORDS}/finalized/v01.json`]: '{}' })],
        ['checkpoint-unexpected', 'checkpoint-unexpected'],
      ],
      [
        'a version above the writer',
        [replace(STATUS, 'Version: 2', 'Version: 3'), add({ [`${RECORDS}/finalized/v3.json`]: '{}' })],
        ['finalized-version-order'],
      ],
    ],
  ],
  [
    'schema/inventory',
    [
      ['the node table layout', [add({ [INVENTORY]: json(nodeTable(header(2), NOTE)) })], []],
      ['an edit by hand', [replace(INVENTORY, '"text"', '"txet"')], ['schema-digest-mismatch']],
      ['an inventory behind the writer', [replace(WRITER, '2', '3')], ['inventory-stale']],
      ['records without an inventory', [remove(INVENTORY)], ['unreadable-file']],
    ],
  ],
  [
    `schema/records/${SECOND}`,
    [
      ['another id', [replace(`${RECORDS}/${SECOND}.md`, SECOND, THIRD)], ['record-invalid']],
      ['no snapshot', [remove(`${RECORDS}/${SECOND}.schema`)], ['unreadable-file']],
      [
        'a snapshot of something else',
        [add({ [`${RECORDS}/${SECOND}.schema.json`]: json(inventory(header(3), NOTE, event('x', string))) })],
        ['record-invalid', 'record-invalid'],
      ],
      [
        'a claim to be the baseline',
        [replace(`${RECORDS}/${SECOND}.md`, 'baseline: false', 'baseline: true')],
        ['record-invalid', 'record-invalid'],
      ],
      ['a previous record that is gone', [add(changeRecord(SECOND, [[NOTE, THIRD]]))], ['history-broken']],
    ],
  ],
])('%s', (only, rows) => {
  test.each(rows)('%s', async (_, edits, codes) => {
    expect(await faults(edits, { only: [only] })).toEqual(codes.map((code) => `${only} ${code}`))
  })
})

describe('forks', () => {
  test('may rename every package', async () => {
    expect(await faults([replace('packages', /@deepseek-ai\/dsh-/g, '@acme/agent-')])).toEqual([])
  })

  test('may give an edge another scope, once they say so', async () => {
    const edits = [replace('packages', /@deepseek-ai(?=\/dsh-session-format-v1)/g, '@acme')]
    expect(await faults(edits)).toEqual(['edges/v1-to-v2/manifest edge-misnamed'])
    expect(await faults(edits, { scope: '@acme' })).toEqual([])
  })
})

test.each([
  ['a sound edge', [], 'passed import-stood-in'],
  [
    'a wrong toVersion',
    [replace(SOURCE, 'toVersion: 2', 'toVersion: 3')],
    'failed edge-export-mismatch import-stood-in',
  ],
  [
    'a version that comes from there',
    [replace(SOURCE, 'toVersion: 2', 'toVersion: make + 1')],
    'failed sources-not-judged',
  ],
  ['a migration that is made there', [replace(SOURCE, /toV2 = (.*)/, 'toV2 = make($1)')], 'failed sources-not-judged'],
])('where two imports are not installed, %s does not pass unjudged', async (_, edits, expected) => {
  const imports =
    "import { make } from 'not-installed'\nimport { Base } from '@acme/nor-this'\nclass Own extends Base {}\nmake(new Own())\n"
  const options = { checkout: checkout(replace(SOURCE, /^/, imports), ...edits), only: ['edges/v1-to-v2/exports'] }
  const [{ status, findings }] = (await release(options)).results as any
  expect([status, ...findings.map(({ code }) => code)].join(' ')).toBe(expected)
})

describe('a part that is not there', () => {
  const UNDOCUMENTED = ['versions/released', 'schema/inventory', 'schema/acknowledged'].map(
    (id) => `${id} part-missing`,
  )
  const old = [remove('docs/'), add({ 'docs/architecture.md': '' })]

  test('fails if it is all of docs, or the sources of a package', async () => {
    expect(await faults([remove('docs/')])).toEqual(UNDOCUMENTED)
    expect(await faults([remove(`${edgeFolder(1)}/src`, `${CATALOG}/src`)])).toEqual([
      'edges/v1-to-v2/exports part-missing',
      'catalog/generated part-missing',
    ])
  })

  test('is excused only in a checkout from before DSH had it', async () => {
    expect(await faults(old)).toEqual([])
    expect(await faults([...old, replace(WRITER, '2', '4')], { only: ['versions', 'schema'] })).toEqual(UNDOCUMENTED)
    expect(await faults([...old, REVIEW_POLICY])).toEqual(UNDOCUMENTED.slice(1))
  })
})

test('a copied codec is a warning', async () => {
  const exports = async (edit: Edit) =>
    (await release({ checkout: checkout(edit), only: ['edges/v1-to-v2/exports'] })).results[0]
  expect(await exports(replace(SOURCE, /.*/, 'export const codecV1 = { version: 1 }'))).toMatchObject({
    status: 'passed',
    findings: [{ severity: 'warning' }],
  })
})

describe('schema history', () => {
  const grown = event('note', object({ text: string, 'tag?': string }))
  const broken = event('note', object({ text: number }))
  const current = (...roots: Parameters<typeof inventory>) => add({ [INVENTORY]: json(inventory(...roots)) })
  const later = (...changes: Parameters<typeof changeRecord>[1]) => add(changeRecord(THIRD, changes))
  const record = `schema/records/${THIRD}`
  const FINALIZED = 'schema/finalized finalized-format-changed'

  test.each<[string, Edit[], string[]]>([
    ['a compatible change with its record', [current(header(2), grown), later([grown, SECOND])], []],
    ['a compatible change without one', [current(header(2), grown)], ['schema/acknowledged unacknowledged-changes']],
    [
      'a new event without one',
      [current(header(2), NOTE, event('x', string))],
      ['schema/acknowledged unacknowledged-changes'],
    ],
    ['a deletion without one', [current(header(2))], ['schema/acknowledged unacknowledged-changes', FINALIZED]],
    [
      'a breaking change called same-version',
      [current(header(2), broken), later([broken, SECOND])],
      [`${record} version-bump-required`, FINALIZED],
    ],
    [
      'a bump that raises no version',
      [current(header(2), broken), later([broken, SECOND, 'version-bump'])],
      [`${record} version-transition-required`, FINALIZED],
    ],
    [
      'a breaking change within the finalized record',
      [
        current(header(2), broken),
        add(
          changeRecord(SECOND, [
            [header(2), FIRST, 'version-bump'],
            [broken, FIRST, 'version-bump'],
          ]),
        ),
      ],
      ['schema/finalized checkpoint-missing'],
    ],
    [
      'a bump with a deletion',
      [
        replace(WRITER, '2', '3'),
        current(header(3)),
        later([header(3), SECOND, 'version-bump'], ['event:note', SECOND, 'version-bump']),
      ],
      [],
    ],
    ['a record of no change', [later([NOTE, SECOND])], [`${record} record-invalid`]],
    [
      'a forked chain',
      [later([event('note', object({ 'a?': string })), FIRST])],
      ['schema/acknowledged history-broken'],
    ],
    [
      'a chain that is a loop',
      [later([event('x', string), THIRD])],
      [`${record} record-invalid`, 'schema/acknowledged history-broken'],
    ],
    [
      'a snapshot without a record',
      [add({ [`${RECORDS}/${THIRD}.schema.json`]: '{}' })],
      ['schema/acknowledged history-broken'],
    ],
    [
      'under review, a breaking change called same-version',
      [REVIEW_POLICY, current(header(2), broken), later([broken, SECOND])],
      [],
    ],
    [
      'under review, a change without a record',
      [REVIEW_POLICY, current(header(2), broken)],
      ['schema/acknowledged unacknowledged-changes'],
    ],
    [
      'under review, a new version called same-version',
      [REVIEW_POLICY, replace(WRITER, '2', '3'), current(header(3), NOTE), later([header(3), SECOND])],
      [`${record} version-bump-required`],
    ],
  ])('%s', async (_, edits, expected) => {
    expect(await faults(edits, { only: ['schema'] })).toEqual(expected)
  })

  test('two inventories are compared without a checkout', async () => {
    const files = {
      old: inventory(header(2), NOTE),
      grown: nodeTable(header(2), grown),
      broken: inventory(header(2), broken),
      bumped: inventory(header(3), broken),
      empty: {},
    }
    const cwd = scratch(Object.fromEntries(Object.entries(files).map(([name, value]) => [name, json(value)])))
    const compare = (after: string) => release({ cwd, before: 'old', after })

    expect((await compare('grown')).results.at(-1)).toMatchObject({
      status: 'passed',
      details: { before: NOTE.digest, after: grown.digest, decision: 'same-version' },
    })
    expect(errors(await compare('broken'))).toEqual(['diff/event:note version-bump-required'])
    expect((await compare('bumped')).results.at(-1)).toMatchObject({
      status: 'passed',
      details: { decision: 'version-bump' },
    })
    expect(errors(await compare('empty'))).toContain('diff/inventories inventory-invalid')
    await expect(compare('absent')).rejects.toThrow('does not exist')
    expect((await cli(['release', '--before', 'old', '--after', 'grown'], { cwd })).stdout).toMatch(
      /same-version +optional-property-added +event:note.data.tag/,
    )
  })
})

describe('the frozen vocabulary', () => {
  const FROZEN =
    "export const RELEASED_V1_EVENT_TYPES: ReadonlySet<string> = new Set([\n  'a/x', // it's old\n  \"b\",\n])"

  /** A checkout whose one commit was a writer with this version and list. */
  async function judged({
    version = '(1 as const)',
    known = "new Set<string>(['b', 'a/x'])",
    frozen = FROZEN,
    ref = 'HEAD',
  }) {
    const cwd = checkout(
      add({
        [WRITER]: `export const SESSION_FORMAT_VERSION = ${version}\n`,
        [KNOWN_TYPES]: `export const KNOWN_SESSION_EVENT_TYPES = ${known}`,
        [`${edgeFolder(1)}/src/names.ts`]: frozen,
      }),
    )
    const sourceRef = ref.startsWith('HEAD') ? commitAll(cwd, ref) : ref
    writeFileSync(join(cwd, WRITER), 'export const SESSION_FORMAT_VERSION = 2\n')
    const [result] = (await release({ cwd, sourceRef, only: ['vocabulary'] })).results
    return result?.status === 'passed'
      ? result.details.eventTypes
      : result?.findings.map(({ message }) => message).join('; ')
  }

  test("equals the last writer's, be it a literal or computed", async () => {
    expect(await judged({})).toBe(2)
    expect(await judged({ frozen: "export const RELEASED_V1_EVENT_TYPES = Object.keys({ 'a/x': 1, b: 2 })" })).toBe(2)
  })

  test.each([
    [{ known: "new Set(['d', 'c', 'b'])" }, /lacks: c, d; .* has in excess: a\/x$/],
    [{ known: "new Set(['b', 'b'])" }, /repeats a name/],
    [{ known: "new Set([...others, 'b'])" }, /not a literal Set/],
    [{ frozen: '' }, /exports no list named RELEASED_V1_EVENT_TYPES/],
    [{ version: '2' }, /writes v2, which is not older/],
    [{ version: '1 + 1' }, /no literal SESSION_FORMAT_VERSION/],
    [{ ref: 'main' }, /not a full commit id/],
    [{ ref: 'f'.repeat(40) }, /not available locally/],
    [{ ref: 'HEAD^{tree}' }, /names a tree/],
  ])('fails for %j', async (options, message) => {
    expect(await judged(options)).toMatch(message)
  })
})

test('the command and verify take the checkout from the config', async () => {
  const cwd = scratch({ 'conformance.config.json': json({ release: checkout(replace(WRITER, '2', '3')) }) })
  const [alone, verified] = await Promise.all([
    cliReport(['release', '--only', 'edges/chain'], { cwd }),
    cliReport(['verify', '--only', 'release/edges/chain'], { cwd }),
  ])
  expect([alone.status, ...errors(alone.report)]).toEqual([1, 'edges/chain edge-chain-broken'])
  expect([verified.status, ...errors(verified.report)]).toEqual([1, 'release/edges/chain edge-chain-broken'])
})
