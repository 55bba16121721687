// Finds a stored session and its descendants, in a store or an unzipped export.

import { existsSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { CannotRunError } from '../../base/job.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { findDatabase } from '../../logs/bytes/database.ts'
import { encodeSessionId, generationsAmong } from '../../logs/bytes/layout.ts'
import { readFolder, rootAbove, type SessionFolder, type Walk, walkProject, walkStore } from '../../logs/bytes/walk.ts'
import type { FixtureReadOptions } from '../gate/fixtures/read.ts'
import { readHeader } from './source-log.ts'

interface FamilyMember {
  path: string
  header: JsonObject
}

interface Family {
  /** The log of the session, then those of its descendants by age. */
  logs: string[]
  /** Of the same logs, with defaults. Empty for one that cannot be read. */
  headers: JsonObject[]
  /** Logs whose header cannot be read, and folders that cannot be listed. Any of them might be a child. */
  unknown: string[]
}

/** `session` is a log file, a session's folder, or an id in the store at `root`. */
export function findLog(session: string, root: string, cwd: string): string {
  const path = resolve(cwd, session)
  const isFile = existsSync(path) && !statSync(path).isDirectory()
  const store = existsSync(path) ? rootAbove(isFile ? dirname(path) : path) : root
  if (store && findDatabase(store)) {
    throw new CannotRunError(
      `${session} was not judged or recorded: ${store} has a SQLite store, which cannot be read, and a log beside it may be stale. Export the session from DSH, unzip it, and record that folder.`,
    )
  }
  if (isFile) return path
  const folders = existsSync(path)
    ? [{ directory: path, generations: generationsAmong(looking(path, readFolder).names) }]
    : walkIfThere(root, walkStore).sessions.filter(({ directory }) => basename(directory) === encodeSessionId(session))
  const [log, ...others] = folders.flatMap(highestLog)
  if (log === undefined)
    throw new CannotRunError(`${session} is neither a stored session nor the id of one in ${root}.`)
  if (others.length > 0) throw new CannotRunError(`${session} is both ${log} and ${others[0]}. Name one by its path.`)
  return log
}

export async function familyOf(log: string, options: FixtureReadOptions): Promise<Family> {
  const { sessions, strays } = neighbours(dirname(log))
  const unknown = strays.flatMap(({ kind, path }) => (kind === 'unreadable' ? path : []))
  const headerOf = (path: string): Promise<JsonObject | undefined> =>
    readHeader(path, options).catch(() => void unknown.push(path))
  const subagents: FamilyMember[] = []
  for (const path of sessions.flatMap(highestLog)) {
    options.signal?.throwIfAborted()
    const header = await headerOf(path)
    // A fork that a user made has a parent too, but is a session of its own.
    if (header?.origin === 'subagent') subagents.push({ path, header })
  }
  const childrenOf = groupBy(subagents, ({ header }) => header.parentSession)
  const own = (await headerOf(log)) ?? {}
  const ids = new Set([own.id])
  const descendants: FamilyMember[] = []
  for (const parent of ids) {
    for (const child of childrenOf.get(parent) ?? []) {
      if (!ids.has(child.header.id)) descendants.push(child)
      ids.add(child.header.id)
    }
  }
  descendants.sort((a, b) => Number(a.header.createdAt) - Number(b.header.createdAt))
  return {
    logs: [log, ...descendants.map(({ path }) => path)],
    headers: [own, ...descendants.map(({ header }) => header)],
    unknown,
  }
}

/** The folders that may hold children: every session of the store, or the `subagents` of an export. */
function neighbours(folder: string): Walk {
  const root = rootAbove(folder)
  return root ? walkIfThere(root, walkStore) : walkIfThere(join(folder, 'subagents'), walkProject)
}

function highestLog({ directory, generations }: Pick<SessionFolder, 'directory' | 'generations'>): string[] {
  return generations.slice(0, 1).map(({ name }) => join(directory, name))
}

function walkIfThere(folder: string, walk: (folder: string) => Walk): Walk {
  return existsSync(folder) ? looking(folder, walk) : { sessions: [], strays: [], ignored: [] }
}

function looking<Found>(folder: string, look: (folder: string) => Found): Found {
  try {
    return look(folder)
  } catch (cause) {
    throw new CannotRunError(`Cannot look for sessions in ${folder}: ${(cause as Error).message}`, { cause })
  }
}
