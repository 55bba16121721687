import { expect, test } from 'vitest'
import { findingsPage } from '../../../scripts/findings/page.ts'
import { tally } from '../../../src/base/collections.ts'
import { CODES } from '../../../src/jobs/codes.ts'
import { pageText } from '../../support/docs.ts'

const declared = Object.values(CODES).flatMap((table) => Object.entries<any>(table))

test('docs/findings.md is what `npm run findings` writes', () => {
  expect(pageText('findings.md')).toBe(findingsPage)
})

test('each code is declared once', () => {
  expect(declared.length).toBeGreaterThan(200)
  expect(tally(declared.map(([code]) => code)).filter(([, count]) => count > 1)).toEqual([])
})

test('no hint says whether the data is intact, so none can contradict that fact', () => {
  expect(declared.filter(([, { hint = '' }]) => /intact/.test(hint))).toEqual([])
})
