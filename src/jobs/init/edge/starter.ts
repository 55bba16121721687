// The starter for an edge: an identity edge to the next version, on the checkout's last edge or else on ours.

import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { packagePath } from '../../../base/own-package.ts'
import { quoted, type StarterFactory } from '../starter.ts'
import { checkoutPlan } from './checkout.ts'
import { templates } from './plan.ts'
import { standalonePlan } from './standalone.ts'

const SHARED = ['src/events.ts', 'src/header.ts', 'src/migration.ts', 'src/payloads.ts', 'src/target.ts']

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
  const { folder, files, config, packages, steps } = (await checkoutPlan(place)) ?? (await standalonePlan(place))
  const all = {
    ...files,
    ...(await templates(SHARED)),
    'src/renumber.ts': await renumberText(),
    'tests/edge.spec.ts': TEST,
  }
  return {
    files: Object.fromEntries(Object.entries(all).map(([path, text]) => [posix.join(folder, path), text])),
    config: { ...config, edges: [...(config?.edges ?? []), `./${folder}`] },
    packages,
    steps: [
      `Make your changes in ${folder}/src/header.ts, events.ts and payloads.ts.`,
      `Check them: npx dsh-conformance edge ${quoted(folder)}`,
      ...steps,
    ],
  }
}

async function renumberText(): Promise<string> {
  const text = await readFile(packagePath('src/formats/renumber.ts'), 'utf8')
  return text.replace(/^\/\/ `init edge`.*\r?\n/m, '').replace('./kernel/model.ts', './previous.ts')
}
