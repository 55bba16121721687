// Where this package's own files are. Code is bundled into chunks, so nothing lies at a fixed path from a module.

import { createRequire } from 'node:module'
import { join } from 'node:path'

export const OWN_NAME = 'dsh-session-conformance'

const require = createRequire(import.meta.url)

/** A file or folder that ships with the package, by its path from the package's root. */
export function packagePath(...segments: string[]): string {
  return join(require.resolve(`${OWN_NAME}/package.json`), '..', ...segments)
}

/** The built form of an `*.entry.ts` file, given its path from the package's root without `.ts`. */
export function builtEntry(path: string): string {
  return require.resolve(`#built/${path}`)
}
