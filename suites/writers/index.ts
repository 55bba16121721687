// Writers in several instances, and the leases or locks that keep them apart.

import type { Check } from '../../src/harness/check.ts'
import { exclusion } from './exclusion.ts'
import { firstMounts } from './first-mounts.ts'
import { handOver } from './hand-over.ts'
import { pausedWriter } from './paused.ts'
import { despiteStalls } from './stalls.ts'

export const writers: Check[] = [...[...exclusion, ...pausedWriter, ...handOver].map(despiteStalls), ...firstMounts]
