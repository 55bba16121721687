import { expect, test } from 'vitest'
import { takesParentSource } from '../../../adapters/dsh.ts'

test('parentSource binds the releases from 0.2.3-alpha.2 on', () => {
  const earlier = ['0.1.7-rc.2', '0.1.30', '0.2.2', '0.2.2-rc.5', '0.2.3-alpha.1']
  const later = ['0.2.3-alpha.2', '0.2.3-alpha.10', '0.2.3-rc.1', '0.2.3', '0.2.10-alpha.1', '0.10.0', '1.0.0']
  expect([...earlier, ...later].filter(takesParentSource)).toEqual(later)
})
