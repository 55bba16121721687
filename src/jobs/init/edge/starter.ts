// The starter for an edge: an identity edge to the next version, on the checkout's last edge or else on ours.

import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { packagePath } from '../../../base/own-package.ts'
import { quoted, type Starter, type StarterFactory } from '../starter.ts'
import { checkoutPlan } from './checkout.ts'
import type { EdgePlacement } from './plan.ts'

const SHARED = ['src/events.ts', 'src/header.ts', 'src/migration.ts', 'src/target.ts']
const STANDALONE = ['src/index.ts', 'src/previous.ts', 'conformance/adapter.ts', 'conformance/catalog.ts']
const ROLES = ['migration', 'sourceCodec', 'targetCodec', 'targetHeaderValidator', 'targetRestorer']

const TEST = `import { fileURLToPath } from 'node:url'
import { checkEdge, loadConfig } from 'dsh-session-conformance'
import { expect, test } from 'vitest'
import { migrateEvent } from '../src/events.ts'

test('the edge obeys the laws of an edge', { timeout: 120_000 }, async () => {
  const folder = fileURLToPath(new URL('..', import.meta.url))
  const { results } = await checkEdge({ edge: folder, cwd: folder, config: await loadConfig(folder) })
  expect(results.filter(({ status }) => status === 'failed')).toEqual([])
})

test('an event that the new format does not change is kept', () => {
  const event = { type: 'plan/mode', seq: 0, time: 0, data: { active: true } }
  expect(migrateEvent(event)).toEqual(event)
})
`

export const edgeStarter: StarterFactory = async (place) => {
  const { folder, files, config, packages, steps } = (await checkoutPlan(place)) ?? (await standalonePlan(place.dir))
  const all = { ...files, ...(await templates(SHARED)), 'tests/edge.spec.ts': TEST }
  return {
    files: Object.fromEntries(Object.entries(all).map(([path, text]) => [posix.join(folder, path), text])),
    config: { ...config, edges: [`./${folder}`] },
    packages,
    steps: [
      `Make your changes in ${folder}/src/header.ts and events.ts.`,
      `Check them: npx dsh-conformance edge ${quoted(folder)}`,
      ...steps,
    ],
  }
}

async function standalonePlan(folder = 'session-format-v4-to-v5'): Promise<EdgePlacement> {
  const parts = Object.fromEntries(ROLES.map((role) => [role, role]))
  const manifest = {
    name: 'session-format-v4-to-v5',
    private: true,
    type: 'module',
    exports: { '.': './src/index.ts' },
    dsh: { sessionFormatMigration: { from: 4, to: 5, export: '.', ...parts } },
    peerDependencies: { 'dsh-session-conformance': '*' },
  }
  return {
    folder,
    files: { 'package.json': `${JSON.stringify(manifest, null, 2)}\n`, ...(await templates(STANDALONE)) },
    config: { catalog: `./${folder}/conformance/catalog.ts`, adapters: [`./${folder}/conformance/adapter.ts`] },
    packages: ['dsh-session-conformance', 'vitest'],
    steps: ['Run the laws and every suite at the new version: npx dsh-conformance verify'],
  }
}

async function templates(paths: readonly string[]): Promise<Starter['files']> {
  const read = (path: string): Promise<string> => readFile(packagePath('src/jobs/init/edge/template', path), 'utf8')
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await read(path)] as const)))
}
