// The handle interface, judged through its own calls. Nothing here needs files or hooks.

import type { Check } from '../../src/harness/check.ts'
import { appending } from './appending.ts'
import { creating } from './creating.ts'
import { durability } from './durability.ts'
import { identity } from './identity.ts'
import { ownership } from './ownership.ts'
import { reading } from './reading.ts'

export const handles: Check[] = [...creating, ...identity, ...ownership, ...reading, ...appending, ...durability]
