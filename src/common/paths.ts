// Walking from a directory up to the root of its file system.

import { dirname, resolve } from 'node:path'

/** `directory` itself, then each parent. */
export function* ancestors(directory: string): Generator<string> {
  let current = resolve(directory)
  yield current
  while (current !== dirname(current)) yield (current = dirname(current))
}
