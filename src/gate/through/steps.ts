// Calls into a provider, each with a name and a deadline, so that a failure says which call it was.

import { setTimeout } from 'node:timers/promises'
import type { Compression } from '../../persistence/adapter.ts'
import type { Finding } from '../../report/model.ts'
import { gateFinding } from '../codes.ts'

export interface StepOptions {
  signal?: AbortSignal
  timeoutMs?: number
  /** Taken out of messages, so that they are the same on every run. */
  scratchDir?: string
  compression?: Compression
}

export class Steps {
  private readonly options: StepOptions
  private readonly cleanups: [name: string, act: () => unknown][] = []
  private latest = ''

  constructor(options: StepOptions) {
    this.options = options
  }

  run<Value>(name: string, act: () => Promise<Value> | Value): Promise<Value> {
    return this.timed(name, act, this.options.signal)
  }

  /** Cleanups run in reverse order, even after a failure or an interruption. */
  atEnd(name: string, act: () => unknown): void {
    this.cleanups.unshift([name, act])
  }

  /** What `body` finds, or the first call that failed. */
  async findings(body: () => Promise<Finding[]>): Promise<Finding[]> {
    const findings = await body().catch((error: unknown) => [this.failure(error)])
    for (const [name, act] of this.cleanups) {
      await this.timed(name, act).catch((error: unknown) => findings.length > 0 || findings.push(this.failure(error)))
    }
    this.options.signal?.throwIfAborted()
    const { compression } = this.options
    const suffix = compression ? ` with compression ${compression}` : ''
    return findings.map((finding) => ({ ...finding, after: finding.after! + suffix }))
  }

  private async timed<Value>(name: string, act: () => Promise<Value> | Value, signal?: AbortSignal): Promise<Value> {
    this.latest = name
    const { timeoutMs = 60_000 } = this.options
    const settled = new AbortController()
    const deadline = setTimeout(timeoutMs, undefined, {
      signal: AbortSignal.any([settled.signal, ...(signal ? [signal] : [])]),
    })
    const late = deadline.then(() => Promise.reject(new Error(`no answer within ${timeoutMs} ms`)))
    try {
      return await Promise.race([late, Promise.resolve().then(act)])
    } finally {
      settled.abort()
    }
  }

  private failure(error: unknown): Finding {
    const observed = String(error).replaceAll(this.options.scratchDir!, '<scratch>')
    return gateFinding('provider-fails', { after: this.latest, observed })
  }
}
