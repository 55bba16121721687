// Compares the fixtures on disk with those that a git ref has.

import { basename, dirname, join, resolve, sep } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { groupBy } from '../../base/collections.ts'
import { CannotRunError } from '../../base/job.ts'
import { ancestors, isWithin, slashPath } from '../../base/paths.ts'
import { checkoutAround } from '../../project/checkout.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from './codes.ts'
import { Committed, type CommittedFile } from './committed.ts'
import { isDiscoverable } from './fixtures/discovery.ts'
import { parseFixtureName } from './fixtures/names.ts'

export type GitChange =
  | { kind: 'removed' | 'unread'; ref: string }
  /** `version` is the one in the file's name, and `writer` the one that the checkout around it writes. */
  | { kind: 'changed'; ref: string; version: number; writer?: number }

interface Searched {
  /** Files, folders or globs, from `base`. */
  paths: readonly string[]
  base: string
  /** The project's folder. */
  dir: string
  /** The config that gave the paths. Once it has changed, they no longer tell where the ref had its fixtures. */
  configFile?: string
  /** The fixtures that were found. */
  found: readonly string[]
}

/** The generations that are not as `ref` has them. Those of a scenario that has moved are looked for in its new folder. */
export async function changesSince(ref: string, searched: Searched): Promise<{ path: string; change: GitChange }[]> {
  const { dir, configFile, found } = searched
  const committed = new Committed(ref)
  const { starts, isSought } = await scopeOf(
    searched,
    configFile !== undefined && (await committed.differs(configFile)),
  )
  const all = new Map<string, CommittedFile>()
  for (const start of starts) for (const file of await committed.generationsAround(start, dir)) all.set(file.path, file)

  const moves = await movedFolders(all, found, committed)
  // Where one scenario came from a folder that is gone, the corpus was renamed, and the others must have come too.
  const renamed = [...moves.keys()].flatMap((old) =>
    [...ancestors(old)].filter((each) => !fs.existsSync(each)).slice(-1),
  )
  const due = [...all.values()]
    .filter(
      ({ path }) =>
        isSought(path) || renamed.some((old) => isWithin(path, old) && isDiscoverable(slashPath(old, path))),
    )
    .map((file) => ({ ...file, path: join(moves.get(dirname(file.path)) ?? dirname(file.path), basename(file.path)) }))
  const unread = committed.unread.filter((path) => starts.some((start) => isWithin(path, start)))
  if (due.length + unread.length === 0) {
    const places = searched.paths.join(', ')
    throw new CannotRunError(`Cannot compare with ${ref}: it has no fixture in ${places}. Name a ref that has them.`)
  }

  const writer = checkoutAround(dir)?.writer
  const changes = unread.map((path) => ({ path, change: { kind: 'unread', ref } as GitChange }))
  for (const [repository, files] of groupBy(due, (file) => file.repository)) {
    const blobs = await committed.blobsOf(repository, files.map(({ path }) => path).filter(isFile))
    for (const file of files) {
      const { path, blob } = file
      if (blobs.get(path)?.includes(blob) || isUnversioned(await committed.firstLineOf(file))) continue
      const { version } = parseFixtureName(basename(path))!
      changes.push({
        path,
        change: blobs.has(path) ? { kind: 'changed', ref, version, writer } : { kind: 'removed', ref },
      })
    }
  }
  return changes
}

/** The current generation is rewritten whenever a scenario is recorded again, so a change to it only warns. */
export function changeFinding(change: GitChange, catalogVersion: number): Finding {
  if (change.kind === 'unread') return gateFinding('submodule-unread')
  const message = `this generation is committed at ${change.ref}, and has been ${change.kind} since`
  const isCurrent = change.kind === 'changed' && change.version >= (change.writer ?? catalogVersion)
  return gateFinding(isCurrent ? 'current-generation-changed' : `generation-${change.kind}`, { message })
}

/** Whether the paths would have led to a file, had it been there. */
async function scopeOf(
  { paths, base, dir }: Searched,
  isWhole: boolean,
): Promise<{ starts: string[]; isSought: (path: string) => boolean }> {
  const { default: picomatch } = await import('picomatch')
  const scopes = [...paths, ...(isWhole ? [dir] : [])].map((written) => {
    const isLiteral = fs.existsSync(resolve(base, written))
    const parts = isLiteral ? { base: written, glob: '' } : picomatch.scan(written.replaceAll(sep, '/'))
    const start = resolve(base, parts.base)
    const matches = parts.glob ? picomatch(parts.glob.replace(/\/$/, '')) : (id: string) => id === ''
    const isRoot = (path: string): boolean => isWithin(path, start) && matches(slashPath(start, path))
    return { start, isRoot }
  })
  const isSought = (path: string): boolean =>
    [...ancestors(path)].some(
      (root) => scopes.some(({ isRoot }) => isRoot(root)) && isDiscoverable(slashPath(root, path)),
    )
  return { starts: [...new Set(scopes.map(({ start }) => start))], isSought }
}

/** Each folder that has lost all its generations, with the new folder that has the most of them. None is given twice. */
async function movedFolders(
  all: ReadonlyMap<string, CommittedFile>,
  found: readonly string[],
  committed: Committed,
): Promise<Map<string, string>> {
  const emptied = [...groupBy([...all.values()], ({ path }) => dirname(path))].filter(([, files]) =>
    files.every(({ path }) => !isFile(path)),
  )
  const added = found.filter((path) => !all.has(path) && isFile(path))
  const blobs = emptied.length > 0 ? await committed.blobsOf(emptied[0]![1][0]!.repository, added) : undefined
  const folders = [...new Set(added.map((path) => dirname(path)))]
  const pairs = emptied.flatMap(([old, files]) =>
    folders.flatMap((folder) => {
      const kept = files.filter(({ path, blob }) => blobs!.get(join(folder, basename(path)))?.includes(blob)).length
      return kept > 0 ? { old, folder, kept, lost: files.length - kept } : []
    }),
  )
  const moves = new Map<string, string>()
  const taken = new Set<string>()
  for (const { old, folder } of pairs.sort((a, b) => b.kept - a.kept || a.lost - b.lost)) {
    if (moves.has(old) || taken.has(folder)) continue
    moves.set(old, folder)
    taken.add(folder)
  }
  return moves
}

function isFile(path: string): boolean {
  return fs.existsSync(path) && fs.lstatSync(path).isFile()
}

/** A header without a version is no generation of any format. */
function isUnversioned(headerLine: string): boolean {
  return headerLine.startsWith('{') && !headerLine.includes('"version"')
}
