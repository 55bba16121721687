// Replacing a file in one step, so that a full disk leaves what it held.

import { rename, rm, writeFile } from 'node:fs/promises'

/** Nothing is synced. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const stage = `${path}.${crypto.randomUUID()}.tmp`
  try {
    await writeFile(stage, text, { mode })
    await rename(stage, path)
  } finally {
    await rm(stage, { force: true })
  }
}
