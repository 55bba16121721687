// Every check, in the order in which reports list them.

import type { Check } from '../src/harness/check.ts'

export const checks: Check[] = []
