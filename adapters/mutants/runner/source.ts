// Where the runner finds a mutant or a conforming provider. The project must have been built.

import { createRequire } from 'node:module'
import type { AdapterSource } from '../../../src/harness/source.ts'

export function sourceOf(name: string): AdapterSource {
  const path = createRequire(import.meta.url).resolve('#built/adapters/mutants/adapter.entry')
  return { kind: 'module', path, argument: name }
}
