// The files of a small checkout that is laid out as DSH's is, and passes every release check.

import { execFileSync } from 'node:child_process'
import { stringify } from 'yaml'
import { event, header, inventory, object, type StoredRoot, string } from './schemas.ts'

export type Files = Record<string, string>

export const WRITER = 'packages/core/session/src/types.ts'
export const KNOWN_TYPES = 'packages/core/session/src/known-event-types.ts'
export const CATALOG = 'packages/session/session-format-catalog'
export const STATUS = 'docs/session-format-status'
export const RECORDS = 'docs/persistence-changes'
export const INVENTORY = 'docs/persistence-schema.json'
export const [FIRST, SECOND, THIRD] = ['2026-01-01-initial', '2026-02-01-format-v2', '2026-03-01-later']

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`
export const edgeFolder = (from: number) => `packages/session/session-format-v${from}-to-v${from + 1}`
const edgeName = (from: number) => `@deepseek-ai/dsh-session-format-v${from}-to-v${from + 1}`

export function edgePackage(from: number): Files {
  const to = from + 1
  const parts = {
    migration: `toV${to}`,
    sourceCodec: `codecV${from}`,
    targetCodec: `codecV${to}`,
    targetHeaderValidator: `assertV${to}`,
    targetRestorer: `restoreV${to}`,
  }
  const manifest = {
    name: edgeName(from),
    dsh: { sessionFormatMigration: { from, to, export: '.', ...parts } },
    dependencies: from > 0 ? { [edgeName(from - 1)]: 'workspace:^' } : {},
  }
  const source = [
    from > 0 ? `export { codecV${from} } from '${edgeName(from - 1)}'` : 'export const codecV0 = { version: 0 }',
    `export const codecV${to}: object = { version: ${to} }`,
    `export const toV${to} = { fromVersion: ${from}, toVersion: ${to} }`,
    `export function assertV${to}() {}`,
    `export function restoreV${to}() {}`,
  ]
  return {
    [`${edgeFolder(from)}/package.json`]: json(manifest),
    [`${edgeFolder(from)}/src/index.ts`]: source.join('\n'),
  }
}

/** Each change is the root as it is afterwards, or its key alone for a deletion. */
export function changeRecord(
  id: string,
  changes: [root: StoredRoot | string, previous: string | null, decision?: string][],
): Files {
  const steps = changes.map(([root, previous, decision = 'same-version']) =>
    typeof root === 'string'
      ? { root, previous, after: null, decision }
      : { root: root.key, previous, after: root.digest, decision },
  )
  const record = stringify({ schemaVersion: 1, id, baseline: id === FIRST, changes: steps })
  return {
    [`${RECORDS}/${id}.md`]: `---\nkind: persistence-change\n---\n\n\`\`\`yaml persistence-change\n${record}\`\`\`\n`,
    [`${RECORDS}/${id}.schema.json`]: json(
      inventory(...changes.flatMap(([root]) => (typeof root === 'string' ? [] : [root]))),
    ),
  }
}

const STATUS_PAGE = `# Status

\`\`\`yaml session-format-finalization
latestFinalizedVersion: 2
\`\`\`

\`\`\`yaml session-format-release
latestReleasedVersion: 1
evidenceTag: dsh-v0.1.5-alpha.1
\`\`\`

Evidence: \`dsh-v0.1.5-alpha.1\` with \`${WRITER}\`.
`

const GENERATED = `// currentVersion: 0 is only a comment.
import { codecV0, codecV1, toV1 } from '${edgeName(0)}'
import { assertV2, codecV2, restoreV2, toV2 } from '${edgeName(1)}'

export const sessionFormatCatalog = createSessionFormatCatalog({
  currentVersion: 2,
  codecs: [codecV0, codecV1, codecV2],
  migrations: [
    toV1,
    toV2,
  ],
  restoreCurrent: (artifact) => restoreV2(artifact),
  restoreCurrentHeader: (header) => assertV2(header),
})
`

/** The one event, as it is at the checkout's writer. */
export const NOTE = event('note', object({ text: string }))

/** The writer is v2, which is finalized. The release record still says v1. */
export function checkoutFiles(): Files {
  const session = { '@deepseek-ai/dsh-session': 'workspace:^' }
  const dependencies = { [edgeName(0)]: 'workspace:^', [edgeName(1)]: 'workspace:^' }
  return {
    'pnpm-workspace.yaml': 'packages:\n  - packages/*/*\n',
    [WRITER]: 'export const SESSION_FORMAT_VERSION = 2\n',
    ...edgePackage(0),
    ...edgePackage(1),
    [`${CATALOG}/package.json`]: json({
      name: '@deepseek-ai/dsh-session-format-catalog',
      dependencies,
      peerDependencies: session,
      devDependencies: session,
    }),
    [`${CATALOG}/src/generated.ts`]: GENERATED,
    [`${STATUS}.md`]: STATUS_PAGE,
    [`${STATUS}.zh.md`]: STATUS_PAGE,
    [`${RECORDS}/README.md`]: '',
    ...changeRecord(FIRST, [
      [header(1), null],
      [event('note', object({})), null],
    ]),
    ...changeRecord(SECOND, [
      [header(2), FIRST, 'version-bump'],
      [NOTE, FIRST, 'version-bump'],
    ]),
    [`${RECORDS}/finalized/v2.json`]: json({
      roots: Object.fromEntries([header(2), NOTE].map(({ key, kind, digest }) => [key, { kind, digest }])),
    }),
    [INVENTORY]: json(inventory(header(2), NOTE)),
  }
}

/** Makes the folder a repository with one commit, and gives the id of `revision`. */
export function commitAll(cwd: string, revision = 'HEAD') {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false']
  const git = (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8' }).trim()
  git('init', '--quiet')
  git('add', '.')
  git('commit', '--quiet', '--message', 'Start')
  return git('rev-parse', revision)
}
