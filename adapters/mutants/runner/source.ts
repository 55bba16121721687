// Where the runner finds a mutant or a conforming provider. The project must have been built.

import { builtEntry } from '../../../src/base/own-package.ts'
import type { AdapterSource } from '../../../src/harness/source.ts'

export function sourceOf(name: string): AdapterSource {
  const path = builtEntry('adapters/mutants/adapter.entry')
  return { kind: 'module', path, argument: name }
}
