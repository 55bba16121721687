// Which items a job runs: `only` narrows them, then `shard` takes its share.

import { createHash } from 'node:crypto'
import picomatch from 'picomatch'
import { CannotRunError, type JobOptions } from './job.ts'
import type { Selection } from './model.ts'

export class NothingSelectedError extends CannotRunError {}

type Narrowing = Pick<JobOptions, 'only' | 'shard' | 'seed'> & Pick<Selection, 'within'>

/**
 * Keeps the order of `items`. Pass `selection` on to `createReport`: baselines and `merge` read it.
 * @throws NothingSelectedError when no item is left.
 */
export function select<Item>(
  items: readonly Item[],
  idOf: (item: Item) => string,
  { only, shard, seed, within }: Narrowing,
): { selected: Item[]; selection: Selection | undefined } {
  const matches = idMatcher(only)
  let selected = items.filter((item) => matches(idOf(item)))
  if (selected.length === 0) throw new NothingSelectedError(noMatch(only, items.map(idOf)))

  const selection: Selection = { ...(only?.length && { only }), ...(within && { within }) }
  if (shard) {
    const ids = selected.map(idOf)
    const share = shareOf(ids, shard)
    selected = selected.filter((item) => share.has(idOf(item)))
    selection.shard = { index: shard.index, count: shard.count, ids, ...(seed !== undefined && { seed }) }
  }
  return { selected, selection: Object.keys(selection).length > 0 ? selection : undefined }
}

/** A pattern matches the id that it spells or matches as a glob, and every id below one. No pattern matches all. */
export function idMatcher(patterns: readonly string[] = []): (id: string) => boolean {
  if (patterns.length === 0) return () => true
  const trimmed = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, '')).filter(Boolean)
  const globs = trimmed.filter((pattern) => /[*?[{]/.test(pattern)).flatMap((glob) => [glob, `${glob}/**`])
  const matchesGlob = picomatch(globs, { dot: true, nonegate: true, windows: false })
  // No wildcard matches `..`, with which the id of a fixture outside the project starts.
  return (id) => trimmed.some((pattern) => isWithin(id, pattern)) || matchesGlob(id.replace(/^(\.\.\/)+/, ''))
}

/** Whether the report is the one to judge what a baseline says about `id`, even if no result has that id. */
export function scopeOf({ only, within, shard }: Selection = {}): (id: string) => boolean {
  const matches = idMatcher(only)
  const known = new Set(shard?.ids)
  // An id that the run knows belongs to the shard that ran it. The first shard answers for all the others.
  const isUnclaimed = (id: string) => !shard || (shard.index === 1 && !known.has(id))
  return (id) => matches(id) && (within?.some((folder) => isWithin(id, folder)) ?? true) && isUnclaimed(id)
}

function isWithin(id: string, folder: string): boolean {
  if (folder === '' || folder === '.') return !id.startsWith('../')
  return id === folder || id.startsWith(`${folder}/`) || (/^\.\.(\/\.\.)*$/.test(folder) && !id.startsWith('../'))
}

/** Equal slices of the ids in hash order: neighbours, which cost alike, spread out, and a new id moves few others. */
function shareOf(ids: readonly string[], { index, count, mayBeEmpty }: NonNullable<JobOptions['shard']>): Set<string> {
  const ranked = ids.map((id) => createHash('sha1').update(id).digest('hex') + id).toSorted()
  const boundary = (shards: number) => Math.ceil((shards * ids.length) / count)
  const share = ranked.slice(boundary(index - 1), boundary(index)).map((key) => key.slice(40))
  if (share.length === 0 && !mayBeEmpty) {
    throw new NothingSelectedError(`Shard ${index}/${count} is empty: use at most ${ids.length} shard(s).`)
  }
  return new Set(share)
}

function noMatch(only: JobOptions['only'], ids: readonly string[]): string {
  if (!only?.length || ids.length === 0) return 'There is nothing to run.'
  return `Nothing is selected: no id matches ${only.join(' or ')}. Ids look like ${ids[0]}.`
}
