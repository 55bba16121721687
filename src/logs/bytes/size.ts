// How much text a log holds, going by its file alone.

import { fs } from '../../base/builtins.ts'
import { compressionOf } from './layout.ts'

const USUAL_ZSTD_RATIO = 4

/** An estimate. A file that cannot be looked at counts as empty, and fails when it is read. */
export function plainBytesAt(path: string): number {
  try {
    return fs.statSync(path).size * (compressionOf(path) === 'zstd' ? USUAL_ZSTD_RATIO : 1)
  } catch {
    return 0
  }
}
