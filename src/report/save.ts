// Writes the files that options ask for.

import { dirname } from 'node:path'
import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'
import { replaceFile } from '../base/replace-file.ts'

/** `kind` names the file's role in messages. A full disk leaves what was there before, and no part of `text`. */
export async function saveText(file: string, kind: string, text: string): Promise<void> {
  try {
    await fs.promises.mkdir(dirname(file), { recursive: true })
    const existing = fs.lstatSync(file, { throwIfNoEntry: false })
    // A link, pipe or device is written through, not replaced.
    await (existing && !existing.isFile() ? fs.promises.writeFile(file, text) : replaceFile(file, text, existing?.mode))
  } catch (cause) {
    throw new CannotRunError(`Cannot write the ${kind} ${file}: ${(cause as Error).message}`, { cause })
  }
}
