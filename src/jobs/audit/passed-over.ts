// Finds the logs in a store that DSH never comes across, because of their name or place.

import { join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { isKept, isStage, LOCK_FILE } from '../../logs/bytes/layout.ts'
import { hasSessionHeader } from '../../logs/bytes/sniff.ts'
import { readFolder } from '../../logs/bytes/walk.ts'

/** The files at or below these paths that start with a session header. Links to folders are not followed. */
export async function logsAmong(paths: readonly string[]): Promise<string[]> {
  const logs: string[] = []
  for (const path of paths) {
    try {
      if (fs.lstatSync(path).isDirectory()) logs.push(...(await logsIn(path, readFolder(path).names)))
      else if (await hasSessionHeader(path)) logs.push(path)
    } catch (error) {
      // What cannot be read here is nothing that DSH reads.
      if (!errnoOf(error)) throw error
    }
  }
  return logs
}

/** A stage has a finding of its own, and what `repair` keeps needs none. */
export function logsIn(folder: string, names: readonly string[]): Promise<string[]> {
  return logsAmong(
    names.filter((name) => name !== LOCK_FILE && !isStage(name) && !isKept(name)).map((name) => join(folder, name)),
  )
}
