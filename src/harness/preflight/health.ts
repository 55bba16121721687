// The runner's end of the preflight, and its watch for a server that goes away later. From then on, no failure is the provider's.

import { setTimeout } from 'node:timers/promises'
import { CannotRunError } from '../../base/job.ts'
import type { Result } from '../../report/model.ts'
import type { PlainFault } from '../execution/diagnosis.ts'
import { answerOf } from '../pool/pool.ts'
import type { AnyWorker, Reply } from '../pool/worker.ts'

/** The calls in which the adapter gets the storage ready. One that hangs or crashes would stall every check. */
const ADAPTER_CALLS = new Set<unknown>(['createStorage', 'mount', 'plant', 'failWrites', 'live'])
/** For a server to notice that the processes which held its connections have ended. */
const RELEASE_MS = 500

type Ask = (method: 'preflight' | 'recheck') => Promise<[Reply<PlainFault[] | void>, AnyWorker]>

export class Health {
  private readonly ask: Ask
  private readonly stopIdleWorkers: () => Promise<void>
  private readonly running = new Set<Promise<unknown>>()
  /** Whether the provider came through the preflight. One that hung or crashed there would do so each time. */
  private isProbeSafe = false
  private inquiry: Promise<void> | undefined

  constructor(ask: Ask, stopIdleWorkers: () => Promise<void>) {
    this.ask = ask
    this.stopIdleWorkers = stopIdleWorkers
  }

  /** Throws `CannotRunError` for a mistake in the set-up. */
  async preflight(hasServer: boolean): Promise<PlainFault[]> {
    const faults = await this.probe('preflight', hasServer)
    this.isProbeSafe = faults !== undefined
    return faults ?? []
  }

  /** Runs a check. Rejects with `CannotRunError` if it has failed because the adapter no longer reaches its storage. */
  async watch<Ended extends Result>(run: () => Promise<Ended>): Promise<Ended> {
    await this.inquiry
    const running = run().then(async (result) => {
      const isInDoubt = this.isProbeSafe && result.status === 'failed' && (await this.trouble()) !== undefined
      return { result, isInDoubt }
    })
    this.running.add(running)
    const { result, isInDoubt } = await running.finally(() => this.running.delete(running))
    if (isInDoubt) await (this.inquiry ??= this.inquire())
    return result
  }

  /** A provider that leaks can use up a server that is sound. So it is tried again once no process holds anything. */
  private async inquire(): Promise<void> {
    await Promise.allSettled(this.running)
    await this.stopIdleWorkers()
    await setTimeout(RELEASE_MS)
    const trouble = await this.trouble()
    if (trouble)
      throw new CannotRunError(`The run was stopped: the adapter worked at its start, and no longer does. ${trouble}`)
    this.inquiry = undefined
  }

  private trouble(): Promise<string | undefined> {
    return this.probe('recheck').then(
      () => undefined,
      (error: Error) => error.message,
    )
  }

  private async probe(method: Parameters<Ask>[0], hasServer = false): Promise<PlainFault[] | undefined> {
    const [reply, worker] = await this.ask(method)
    if (reply.kind === 'threw') throw new CannotRunError(reply.message)
    if (reply.kind === 'answered') return reply.value ?? []
    const { after, code } = reply.finding
    // Only a blocked thread cannot name the call that it waits for.
    if (hasServer && code === 'timeout' && !after) {
      throw new CannotRunError(
        'The provider blocked its thread, on which the proxy of `server` runs too. If its client is synchronous, remove `server` from the adapter.',
      )
    }
    if (ADAPTER_CALLS.has(after)) answerOf(reply, `The adapter's ${after} failed`, worker)
    return undefined
  }
}
