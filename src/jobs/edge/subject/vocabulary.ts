// The event types of an edge's two formats. No metadata names them, so they come from a few places with exact names.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { CannotRunError } from '../../../base/job.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import { NEWEST_VERSION } from '../../../formats/targets.ts'
import { importModule } from '../../../project/modules.ts'
import type { Package } from '../../../project/packages.ts'
import { targetVocabulary } from '../edge.ts'
import { releasedVocabulary } from '../extend.ts'
import type { LoadedEdge, Settings } from './load.ts'
import { declarationOf } from './locate.ts'

export interface Vocabulary {
  source: ReadonlySet<string>
  target: ReadonlySet<string>
  /** False if the target's is only a guess: that of the source, or ours for that version. */
  isDeclared: boolean
  /** Where the target's comes from, as a report says it. */
  origin: string
}

/** `below` is the vocabulary of the chain under the edge, where that tells it. */
export async function vocabularyOf(
  { edge, exports }: LoadedEdge,
  settings: Settings,
  below: ReadonlySet<string> | undefined,
  workspace: readonly Package[],
): Promise<Vocabulary> {
  const { fromVersion: from, toVersion: to } = edge.migration
  const sourceLists = [
    below ?? releasedVocabulary(from),
    listIn(exports[releasedName(from)]),
    settings.sourceEventTypes,
  ]
  const source = new Set(sourceLists.flatMap((list) => [...(list ?? [])]))
  const { vocabulary: named, eventTypes: added } = settings
  const name = named ?? [releasedName(to), 'eventTypes'].find((each) => listIn(exports[each]))
  const declared = name === undefined ? await writerVocabulary(workspace, to) : listIn(exports[name])
  if (named !== undefined && !declared)
    throw new CannotRunError(`The edge exports no list or set ${named}, which the config names as its vocabulary.`)
  const guess = to <= NEWEST_VERSION ? releasedVocabulary(to) : source
  const target = new Set([...(declared ? targetVocabulary(declared, source) : guess), ...(added ?? [])])
  const fallback = to <= NEWEST_VERSION ? `our v${to}` : `v${from}${added ? '' : ' and what the edge emits'}`
  const place = name ? `the export ${name}` : declared ? "the checkout's KNOWN_SESSION_EVENT_TYPES" : fallback
  const origin = added ? `${place} and the config's eventTypes` : place
  return { source, target, isDeclared: (declared ?? added) !== undefined, origin }
}

function releasedName(version: number): string {
  return `RELEASED_V${version}_EVENT_TYPES`
}

/** In a checkout, the last edge leads to the format that its Session package writes. */
export async function writerVocabulary(workspace: readonly Package[], version: number): Promise<string[] | undefined> {
  const targets = workspace.map((each) => membersOf(declarationOf(each)).to)
  const file = workspace.map(({ directory }) => join(directory, 'src', 'known-event-types.ts')).find(existsSync)
  if (file === undefined || !targets.includes(version) || targets.includes(version + 1)) return undefined
  return listIn((await importModule(file, { role: 'vocabulary', sources: true })).KNOWN_SESSION_EVENT_TYPES)
}

function listIn(value: unknown): string[] | undefined {
  return Array.isArray(value) || value instanceof Set ? Array.from(value as Iterable<unknown>, String) : undefined
}
