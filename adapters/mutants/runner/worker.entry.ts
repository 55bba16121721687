// A process that runs checks against mutants, one at a time.

import { interpose } from '../../../src/harness/faults/interpose.ts'

// A provider may copy functions from `node:fs` as it loads, so nothing else is imported before this.
interpose()

export default (await import('./catches.ts')).findCatch
