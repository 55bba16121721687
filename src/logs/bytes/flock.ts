// flock(2), which Node does not have.

import { loadAddon } from '../../base/addons.ts'
import { util } from '../../base/builtins.ts'
import { systemError } from './errors.ts'

const LOCK_EX = 2
const LOCK_NB = 4

let flock: ((descriptor: number, operation: number) => number) | undefined

/** Takes the lock unless it is held, even by another descriptor of this process. Closing the descriptor releases it. */
export function tryFlock(descriptor: number): boolean {
  const koffi = loadAddon('koffi')
  flock ??= koffi.load(null).func('int flock(int, int)')
  if (flock(descriptor, LOCK_EX | LOCK_NB) === 0) return true
  const code = util.getSystemErrorName(-koffi.errno())
  if (code === 'EAGAIN') return false
  throw systemError(code, 'the session could not be locked, flock')
}
