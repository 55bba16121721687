// A worker in this process, where a debugger or a coverage tool can see the provider. Nothing shields the run from it.

import { AsyncLocalStorage } from 'node:async_hooks'
import pLimit from 'p-limit'
import { uncaughtFinding } from '../execution/result.ts'
import { interpose } from '../faults/interpose.ts'
import type { ImportAdapter } from '../load.ts'
import type { WorkerMethods } from './messages.ts'
import { CheckWorker } from './methods.ts'
import type { AnyWorker, Reply } from './worker.ts'

/** The wrappers around `node:fs` serve one check at a time. */
const inTurn = pLimit(1)
let isInterposed = false

export class LocalWorker implements AnyWorker {
  storages: unknown[] = []
  readonly output = ''
  readonly usable = true
  private readonly methods: CheckWorker
  private readonly cwd: string
  private end: ((reply: Reply<never>) => void) | undefined

  constructor(cwd: string, importAdapter?: ImportAdapter) {
    if (!isInterposed) interpose()
    isInterposed = true
    this.cwd = cwd
    const onStorages = (storages: unknown[]) => (this.storages = storages)
    this.methods = new CheckWorker(new AsyncLocalStorage(), () => {}, onStorages, importAdapter)
  }

  /** It has no timeout. */
  call<Method extends keyof WorkerMethods>(
    method: Method,
    args: Parameters<WorkerMethods[Method]>,
  ): Promise<Reply<ReturnType<WorkerMethods[Method]>>> {
    return inTurn(async () => {
      const home = process.cwd()
      // A call that waits for nothing would otherwise end the process under the debugger.
      const waiting = setInterval(() => {}, 2 ** 30)
      if (home !== this.cwd) process.chdir(this.cwd)
      try {
        return await new Promise((end) => {
          this.end = end
          process.setUncaughtExceptionCaptureCallback((error) =>
            end({ kind: 'broken', finding: uncaughtFinding(error) }),
          )
          void this.methods.answer(method, args).then(end)
        })
      } finally {
        process.setUncaughtExceptionCaptureCallback(null)
        clearInterval(waiting)
        if (process.cwd() !== home) process.chdir(home)
      }
    })
  }

  /** The call in progress cannot be stopped, only left behind. */
  async stop(): Promise<void> {
    this.killNow()
  }

  killNow(): void {
    this.end?.({ kind: 'threw', message: 'The run was stopped.' })
  }
}
