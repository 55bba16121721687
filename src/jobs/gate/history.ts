// Compares the fixtures on disk with those that a git ref has.

import { basename, dirname, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { runGit } from '../../base/git.ts'
import { CannotRunError } from '../../base/job.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from './codes.ts'
import { isDiscoverable } from './fixtures/discovery.ts'
import { parseFixtureName } from './fixtures/names.ts'

export interface GitChange {
  kind: 'changed' | 'removed'
  ref: string
  /** The generation that the file's name claims. */
  version: number
}

/** The generations below `roots` that are not as `ref` has them. Git decides, so its line-end rules apply. */
export async function changesSince(
  ref: string,
  roots: readonly string[],
): Promise<{ path: string; change: GitChange }[]> {
  const changes: { path: string; change: GitChange }[] = []
  for (const root of roots) {
    const [folder, pathspec] = fs.statSync(root).isDirectory() ? [root, '.'] : [dirname(root), basename(root)]
    for (const [, status, file] of (await gitDiff(ref, folder, pathspec)).matchAll(/(\w)\0([^\0]+)\0/g)) {
      const name = parseFixtureName(basename(file!))
      if (!name || !isDiscoverable(file!)) continue
      const kind = status === 'D' ? 'removed' : 'changed'
      changes.push({ path: resolve(folder, file!), change: { kind, ref, version: name.version } })
    }
  }
  return changes
}

/** The current generation is rewritten whenever a scenario is recorded again, so a change to it only warns. */
export function changeFinding({ kind, ref, version }: GitChange, currentVersion: number): Finding {
  const message = `this v${version} generation is committed at ${ref}, and has been ${kind} since`
  const isCurrent = kind === 'changed' && version >= currentVersion
  return gateFinding(isCurrent ? 'current-generation-changed' : `generation-${kind}`, { message })
}

async function gitDiff(ref: string, cwd: string, pathspec: string): Promise<string> {
  async function git(...args: string[]): Promise<string> {
    const { output, complaint } = await runGit(args, cwd, '--against')
    if (output !== undefined) return output
    const hint = 'It must name a commit of the repository there; a shallow clone may have to fetch it first.'
    throw new CannotRunError(`Cannot compare ${cwd} with ${ref} (${complaint}). ${hint}`)
  }
  const tree = (await git('rev-parse', '--verify', '--end-of-options', `${ref}^{tree}`)).trim()
  return git('diff', '--name-status', '--no-renames', '--diff-filter=DMT', '--relative', '-z', tree, '--', pathspec)
}
