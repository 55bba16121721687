// What `init` writes for one kind of project.

import type { UserConfig } from '../../project/config/schema.ts'

export interface Starter {
  /** Contents by path from the working directory, with `/`. */
  files: Record<string, string>
  /** Becomes the config if the project has none, and advice if it has. A starter that `verify` does not run has none. */
  config?: UserConfig
  /** The packages that the files import. */
  packages: readonly string[]
  /** What to do next, a sentence each. */
  steps: readonly string[]
}

/** `dir` is the folder that the user asked for, from `cwd` and with `/`. */
export type StarterFactory = (place: { cwd: string; dir?: string }) => Promise<Starter>

/** A path as one word of a command that a step gives. */
export function quoted(path: string): string {
  return /\s/.test(path) ? `"${path}"` : path
}
