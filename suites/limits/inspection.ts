// Demands a grown session back exactly, by every way of reading it. After a refusal, that is a prefix with all that was flushed.

import { groupBy } from '../../src/base/collections.ts'
import { digestOf } from '../../src/base/digest.ts'
import { shorten } from '../../src/base/shorten.ts'
import { eventsOf } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { symptomOf } from '../../src/harness/execution/diagnosis.ts'
import { fail } from '../../src/harness/failure.ts'
import { rejectionOf, showRejection } from '../support/expect.ts'
import { describeLosses, headerLosses, logLosses, type Loss, lossesOf, symptomIn, untimed } from '../support/losses.ts'
import { extend, load, readAll } from '../support/sessions.ts'
import { foreignEvent, numbered } from '../support/stories.ts'
import type { Growth, Way } from './growth.ts'

/** Where pages, key widths and integer types commonly end. */
const THRESHOLDS = [100, 256, 500, 1000, 1024, 4096, 8192, 10_000, 32_768, 65_536, 100_000, 131_072, 1_000_000]

/** Of many sessions, all are listed. The last so many are read, and so many are also sliced, looked up and continued. */
const READ = 300
const CLOSELY_INSPECTED = 24

export class Inspection {
  private readonly context: CheckContext
  private readonly way: Way
  private readonly hint: string

  constructor(context: CheckContext, way: Way, hint: string) {
    this.context = context
    this.way = way
    this.hint = hint
  }

  async ofAll(grown: Growth[]): Promise<void> {
    const provider = await this.context.mount()
    const stored = await this.ofList(provider, grown)
    const stride = this.context.exhaustive ? 1 : Math.ceil(stored.length / CLOSELY_INSPECTED)
    const continued: [Growth, SessionEvent[]][] = []
    for (const [index, growth] of stored.entries()) {
      const isClose = (stored.length - 1 - index) % stride === 0
      if (!isClose && index < stored.length - READ) continue
      const events = await this.ofSession(provider, growth, isClose)
      if (isClose) continued.push([growth, await this.continue(provider, growth, events)])
      this.context.tried()
    }
    await provider.retire()

    const later = await this.context.mount()
    for (const [growth, events] of continued) {
      const found = await this.served(growth, 'a read after one more append', load(later, growth.plan.header.id))
      this.demand(growth, 'after one more append', lossesOf(found.events, events))
    }
  }

  /** A whole read by a handle of the instance that wrote. */
  async ofRead(growth: Growth, reading: Promise<SessionEvent[]>): Promise<void> {
    const found = await this.served(growth, 'a reader that was opened earlier', reading)
    this.demand(
      growth,
      'for a reader that was opened earlier',
      lossesOf(this.comparable(found), this.due(growth, found)),
    )
  }

  /** Gives the sessions that are stored. One that was refused before any flush may be absent. */
  private async ofList(provider: Provider, grown: Growth[]): Promise<Growth[]> {
    const snapshots = await this.served(grown.at(-1)!, 'list', provider.list())
    const listed = groupBy(snapshots, ({ header }) => header.id)
    const stored = grown.filter(({ plan, refusal, durable }) => !refusal || durable > 0 || listed.has(plan.header.id))
    const missing = stored.filter(({ plan }) => !listed.has(plan.header.id))
    if (missing[0])
      this.demand(missing[0], 'in list', [
        { text: 'sessions are missing', example: `${missing.length} of ${stored.length}` },
      ])
    for (const growth of stored) {
      const { header } = growth.plan
      const [first, second] = listed.get(header.id)!
      this.demand(growth, 'in list', second ? [{ text: 'it comes twice' }] : headerLosses(first.header, header))
      listed.delete(header.id)
    }
    const [stranger] = listed.keys()
    if (stranger !== undefined) {
      const example = shorten(JSON.stringify(stranger), 60)
      this.demand(grown.find(({ refusal }) => refusal) ?? grown.at(-1)!, 'in list', [
        { text: 'there is an id that nobody created', example },
      ])
    }
    return stored
  }

  private async ofSession(provider: Provider, growth: Growth, isClose: boolean): Promise<SessionEvent[]> {
    const { header, inheritedEventCount = 0 } = growth.plan
    const reader = await this.served(growth, 'open', provider.open(header.id, 'read'))
    const events = await this.served(growth, 'read', readAll(reader))
    const found = {
      header: reader.header,
      inheritedEventCount: reader.inheritedEventCount,
      events: this.comparable(events),
    }
    this.demand(
      growth,
      'in a whole read',
      logLosses(found, { header, inheritedEventCount, events: this.due(growth, events) }),
    )

    for (const [offset, length] of isClose ? this.slicesOf(events.length) : []) {
      const call = `read(${offset}${length === undefined ? '' : `, ${length}`})`
      const slice = eventsOf(await this.served(growth, call, reader.read(offset, length)))
      this.demand(growth, `in ${call}`, lossesOf(slice, events.slice(offset, length && offset + length)))
    }
    await reader.close()
    if (isClose) {
      const snapshot = await this.served(growth, 'stat', provider.stat(header.id))
      this.demand(growth, 'in stat', snapshot ? headerLosses(snapshot.header, header) : [{ text: 'it is missing' }])
    }
    return events
  }

  /** Each slice may cost a whole read, so a log is cut at the thresholds near its length. Shorter logs meet the others. */
  private slicesOf(length: number): [offset: number, length?: number][] {
    if (length < THRESHOLDS[0]!) return []
    const near = THRESHOLDS.filter((count) => count < length && (this.context.exhaustive || count * 3 > length))
    return [[1, length - 2], [length - 1], ...near.map((count): [number, number] => [count - 2, 4])]
  }

  /** An ignorable event can follow any prefix. Gives the log as it then is. */
  private async continue(provider: Provider, growth: Growth, events: SessionEvent[]): Promise<SessionEvent[]> {
    const next = numbered([foreignEvent({ after: events.length })], events.length)
    const refusal = await rejectionOf(extend(provider, growth.plan.header.id, structuredClone(next)))
    // A log that has reached the provider's limit may stay there.
    if (refusal && !growth.refusal) await this.served(growth, 'one more append', Promise.reject(refusal))
    return refusal ? events : [...events, ...next]
  }

  private due({ sent, durable }: Growth, found: SessionEvent[]): SessionEvent[] {
    return this.comparable(sent.slice(0, Math.max(durable, found.length)))
  }

  private comparable(events: SessionEvent[]): SessionEvent[] {
    return this.way.live ? untimed(events) : events
  }

  private async served<T>({ plan }: Growth, call: string, result: Promise<T>): Promise<T> {
    const cause = await rejectionOf(result)
    if (!cause) return result
    const observed = `after a session with ${plan.about} was written, ${call} fails: ${shorten(showRejection(cause), 300)}`
    return fail({
      code: 'wrongly-refused',
      expected: 'what was stored can be read and continued',
      observed,
      hint: this.hint,
      cause,
      symptom: { ...symptomOf({ code: 'wrongly-refused', cause })!, harm: 'loses-data' },
    })
  }

  private demand({ plan, refusal }: Growth, where: string, losses: Loss[]): void {
    if (losses.length === 0) return
    fail({
      code: 'wrong-result',
      expected: `a session with ${plan.about} comes back exactly${refusal ? ', as far as it was not refused' : ''}`,
      observed: `${where}, ${describeLosses(losses)}`,
      hint: this.hint,
      symptom: symptomIn(losses),
      digest: digestOf([plan.about, where, losses.map(({ text }) => text)]),
    })
  }
}
