// What stands in the way of a session's next turn, and who is to blame for it.

import { isName } from '../../base/privacy/names.ts'
import { membersOf } from '../kernel/json.ts'
import { MOST_FAULTS } from '../kernel/quota.ts'
import type { KeyPath, Origin } from '../kernel/refusal.ts'
import { KIND_OF_PLUGIN } from '../v4/rewrite-sources.ts'
import { GOING_ON_CODES, type GoingOnCode, type Grade } from './codes.ts'

/** A stored event, and the plugin that wrote it, where the log tells. */
export interface Blame extends Origin {
  plugin?: string
}

export interface Problem {
  code: GoingOnCode
  message: string
  keyPath?: KeyPath
  /** In place of the grade of its code. */
  grade?: Grade
}

export interface Obstacle extends Problem, Blame {
  grade: Grade
}

export class Obstacles {
  private readonly found: Obstacle[] = []
  private readonly counts = new Map<GoingOnCode, number>()

  add(problem: Problem | undefined, blame: Blame): void {
    if (!problem) return
    const count = (this.counts.get(problem.code) ?? 0) + 1
    this.counts.set(problem.code, count)
    if (count <= MOST_FAULTS) this.found.push({ grade: GOING_ON_CODES[problem.code].grade, ...problem, ...blame })
  }

  has(code: GoingOnCode): boolean {
    return this.counts.has(code)
  }

  inLogOrder(): Obstacle[] {
    return this.found.toSorted((a, b) => (a.seq ?? -1) - (b.seq ?? -1))
  }
}

const DSH_KINDS = new Set<unknown>([
  'user',
  'model',
  'tool',
  'plugin',
  'system-prompt',
  'tool-registry',
  ...KIND_OF_PLUGIN.values(),
])

/** The plugin that a message's source names: beside its kind, after `plugin:`, or as a kind of its own. */
export function pluginOf(source: unknown): string | undefined {
  const { kind, plugin } = membersOf(source)
  const name = plugin ?? (DSH_KINDS.has(kind) ? undefined : kind)
  if (typeof name !== 'string') return undefined
  const bare = name.replace(/^plugin:/, '')
  return bare !== '' && isName(bare) ? bare : undefined
}

export function blameFor(origin: Origin, message: unknown): Blame {
  const plugin = pluginOf(membersOf(message).source)
  return plugin ? { line: origin.line, seq: origin.seq, eventType: origin.eventType, plugin } : origin
}
