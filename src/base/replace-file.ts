// Replacing a file in one step, so that a full disk leaves what it held.

import { fs } from './builtins.ts'

/** Nothing is synced. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const stage = `${path}.${crypto.randomUUID()}.tmp`
  try {
    await fs.promises.writeFile(stage, text, { mode })
    await fs.promises.rename(stage, path)
  } finally {
    await fs.promises.rm(stage, { force: true })
  }
}
