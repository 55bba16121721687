// One place may have many paths: on macOS the temporary folder is behind a link, and a provider may resolve it.

import { realpathSync } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { ancestors } from '../../base/paths.ts'

/** Spells a path as `root` does, if it leads to the root, below it or to one of its ancestors. Others give nothing. */
export function speller(root: string): (path: string) => string | undefined {
  const line = [...ancestors(root)]
  const realRoot = realOf(root)
  const byRealPath = new Map([
    ...[...ancestors(realRoot)].map((each) => [each, each] as const),
    ...line.toReversed().map((each) => [realOf(each), each] as const),
  ])
  const fromReal = (real: string) =>
    real.startsWith(realRoot + sep) ? root + real.slice(realRoot.length) : byRealPath.get(real)
  return (path) => {
    if (path.startsWith(root + sep) || line.includes(path)) return path
    // A link inside the root is a place of its own, wherever it leads.
    return fromReal(join(realOf(dirname(path)), basename(path))) ?? fromReal(realOf(path))
  }
}

/** Resolves as much of the path as exists. The native form makes no call that a watch could see. */
function realOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    // It does not exist yet, or cannot be reached.
    return path === dirname(path) ? path : join(realOf(dirname(path)), basename(path))
  }
}
