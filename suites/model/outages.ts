// Storage that refuses writes until it is told to recover: by the adapter's hook, or else through `node:fs`.
//
// Through `node:fs` only the calls that add something fail. A provider can then always undo a write that it has
// begun, which is as much as the rules ask of it. The `io-errors` suite fails the other calls.

import { sep } from 'node:path'
import type { CheckContext } from '../../src/harness/context.ts'
import { setInterceptor } from '../../src/harness/faults/interpose.ts'
import type { IoStep } from '../../src/harness/faults/step.ts'
import { failing } from '../../src/harness/faults/traps.ts'
import { Watch } from '../../src/harness/faults/watch.ts'
import type { Instance } from './ledger.ts'

export type Recover = () => Promise<void> | void

export function canFailWrites({ adapter }: CheckContext): boolean {
  return adapter.failWrites !== undefined || adapter.files !== undefined
}

export async function failAllWrites(context: CheckContext, { provider }: Instance): Promise<Recover> {
  const { adapter, storage, root } = context
  if (!adapter.failWrites) return failWritesBelow(context, root)
  let end!: () => void
  void context.outage(() => new Promise<void>((resolve) => (end = resolve)))
  const restore = await adapter.failWrites(storage, provider.instance)
  return async () => {
    await restore()
    end()
  }
}

export function failWritesBelow({ root }: CheckContext, directory: string): Recover {
  const adds = ({ operation, creates, path }: IoStep): boolean =>
    (operation === 'write' || creates) && (path + sep).startsWith(directory + sep)
  setInterceptor(new Watch(root, [{ ...failing(adds, 'EIO'), always: true }]))
  return () => setInterceptor(undefined)
}
