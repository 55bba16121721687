// What a survey finds: the sessions to judge, and what lies around them.

import type { Compression } from '../../contract/adapter.ts'
import type { SessionDatabase } from '../../logs/bytes/database.ts'
import type { GenerationFile } from '../../logs/bytes/layout.ts'
import type { SessionFolder, StrayEntry } from '../../logs/bytes/walk.ts'

export interface StoredSession extends Omit<SessionFolder, 'generations'> {
  /** In a store, `<project key>/<encoded id>`. Outside one, the path of its folder, or of the log if it `isFile`. */
  id: string
  /** The generation that DSH selects. */
  selected: GenerationFile
  /** The others, in either encoding, highest first. */
  otherGenerations: GenerationFile[]
  /** The logs in its directory that DSH does not read, by their paths from the root. */
  passedOver: string[]
  isFile?: boolean
}

export type Stray = (StrayEntry | { kind: 'passed-over' | 'in-database' | 'database' }) & { id: string }

export interface Store {
  /** `zipped` is a store in an archive, and `loose` is logs that are in no store. Neither is where DSH would use it. */
  kind: 'on-disk' | 'zipped' | 'loose'
  root: string
  /** DSH is configured with one. This is the one that most sessions have. */
  compression: Compression
  sessions: StoredSession[]
  strays: Stray[]
  /** By the name of a session's directory, why DSH's search for that id fails. */
  lookupFaults?: ReadonlyMap<string, string>
  database?: SessionDatabase
  lacksHardLinks?: boolean
  /** The id of the project or session that was named in place of the root. */
  within?: string
}

/** How a report names one of a session's files. */
export function fileId({ id, isFile }: StoredSession, name: string): string {
  return isFile ? id : `${id}/${name}`
}

/** A tie goes to DSH's default. */
export function commonestCompression(sessions: readonly SessionFolder[]): Compression {
  const count = (wanted: Compression) =>
    sessions.filter(({ generations }) => generations.some(({ compression }) => compression === wanted)).length
  return count('none') > count('zstd') ? 'none' : 'zstd'
}

export function storedSession(id: string, folder: SessionFolder, compression: Compression): StoredSession {
  const { directory, generations, otherNames, isLink } = folder
  const selected = generations.find((generation) => generation.compression === compression) ?? generations[0]!
  const otherGenerations = generations.filter((generation) => generation !== selected)
  return { id, directory, selected, otherGenerations, otherNames, isLink, passedOver: [] }
}
