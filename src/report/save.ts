// Writes the files that options ask for.

import { lstatSync } from 'node:fs'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { CannotRunError } from './job.ts'

/** `kind` names the file's role in messages. A full disk leaves the earlier content, such as a baseline's reasons. */
export async function saveText(file: string, kind: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true })
    // A link, pipe or device is written through, not replaced.
    await (lstatSync(file, { throwIfNoEntry: false })?.isFile() ? replace(file, text) : writeFile(file, text))
  } catch (cause) {
    throw new CannotRunError(`Cannot write the ${kind} ${file}: ${(cause as Error).message}`, { cause })
  }
}

async function replace(file: string, text: string): Promise<void> {
  const stage = `${file}.${process.pid}.tmp`
  try {
    await writeFile(stage, text, { mode: lstatSync(file).mode })
    await rename(stage, file)
  } finally {
    await rm(stage, { force: true })
  }
}
