import { expect, test } from 'vitest'
import { freezeDeep } from '../../../../src/reference/provider/freeze.ts'

test('freezes what a value owns, and nothing that it inherits', () => {
  const [own, inherited] = [{}, {}]
  freezeDeep(Object.assign(Object.create({ inherited }), { list: [{ own }] }))

  expect([Object.isFrozen(own), Object.isFrozen(inherited)]).toEqual([true, false])
})
