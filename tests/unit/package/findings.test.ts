import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import * as meanings from '../../../scripts/findings/meanings.ts'
import { findingsPage } from '../../../scripts/findings/page.ts'
import { repository } from '../../support/cli.ts'

const read = (path: string) => readFileSync(join(repository, path), 'utf8').replaceAll('\r\n', '\n')
const sources = globSync(['{src,suites}/**/*.ts', '!src/generators', '!src/jobs/init/edge/template'], {
  cwd: repository,
})
const source = sources.map(read).join('\n')

/** Where a code is written without the compiler holding it to a table: as a member, or for a helper that takes any. */
const EMITTED = /(?:\bcode(?::| =)|\b(?:differs|find|reportStray|\w+(?:Log|Limit)Error)\()\s*'([a-z][a-z-]+)'/g
/** A key of any table of codes. */
const TABLED = /^ {2}'?([a-z][a-z\d-]+)'?: \{/gm

const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, code]) => code)

test('docs/findings.md is what `npm run findings` writes', () => {
  expect(read('docs/findings.md')).toBe(findingsPage)
})

test('every code in the sources is documented', () => {
  const tables = sources.filter((path) => path.endsWith('/codes.ts')).map(read)
  const codes = new Set([...matches(source, EMITTED), ...matches(tables.join('\n'), TABLED)])
  const isDocumented = (code: string) =>
    (code.startsWith('baseline-') ? read('docs/cli.md') : findingsPage).includes(`\n| \`${code}\` |`)

  expect(codes.size).toBeGreaterThan(200)
  expect([...codes].filter((code) => !isDocumented(code))).toEqual([])
})

test('no meaning is left over from a code that is gone', () => {
  const codes = Object.values(meanings).flatMap((table) => Object.keys(table))
  expect(codes.filter((code) => !source.includes(`'${code}'`))).toEqual([])
})
