// Which items a job runs: `only` narrows them, then `shard` takes its share.

import { createRequire } from 'node:module'
import { CannotRunError, type JobOptions } from '../base/job.ts'
import type { Selection } from './model.ts'

// Most runs have neither a glob nor a shard, and should not wait for what those need.
const require = createRequire(import.meta.url)

export class NothingSelectedError extends CannotRunError {}

/** For a job that is one of several: some of its `only` may be meant for the others, which its caller then checks. */
export interface SharedSelection {
  sharesOnly?: boolean
}

export type Narrowing = Pick<JobOptions, 'only' | 'shard' | 'seed'> & Pick<Selection, 'within'> & SharedSelection

/**
 * Keeps the order of `items`. Pass `selection` on to `createReport`: baselines and `merge` read it.
 * A pattern also selects each item that has a rule which it matches.
 * @throws NothingSelectedError when no item is left, or a pattern matches none.
 */
export function select<Item>(
  items: readonly Item[],
  idOf: (item: Item) => string,
  narrowing: Narrowing,
  rulesOf: (item: Item) => readonly string[] = () => [],
): { selected: Item[]; selection: Selection | undefined } {
  const { only, shard, sharesOnly } = narrowing
  const all = items.map(idOf)
  if (all.length === 0) throw new NothingSelectedError('There is nothing to run.')
  const idle =
    only?.filter(
      (pattern) => !all.some(idMatcher([pattern], all)) && !items.flatMap(rulesOf).some(ruleMatcher([pattern])),
    ) ?? []
  if (idle.length > 0 && (!sharesOnly || idle.length === only?.length)) throw noMatch(idle, all)
  const [matches, matchesRule] = [idMatcher(only, all), ruleMatcher(only)]
  const matching = items.filter((item) => matches(idOf(item)) || rulesOf(item).some(matchesRule))

  const ids = matching.map(idOf)
  const share = shard && shareOf(ids, shard)
  const selected = share ? matching.filter((item) => share.has(idOf(item))) : matching
  return { selected, selection: describeSelection(narrowing, ids) }
}

/** Nothing for a whole run. `ids` is what the shards share out. */
export function describeSelection(
  { only, within, shard, seed }: Narrowing,
  ids: readonly string[],
): Selection | undefined {
  if (!only?.length && !within && !shard) return undefined
  return {
    ...(only?.length && { only }),
    ...(within && { within }),
    ...(shard && { shard: { index: shard.index, count: shard.count, ids, ...(seed !== undefined && { seed }) } }),
  }
}

/** What is left of a pattern for the ids below `prefix`: none, one, or with `**` several patterns. */
export function patternsBelow(prefix: string, pattern: string): string[] {
  const [folder, ...folders] = prefix.split('/').filter(Boolean)
  const [head, ...tail] = pattern.split('/')
  if (!head) return ['**']
  if (folder === undefined) return [pattern]
  const deeper = folders.join('/')
  if (head === '**') return [...patternsBelow(deeper, pattern), ...patternsBelow(prefix, tail.join('/'))]
  return idMatcher([head])(folder) ? patternsBelow(deeper, tail.join('/')) : []
}

/**
 * A pattern matches the id that it spells or matches as a glob, and every id below one. No pattern matches all.
 * One that spells any of `ids`, or its leading segments, is no glob: `[ab]` then names that folder alone.
 */
export function idMatcher(patterns: readonly string[] = [], ids: readonly string[] = []): (id: string) => boolean {
  if (patterns.length === 0) return () => true
  const trimmed = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, '')).filter(Boolean)
  const globs = trimmed
    .filter((pattern) => /[*?[{]/.test(pattern) && !ids.some((id) => isAtOrBelow(id, pattern)))
    .flatMap((glob) => [glob, `${glob}/**`])
  const picomatch: typeof import('picomatch') = require('picomatch')
  const matchesGlob = picomatch(globs, { dot: true, nonegate: true, windows: false })
  // No wildcard matches `..`, with which the id of a fixture outside the project starts.
  return (id) =>
    trimmed.some((pattern) => isAtOrBelow(id, pattern)) || matchesGlob(id) || matchesGlob(id.replace(/^(\.\.\/)+/, ''))
}

/** Such as `HND-13` or `HND-*`, in either case. */
export function isRulePattern(pattern: string): boolean {
  return /^[a-z]{3}-(\d+|\*)$/i.test(pattern)
}

export function ruleMatcher(patterns: readonly string[] = []): (rule: string) => boolean {
  const named = new Set(patterns.filter(isRulePattern).map((pattern) => pattern.toUpperCase()))
  return (rule) => named.has(rule) || named.has(rule.replace(/\d+$/, '*'))
}

/** Whether the report is the one to judge what a baseline says about `id`, even if no result has that id. */
export function scopeOf({ only, within, shard }: Selection = {}, ids: readonly string[] = []): (id: string) => boolean {
  const matches = idMatcher(only, shard?.ids ?? ids)
  const known = new Set(shard?.ids)
  // An id that the run knows belongs to the shard that ran it. The first shard answers for all the others.
  const isUnclaimed = (id: string) => !shard || (shard.index === 1 && !known.has(id))
  return (id) => matches(id) && (within?.some((folder) => isInFolder(id, folder)) ?? true) && isUnclaimed(id)
}

function isAtOrBelow(id: string, prefix: string): boolean {
  return id === prefix || id.startsWith(`${prefix}/`)
}

/** Both are paths from one folder, which they may leave by `..`. */
function isInFolder(id: string, folder: string): boolean {
  const climbs = (path: string) => path.split('/').filter((segment) => segment === '..').length
  const isAncestor = folder.split('/').every((segment) => /^\.{0,2}$/.test(segment))
  return isAncestor ? climbs(id) <= climbs(folder) : isAtOrBelow(id, folder)
}

/** Equal slices of the ids in hash order: neighbours, which cost alike, spread out, and a new id moves few others. */
function shareOf(ids: readonly string[], { index, count, mayBeEmpty }: NonNullable<JobOptions['shard']>): Set<string> {
  const { createHash }: typeof import('node:crypto') = require('node:crypto')
  const ranked = ids.map((id) => createHash('sha1').update(id).digest('hex') + id).toSorted()
  const boundary = (shards: number) => Math.ceil((shards * ids.length) / count)
  const share = ranked.slice(boundary(index - 1), boundary(index)).map((key) => key.slice(40))
  if (share.length === 0 && !mayBeEmpty) {
    throw new NothingSelectedError(`Shard ${index}/${count} is empty: use at most ${ids.length} shard(s).`)
  }
  return new Set(share)
}

export function noMatch(patterns: readonly string[], ids: readonly string[]): NothingSelectedError {
  const named = patterns.map((pattern) => pattern || '""').join(' or ')
  if (patterns.every(isRulePattern))
    return new NothingSelectedError(`Nothing is selected: no check has an id or a rule that matches ${named}.`)
  return new NothingSelectedError(`Nothing is selected: no id matches ${named}. Ids look like ${ids[0]}.`)
}
