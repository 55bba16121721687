// Reading the manifests of the user's other tools.

import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'

/** Throws `CannotRunError`. A file that holds no object gives one with no members. */
export function readSettings<Settings>(file: string, parse: (text: string) => unknown): Settings {
  try {
    return Object(parse(new TextDecoder().decode(fs.readFileSync(file)))) as Settings
  } catch (cause) {
    throw new CannotRunError(`Cannot read ${file}: ${(cause as Error).message.split('\n')[0]}`, { cause })
  }
}
