// What a git ref has of a project's fixtures. Git is asked, since the disk no longer shows what was removed.

import { basename, dirname, join, relative, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { runGit } from '../../base/git.ts'
import { CannotRunError } from '../../base/job.ts'
import { ancestors, isWithin, slashPath } from '../../base/paths.ts'
import { isDiscoverable } from './fixtures/discovery.ts'
import { parseFixtureName } from './fixtures/names.ts'

export interface CommittedFile {
  /** Where it would be on disk. */
  path: string
  /** The top of the repository or submodule that has it. */
  repository: string
  blob: string
}

const SUBMODULE = '160000'
const FILES_IN_ONE_CALL = 100

export class Committed {
  readonly #ref: string
  readonly #listed = new Map<string, Promise<CommittedFile[]>>()
  /** Submodules that have changed since the ref, and whose old commit is not there to look into. */
  readonly unread: string[] = []

  constructor(ref: string) {
    this.#ref = ref
  }

  /**
   * Every generation in the repository around `path`, and its submodules. Within a submodule of `project`, the ref is
   * the project's. With `isShared`, what the ref gained after this branch left it does not count.
   */
  async generationsAround(path: string, project: string, isShared = true): Promise<CommittedFile[]> {
    const folder = [...ancestors(path)].find((each) => fs.statSync(each, { throwIfNoEntry: false })?.isDirectory())!
    const real = fs.realpathSync(folder)
    let top = resolve(await this.#git(real, 'rev-parse', '--show-toplevel'))
    while (!isWithin(fs.realpathSync(project), top)) {
      const outer = await this.#git(top, 'rev-parse', '--show-superproject-working-tree')
      if (!outer) break
      top = resolve(outer)
    }
    if (!this.#listed.has(top)) this.#listed.set(top, this.#atRef(top, isShared))
    const files = await this.#listed.get(top)!
    return real === folder
      ? files
      : files.map((file) => ({ ...file, path: resolve(folder, relative(real, file.path)) }))
  }

  /** Whether the ref itself has a generation at this path, or this content under the same name at any other. */
  async has(path: string, project: string): Promise<boolean> {
    const namesakes = (await this.generationsAround(path, project, false)).filter(
      (file) => basename(file.path) === basename(path),
    )
    if (namesakes.length === 0) return false
    const blobs = (await this.blobsOf(namesakes[0]!.repository, [path])).get(path)!
    return namesakes.some((file) => file.path === path || blobs.includes(file.blob))
  }

  /** For each file, the ids that git may have given its content: with the repository's line-end rules, and without. */
  async blobsOf(repository: string, paths: readonly string[]): Promise<Map<string, string[]>> {
    const blobs = new Map(paths.map((path) => [path, [] as string[]]))
    for (let start = 0; start < paths.length; start += FILES_IN_ONE_CALL) {
      const some = paths.slice(start, start + FILES_IN_ONE_CALL)
      const names = some.map((path) => slashPath(repository, fs.realpathSync(path)))
      for (const flags of [[], ['--no-filters']]) {
        const ids = (await this.#git(repository, 'hash-object', ...flags, '--', ...names)).split('\n')
        for (const [index, path] of some.entries()) blobs.get(path)!.push(ids[index]!)
      }
    }
    return blobs
  }

  async firstLineOf({ repository, blob }: CommittedFile): Promise<string> {
    return (await this.#git(repository, 'cat-file', 'blob', blob)).split('\n', 1)[0]!
  }

  /** A file that the ref lacks differs too. */
  async differs(file: string): Promise<boolean> {
    const folder = dirname(file)
    const [then, now] = await Promise.all([
      runGit(['rev-parse', '--verify', '--end-of-options', `${this.#ref}:./${basename(file)}`], folder, '--against'),
      runGit(['hash-object', '--', basename(file)], folder, '--against'),
    ])
    return then.output !== now.output
  }

  async #atRef(top: string, isShared: boolean): Promise<CommittedFile[]> {
    const named = await this.#git(top, 'rev-parse', '--verify', '--end-of-options', this.#ref)
    // A shallow clone may not have the commit at which the two parted.
    const parted = isShared ? (await runGit(['merge-base', named, 'HEAD'], top, '--against')).output : undefined
    return this.#inTree(top, await this.#git(top, 'ls-tree', '-rz', parted?.trim() ?? named))
  }

  async #inTree(repository: string, listing: string): Promise<CommittedFile[]> {
    const files: CommittedFile[] = []
    for (const [, mode, blob, name] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g) as Iterable<
      [string, string, string, string]
    >) {
      const path = join(repository, name)
      if (mode === SUBMODULE) files.push(...(await this.#inSubmodule(repository, name, blob)))
      else if (mode.startsWith('100') && parseFixtureName(basename(name))) files.push({ path, repository, blob })
    }
    return files
  }

  async #inSubmodule(repository: string, name: string, commit: string): Promise<CommittedFile[]> {
    const path = join(repository, name)
    const isThere = fs.existsSync(join(path, '.git'))
    const listing = isThere ? (await runGit(['ls-tree', '-rz', commit], path, '--against')).output : undefined
    if (listing !== undefined) return this.#inTree(path, listing)
    const isSame =
      fs.existsSync(path) && (await this.#git(repository, 'ls-files', '--stage', '--', name)).includes(commit)
    if (!isSame && isDiscoverable(name)) this.unread.push(path)
    return []
  }

  async #git(cwd: string, ...args: string[]): Promise<string> {
    const { output, complaint } = await runGit(args, cwd, '--against')
    if (output !== undefined) return output.trim()
    const hint = 'It must name a commit of the repository there; a shallow clone may have to fetch it first.'
    throw new CannotRunError(`Cannot compare ${cwd} with ${this.#ref} (${complaint}). ${hint}`)
  }
}
