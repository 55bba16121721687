import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { RELEASE_CODES } from '../../../../src/jobs/release/codes.ts'
import { checkoutFiles, commitAll, edgeFolder, INVENTORY, KNOWN_TYPES, WRITER } from '../../../support/checkout.ts'
import { cli } from '../../../support/cli.ts'
import { argumentsOf, examples, pageText } from '../../../support/docs.ts'
import { scratch } from '../../../support/scratch.ts'

test('release.md names every code', () => {
  expect(Object.keys(RELEASE_CODES).filter((code) => !pageText('release.md').includes(`\`${code}\``))).toEqual([])
})

test('its commands and its config pass on a sound checkout', async () => {
  const files = {
    ...checkoutFiles(),
    [WRITER]: 'export const SESSION_FORMAT_VERSION = 1',
    [KNOWN_TYPES]: "export const KNOWN_SESSION_EVENT_TYPES = new Set(['note'])",
    [`${edgeFolder(1)}/src/names.ts`]: "export const RELEASED_V1_EVENT_TYPES = new Set(['note'])",
    'conformance.config.json': examples('release.md', 'json')[0]!,
  }
  const nested = Object.entries(files).map(([path, text]) => [`path/to/checkout/${path}`, text])
  const cwd = scratch({ ...Object.fromEntries(nested), 'old.json': files[INVENTORY]!, 'new.json': files[INVENTORY]! })
  const checkout = join(cwd, 'path/to/checkout')
  const LAST_WRITER = commitAll(checkout)
  writeFileSync(join(checkout, WRITER), checkoutFiles()[WRITER]!)

  const lines = examples('release.md', 'sh').join('').trim().split('\n')
  const runs = [
    ...lines.map((line) => cli(argumentsOf(line, { LAST_WRITER }), { cwd })),
    cli(['verify'], { cwd: checkout }),
  ]
  expect((await Promise.all(runs)).map(({ status, stderr }) => [status, stderr])).toEqual([
    [0, ''],
    [0, ''],
    [0, ''],
    [0, ''],
  ])
})
