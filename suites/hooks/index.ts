// The checks that an adapter's hooks unlock, for providers with or without files.

import type { Check } from '../../src/harness/check.ts'
import { failedWrites } from './failed-writes.ts'
import { liveFailures } from './live-failures.ts'
import { live } from './live.ts'
import { plugin } from './plugin.ts'
import { storedHistory } from './stored-history.ts'
import { writers } from './writers.ts'

export const hookChecks: Check[] = [...storedHistory, ...writers, ...failedWrites, ...live, ...liveFailures, ...plugin]
