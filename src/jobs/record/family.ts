// Finds a stored session and its descendants, in a store or an unzipped export.

import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { CannotRunError } from '../../base/job.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { encodeSessionId, generationsAmong, isProjectKey } from '../../logs/bytes/layout.ts'
import type { FixtureReadOptions } from '../gate/fixtures/read.ts'
import { readHeader } from './source-log.ts'

interface FamilyMember {
  path: string
  header: JsonObject
}

interface Family {
  /** The log of the session, then those of its descendants by age. */
  logs: string[]
  /** Logs whose header cannot be read. Any of them might be a child. */
  unknown: string[]
}

/** `session` is a log file, a session's folder, or an id in the store at `root`. */
export function findLog(session: string, root: string, cwd: string): string {
  const path = resolve(cwd, session)
  if (existsSync(path) && !statSync(path).isDirectory()) return path
  const folders = existsSync(path) ? [path] : foldersIn(root).map((project) => join(project, encodeSessionId(session)))
  const [log, ...others] = folders.flatMap(highestLog)
  if (log === undefined)
    throw new CannotRunError(`${session} is neither a stored session nor the id of one in ${root}.`)
  if (others.length > 0) throw new CannotRunError(`${session} is both ${log} and ${others[0]}. Name one by its path.`)
  return log
}

export async function familyOf(log: string, options: FixtureReadOptions): Promise<Family> {
  const unknown: string[] = []
  const headerOf = (path: string): Promise<JsonObject | undefined> =>
    readHeader(path, options).catch(() => void unknown.push(path))
  const subagents: FamilyMember[] = []
  for (const path of neighbours(dirname(log)).flatMap(highestLog)) {
    options.signal?.throwIfAborted()
    const header = await headerOf(path)
    // A fork that a user made has a parent too, but is a session of its own.
    if (header?.origin === 'subagent') subagents.push({ path, header })
  }
  const childrenOf = groupBy(subagents, ({ header }) => header.parentSession)
  const ids = new Set([(await headerOf(log))?.id])
  const descendants: FamilyMember[] = []
  for (const parent of ids) {
    for (const child of childrenOf.get(parent) ?? []) {
      if (!ids.has(child.header.id)) descendants.push(child)
      ids.add(child.header.id)
    }
  }
  descendants.sort((a, b) => Number(a.header.createdAt) - Number(b.header.createdAt))
  return { logs: [log, ...descendants.map(({ path }) => path)], unknown }
}

/** The folders that may hold children: every session of the store, or the `subagents` of an export. */
function neighbours(folder: string): string[] {
  const isInStore = isProjectKey(basename(dirname(folder)))
  return isInStore ? foldersIn(resolve(folder, '../..')).flatMap(foldersIn) : foldersIn(join(folder, 'subagents'))
}

function foldersIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name))
}

function highestLog(folder: string): string[] {
  return generationsAmong(namesIn(folder))
    .slice(0, 1)
    .map(({ name }) => join(folder, name))
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort()
  } catch (cause) {
    if (errnoOf(cause) === 'ENOENT' || errnoOf(cause) === 'ENOTDIR') return []
    throw new CannotRunError(`Cannot look for sessions in ${folder}: ${(cause as Error).message}`, { cause })
  }
}
