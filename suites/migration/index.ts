// Migration in stores as users have them: with relatives, changes, damage, size and outages.

import type { Check } from '../../src/harness/check.ts'
import { changes } from './changes.ts'
import { families } from './families.ts'
import { outages } from './outages.ts'
import { sources } from './sources.ts'

export const migration: Check[] = [...families, ...changes, ...sources, ...outages]
