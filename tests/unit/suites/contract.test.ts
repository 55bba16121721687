import { expect, test } from 'vitest'
import { mutants } from '../../../adapters/mutants/index.ts'
import { checks } from '../../../suites/index.ts'
import { RULE_LEVELS, UNCHECKABLE_RULES } from '../../../suites/rules.ts'
import { pageText } from '../../support/docs.ts'

const contract = pageText('contract.md')
const documented = [...contract.matchAll(/^\| ([A-Z]{3}-\d+) \| ([A-Z]+) \| (.+) \|\r?$/gm)]
const checkable = [...RULE_LEVELS.keys()].filter((rule) => !(rule in UNCHECKABLE_RULES)).sort()

const sortedSet = (values: string[]) => [...new Set(values)].sort()

test('the contract defines each rule once, at its level', () => {
  expect(documented.map(([, rule, level]) => `${rule} ${level}`).sort()).toEqual(
    [...RULE_LEVELS].map(([rule, level]) => `${rule} ${level}`).sort(),
  )
})

test('the contract says which rules have no check, and why', () => {
  const excused = documented.flatMap(([, rule, , text]) => {
    const reason = /No check: (.+)\.$/.exec(text)?.[1]
    return reason ? [[rule, reason]] : []
  })
  expect(Object.fromEntries(excused)).toEqual(UNCHECKABLE_RULES)
})

test('checks cite every rule that a provider can break, and no other', () => {
  expect(sortedSet(checks.flatMap(({ rules }) => rules))).toEqual(checkable)
  expect(checks.filter(({ rules }) => rules.length === 0)).toEqual([])
})

test('every rule that a provider can break has a mutant', () => {
  expect(sortedSet(mutants.map(({ rule }) => rule))).toEqual(checkable)
})

test('a rule for all providers is checked without files, and without hooks unless it is about stored or live logs', () => {
  const needingHooks = /^(LIV-|STO-|PAR-|ERR-[238]$|API-15$)/
  const uncovered = checkable.filter((rule) => {
    const allowed = needingHooks.test(rule) ? /^(?!files$|raw$|zstd$)/ : /^(on-write-open|one-encoding)$/
    const reaches = ({ rules, needs }) => rules.includes(rule) && needs.every((need) => allowed.test(need))
    return RULE_LEVELS.get(rule) === 'ALL' && !checks.some(reaches)
  })
  expect(uncovered).toEqual([])
})

test('check ids and mutant names are unique, lower-case paths', () => {
  const names = [...checks.map(({ id }) => id), ...mutants.map(({ name }) => name)]
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([])
  expect(names.filter((name) => !/^[a-z0-9-]+(\/[a-z0-9-]+)*$/.test(name))).toEqual([])
})
