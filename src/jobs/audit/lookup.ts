// DSH finds a session by trying <id>.jsonl, <id>.jsonl.zstd and <id>/ in every project. Any surprise there ends the search.

import { basename, dirname } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { slashPath } from '../../base/paths.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import type { Walk } from '../../logs/bytes/walk.ts'

const FLAT_SUFFIX = /\.jsonl(\.zstd)?$/
/** Of a session's directory. */
export const LONGEST_NAME = 255 - '.jsonl.zstd'.length

/** By the name of a session's directory. What stops the whole store, and a second directory, have faults of their own. */
export function lookupFaults(root: string, { sessions, strays, ignored }: Walk): Map<string, string> {
  const directories = sessions.map(({ directory }) => directory)
  const names = new Set(directories.map((directory) => basename(directory)))
  const others = [...ignored, ...strays.flatMap(({ kind, path }) => (kind === 'flat-log' ? [] : path))]
  const faults = new Map<string, string>()
  for (const path of [...others, ...directories].filter((each) => FLAT_SUFFIX.test(each) && isInProject(root, each))) {
    const name = basename(path).replace(FLAT_SUFFIX, '')
    if (!names.has(name) || kindOf(path) === 'absent') continue
    faults.set(name, `DSH takes ${slashPath(root, path)} for a flat log of this session, and refuses the id`)
  }
  for (const path of others.filter((each) => names.has(basename(each)) && isInProject(root, each))) {
    if (kindOf(path) !== 'other') continue
    faults.set(basename(path), `DSH looks for this id in ${slashPath(root, path)}, which is no directory, and fails`)
  }
  for (const name of names) {
    if (name.length > LONGEST_NAME) faults.set(name, 'the id is so long that DSH fails when it looks for a flat log')
  }
  return faults
}

function isInProject(root: string, path: string): boolean {
  return dirname(path) !== root
}

function kindOf(path: string): 'directory' | 'absent' | 'other' {
  try {
    return fs.statSync(path).isDirectory() ? 'directory' : 'other'
  } catch (error) {
    return errnoOf(error) === 'ENOENT' ? 'absent' : 'other'
  }
}
