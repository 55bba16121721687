import { expect, test } from 'vitest'
import { PAGES } from '../../../scripts/pages/pages.ts'
import { tally } from '../../../src/base/collections.ts'
import { CODES } from '../../../src/jobs/codes.ts'
import { pageText } from '../../support/docs.ts'

const declared = Object.values(CODES).flatMap((table) => Object.entries<any>(table))

test.for(Object.entries(PAGES))('docs/%s is what `npm run pages` writes', ([name, text]) => {
  expect(pageText(name)).toBe(text)
})

test('each code is declared once', () => {
  expect(declared.length).toBeGreaterThan(200)
  expect(tally(declared.map(([code]) => code)).filter(([, count]) => count > 1)).toEqual([])
})

test('no hint says whether the data is intact, so none can contradict that fact', () => {
  expect(declared.filter(([, { hint = '' }]) => /intact/.test(hint))).toEqual([])
})
