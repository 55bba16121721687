// Tries the adapter once before any check, since no verdict means anything after a mistake in the set-up.
//
// Each trial throws `CannotRunError` only on evidence against the adapter. A provider that merely fails is left to the checks.

import { CannotRunError } from '../../base/job.ts'
import type { CheckContext } from '../context.ts'
import type { PlainFault } from '../execution/diagnosis.ts'
import type { Execution } from '../execution/execution.ts'
import { notedTrouble } from '../machine.ts'
import { requireFormatVersion } from './format-version.ts'
import { hookFailure, tryHooks } from './hooks.ts'
import { requireIsolation } from './isolation.ts'
import { requireServer } from './server.ts'

type Suites = Pick<typeof import('../../../suites/index.ts'), 'plainFaultsOf' | 'samplesFor'>

/** Gives what goes wrong in the plainest use of the provider. */
export function preflight(execution: Execution, { plainFaultsOf, samplesFor }: Suites): Promise<PlainFault[]> {
  return trial(execution, async (context) => {
    const stored = await requireServer(context, requireIsolation)
    let faults: PlainFault[] = []
    try {
      await requireFormatVersion(context)
      faults = await plainFaultsOf(context)
      await tryHooks(
        context,
        execution,
        faults.length === 0 ? await samplesFor(context).catch(() => undefined) : undefined,
      )
    } catch (error) {
      // By now a provider that leaks may have used up what the hooks need, such as connections.
      const [again] = await Promise.allSettled([context.withFreshStorage(requireIsolation)])
      const isSpent = again.status === 'rejected' || (stored && again.value !== undefined)
      if (error instanceof CannotRunError && !isSpent) throw error
    }
    return faults
  })
}

/** The part of it that shows whether the adapter can still reach its storage. */
export async function recheck(execution: Execution): Promise<void> {
  await trial(execution, (context) => requireServer(context, requireIsolation))
}

async function trial<Value>(execution: Execution, body: (context: CheckContext) => Promise<Value>): Promise<Value> {
  try {
    return await execution.run(body)
  } catch (error) {
    const trouble = notedTrouble() ?? error
    throw trouble instanceof CannotRunError
      ? trouble
      : hookFailure(execution.calls.originOf(error) ?? 'files.root', error)
  }
}
