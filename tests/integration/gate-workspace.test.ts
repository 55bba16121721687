// A bare `gate` in an unbuilt pnpm workspace that is laid out as DSH's checkout is.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { cli, cliReport, repository } from '../support/cli.ts'
import { scratch } from '../support/scratch.ts'
import { log } from '../unit/jobs/gate/logs.ts'

const json = JSON.stringify
const published = (name: string) =>
  json(pathToFileURL(join(repository, 'tests/upstream/formats/node_modules/@deepseek-ai', name, 'lib/index.js')))
const EDGE_SOURCE = 'packages/session/session-format-v0-to-v1/src/migration.ts'

const SOURCES: Record<string, Record<string, string>> = {
  'session-format': {
    'index.ts': `export * from ${published('dsh-session-format')}\nexport interface Artifact { events: unknown[] }`,
  },
  'session-format-v0-to-v1': {
    'index.ts': `export * as released from ${published('dsh-session-format-v0-to-v1')}\nexport { edge } from './migration.ts'`,
    'migration.ts': `import { sessionFormatV0ToV1 } from ${published('dsh-session-format-v0-to-v1')}
      export const edge: object = { ...sessionFormatV0ToV1 }`,
  },
  'session-format-catalog': {
    'index.ts': "export { sessionFormatCatalog } from './generated.ts'",
    'generated.ts': `import { type Artifact, createSessionFormatCatalog } from '@deepseek-ai/dsh-session-format'
      import { edge, released } from '@deepseek-ai/dsh-session-format-v0-to-v1'
      const restore = (artifact: Artifact) => released.restoreReleasedV1Artifact(artifact, new Set(released.RELEASED_V0_EVENT_TYPES))
      export const sessionFormatCatalog = createSessionFormatCatalog({
        currentVersion: 1,
        codecs: [released.releasedV0SessionFormatCodec, released.releasedV1SessionFormatCodec],
        migrations: [edge],
        currentEncoder: { encodeHeader() {}, encodeEvent() {} },
        restoreCurrent: restore,
        restoreTransformedCurrent: restore,
        restoreCurrentHeader: (header: unknown) => header,
      })`,
  },
}

const folders = Object.keys(SOURCES)
const PATHS = {
  'one entry for each package': Object.fromEntries(
    folders.map((name) => [`@deepseek-ai/dsh-${name}`, [`./packages/session/${name}/src`]]),
  ),
  'a wildcard': { '@deepseek-ai/dsh-*': ['./packages/core/*/src', './packages/session/*/src'] },
  'no entry for them': {},
}

function checkout(paths: object) {
  const files: Record<string, string> = {
    'package.json': json({ name: 'root', private: true, type: 'module' }),
    'pnpm-workspace.yaml': 'packages:\n  - vendor/*\n  # Two levels.\n  - packages/*/*\n',
    'tsconfig.base.json': `// Every package extends this.\n${json({ compilerOptions: { moduleResolution: 'bundler', paths } })}`,
    'snapshots/turn/session.jsonl': log(),
  }
  for (const [name, sources] of Object.entries(SOURCES)) {
    const folder = `packages/session/${name}`
    const exports = { '.': { types: './lib/types/index.d.ts', default: './lib/index.js' }, './src/*': './src/*' }
    files[`${folder}/package.json`] = json({
      name: `@deepseek-ai/dsh-${name}`,
      type: 'module',
      main: 'lib/index.js',
      exports,
    })
    files[`${folder}/tsconfig.json`] = json({ extends: '../../../tsconfig.base.json', include: ['src'] })
    files[`${folder}/lib/index.js`] = "throw new Error('the stale build was loaded')"
    for (const [file, text] of Object.entries(sources)) files[`${folder}/src/${file}`] = text
  }
  const cwd = scratch(files)
  const scope = join(cwd, 'packages/session/session-format-catalog/node_modules/@deepseek-ai')
  mkdirSync(scope, { recursive: true })
  for (const name of folders.slice(0, 2))
    symlinkSync(join(cwd, 'packages/session', name), join(scope, `dsh-${name}`), 'junction')
  return cwd
}

test.each(Object.entries(PATHS))(
  'with tsconfig paths that have %s, the sources give the verdict',
  async (_paths, paths) => {
    const cwd = checkout(paths)
    expect(await cliReport(['gate'], { cwd: join(cwd, 'snapshots') })).toMatchObject({
      status: 0,
      report: {
        subject: { name: '@deepseek-ai/dsh-session-format-catalog', formatVersion: 1, foreign: true },
        summary: { passed: 1 },
      },
    })

    const edge = join(cwd, EDGE_SOURCE)
    writeFileSync(
      edge,
      readFileSync(edge, 'utf8').replace(/ \}$/, ", createStage() { throw new Error('a fresh mistake') } }"),
    )
    expect(await cliReport(['gate'], { cwd })).toMatchObject({
      status: 1,
      report: { results: [{ findings: [{ message: expect.stringContaining('a fresh mistake') }] }] },
    })
  },
)

test('a source that does not load is exit 2 with one message, never a pass from the reference', async () => {
  const cwd = checkout(PATHS['a wildcard'])
  writeFileSync(join(cwd, EDGE_SOURCE), 'export const edge = {,}')
  expect(await cli(['gate'], { cwd })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^.*does not load.*migration\.ts:1:\d+\n$/),
  })
})
