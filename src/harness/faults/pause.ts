// Stops processes for a while, on POSIX.

import { spawn } from 'node:child_process'
import type { CheckContext, ProviderProcess } from '../context.ts'
import { started } from '../machine.ts'

/** A stopped process cannot notice that we are gone. So a shell resumes it when our pipe closes, however that comes. */
const GUARD = 'read _; kill -s CONT -- "$@"'

/** Runs `action` between a SIGSTOP and a SIGCONT. */
export type WhilePaused = <T>(action: () => Promise<T>) => Promise<T>

export async function pauser({ defer }: CheckContext, target: ProviderProcess): Promise<WhilePaused> {
  const groups = (await target.processGroups()).map((group) => -group)
  const guard = started(spawn('/bin/sh', ['-c', GUARD, 'sh', ...groups.map(String)], { detached: true }))
  defer(() => guard.stdin.end())
  const send = (signal: NodeJS.Signals): void => {
    try {
      for (const group of groups) process.kill(group, signal)
    } catch {
      // ESRCH: the provider has died, which its next call reports.
    }
  }
  return async (action) => {
    send('SIGSTOP')
    return action().finally(() => send('SIGCONT'))
  }
}
