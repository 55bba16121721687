// The event types of an edge's two formats. No metadata names them, so each place that may hold them is tried.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { membersOf } from '../../../formats/kernel/json.ts'
import { NEWEST_VERSION } from '../../../formats/targets.ts'
import { importModule, type ModuleExports } from '../../../project/modules.ts'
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
}

/** `below` is the vocabulary of the chain under the edge, where that tells it. */
export async function vocabularyOf(
  { edge, exports }: LoadedEdge,
  settings: Settings,
  below: ReadonlySet<string> | undefined,
  workspace: readonly Package[],
): Promise<Vocabulary> {
  const { fromVersion: from, toVersion: to } = edge.migration
  const source = new Set([...(below ?? releasedVocabulary(from)), ...(exported(exports, from) ?? [])])
  const declared = exported(exports, to) ?? listIn(exports.eventTypes) ?? (await writerVocabulary(workspace, to))
  const guess = to <= NEWEST_VERSION ? releasedVocabulary(to) : source
  const target = new Set([...(declared ? targetVocabulary(declared, source) : guess), ...(settings.eventTypes ?? [])])
  return { source, target, isDeclared: (declared ?? settings.eventTypes) !== undefined }
}

/** Such as `RELEASED_V4_EVENT_TYPES`. */
function exported(exports: ModuleExports, version: number): string[] | undefined {
  const pattern = new RegExp(`(^|_)V${version}_(KNOWN_)?EVENT_TYPES$`)
  return listIn(Object.entries(exports).find(([name]) => pattern.test(name))?.[1])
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
