// Retries of a model request. A series is those of one provider and policy in one step, under one retryId.

import type { JsonObject } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { describeValue, identify } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import { member } from '../../unchecked.ts'
import { relationshipFault as fault } from './codes.ts'
import { Latch } from './latch.ts'
import type { Strictness } from './strictness.ts'

interface Series {
  id: unknown
  turn: unknown
  step: unknown
  length: number
  /** Retries that are scheduled and have not started. */
  waiting: Set<unknown>
}

export class Retries {
  private readonly strictness: Strictness
  private readonly latch = new Latch()
  private readonly byId = new Map<unknown, Series>()
  /** The series of the latest step, by provider and then policy. */
  private readonly current = new Map<unknown, Map<unknown, Series>>()
  private provider: unknown

  constructor(strictness: Strictness) {
    this.strictness = strictness
  }

  /** Call it when a turn or step starts: no earlier series can continue. */
  leaveStep(): void {
    if (this.current.size > 0) this.current.clear()
    this.latch.reset()
  }

  readHeader({ header }: JsonObject): Fault | undefined {
    const config = member(header, 'config')
    this.provider = member(config, 'provider')
    return this.strictness.isRecord(config)
      ? undefined
      : invalidMember(['data', 'header', 'config'], 'an object', config)
  }

  schedule(data: JsonObject): Fault | undefined {
    const { retryId: id, turn, step, provider, policyKey, retry } = data
    const policies = this.current.get(provider) ?? new Map<unknown, Series>()
    const series = policies.get(policyKey) ?? { id, turn, step, length: 0, waiting: new Set() }
    const found = this.checkNext(series, data)
    series.length++
    series.waiting.add(retry)
    this.current.set(provider, policies.set(policyKey, series))
    this.byId.set(id, series)
    return this.latch.pass(found)
  }

  start({ retryId: id, turn, step, retry }: JsonObject): Fault | undefined {
    const series = this.byId.get(id)
    const wasWaiting = series?.waiting.delete(retry)
    if (wasWaiting && series?.turn === turn && series?.step === step) return undefined
    const message = `in ${identify('series', id)}, ${identify('retry', retry, 'number')} is not waiting in this turn and step`
    return this.latch.pass(fault('retry-unscheduled', message))
  }

  private checkNext(series: Series, { retryId: id, provider, retry }: JsonObject): Fault | undefined {
    if (!this.strictness.isId(id)) return invalidMember(['data', 'retryId'], 'a non-empty string', id)
    if (provider !== this.provider) {
      const message = `the provider is ${describeValue(provider)}, but that of the latest request header is ${describeValue(this.provider)}`
      return fault('retry-wrong-provider', message, ['data', 'provider'])
    }
    if (retry !== series.length + 1) {
      const message = `${identify('retry', retry, 'number')} comes where retry ${series.length + 1} is due`
      return fault('retry-out-of-order', message, ['data', 'retry'])
    }
    if (series.length === 0 ? !this.byId.has(id) : id === series.id) return undefined
    return fault('retry-id-mismatch', `${identify('series', id)} must keep one retryId that no other has`, [
      'data',
      'retryId',
    ])
  }
}
