// Grows sessions past a limit, and keeps account of what the provider took and what it refused.

import { shorten } from '../../src/base/shorten.ts'
import type { LiveSession } from '../../src/contract/adapter.ts'
import { eventsOf, type SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { copyJson } from '../../src/formats/kernel/whole-log.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import { type Rejection, rejectionOf, showRejection } from '../support/expect.ts'
import { announce } from '../support/live-sessions.ts'
import { store } from '../support/sessions.ts'

export interface Plan {
  /** Completes "a session with ...", such as `70,000 events in one batch`. */
  about: string
  header: SessionHeader
  inheritedEventCount?: number
  batches: SessionEvent[][]
  /** How many of the first batches the rules oblige a provider to take. By default, all. */
  promised?: number
  /** DSH refuses it too, so a refusal is not worth a note. */
  isBeyondDsh?: boolean
}

export interface Way {
  /** The events are announced, and not appended. */
  live?: boolean
  /** All sessions have a writer and a reader at the same time, and are written in rounds. */
  together?: boolean
  /** The writer is closed and opened again after each batch. */
  reopening?: boolean
}

/** One session while it grows. */
export class Growth {
  readonly plan: Plan
  /** Everything that the provider was given, refused or not. */
  sent: SessionEvent[] = []
  /** How many of those events were flushed. */
  durable = 0
  refusal: Rejection | undefined
  private readonly context: CheckContext
  private readonly provider: Provider
  private readonly way: Way
  private readonly hint: string
  private taken = 0
  private writer: SessionHandle | undefined
  private session: LiveSession | undefined

  constructor(context: CheckContext, provider: Provider, plan: Plan, way: Way, hint: string) {
    this.context = context
    this.provider = provider
    this.plan = plan
    this.way = way
    this.hint = hint
  }

  get isGrowing(): boolean {
    return !this.refusal && this.taken < this.plan.batches.length
  }

  async create(): Promise<void> {
    const { header, inheritedEventCount } = this.plan
    if (this.way.live) this.session = await this.context.adapter.live!(this.provider.instance, header.id)
    await this.attempt(async () => (this.writer = await this.provider.create({ ...header }, { inheritedEventCount })))
  }

  async writeBatch(): Promise<void> {
    const batch = this.plan.batches[this.taken]!
    for (const event of batch) this.sent.push(event)
    await this.attempt(async () => {
      if (this.way.reopening && this.taken > 0) {
        await this.writer!.close()
        this.writer = await this.provider.open(this.plan.header.id, 'write')
      }
      await (this.session ? this.announce(this.session, batch) : this.writer!.append(copyJson(batch)))
      await this.writer!.flush()
      this.durable = this.sent.length
      this.taken++
    })
  }

  /** A writer that holds refused events back may refuse them again. */
  async close(): Promise<void> {
    const closing = this.writer?.close()
    if (closing) await (this.refusal ? rejectionOf(closing) : this.attempt(() => closing))
  }

  /** No caller can retry an announcement, so the live path must take whatever `append` takes. */
  private async announce(session: LiveSession, batch: SessionEvent[]): Promise<void> {
    await announce(session, copyJson(batch))
    const refusal = await rejectionOf(session.flush())
    if (!refusal) return
    const { header } = this.plan
    if (await rejectionOf(store(this.provider, { ...header, id: `${header.id}-appended` }, copyJson(this.sent))))
      throw refusal
    this.failFor(refusal, 'the flush succeeds, as it does when the same events are appended')
  }

  private async attempt(write: () => Promise<unknown>): Promise<void> {
    const refusal = await rejectionOf(write())
    if (!refusal) return
    const { batches, promised = batches.length } = this.plan
    if (this.taken < promised) this.failFor(refusal, 'success')
    if (typeof refusal.message !== 'string' || refusal.message === '')
      this.failFor(refusal, 'success, or an error that says why not')
    this.refusal = refusal
  }

  private failFor(cause: Rejection, expected: string): never {
    const observed = `a session with ${this.plan.about} is refused: ${shorten(showRejection(cause), 300)}`
    return fail({ code: 'wrongly-refused', expected, observed, hint: this.hint, cause })
  }
}

/** Sees what a handle of the writing instance reads, while the session's writer is still open. */
type OnRead = (growth: Growth, events: Promise<SessionEvent[]>) => Promise<void>

export async function grow(
  context: CheckContext,
  plans: Plan[],
  way: Way,
  hint: string,
  onRead: OnRead,
): Promise<Growth[]> {
  const provider = await context.mount()
  const all = plans.map((plan) => new Growth(context, provider, plan, way, hint))
  const started: Growth[] = []
  for (const group of way.together ? [all] : all.map((growth) => [growth])) {
    const readers = new Map<Growth, SessionHandle>()
    const open: Growth[] = []
    for (const growth of group) {
      open.push(growth)
      await growth.create()
      if (growth.isGrowing) await growth.writeBatch()
      // More handles would only be refused too, and may keep others from a shared server meanwhile.
      if (growth.refusal) break
      if (!way.together) continue
      const opening = provider.open(growth.plan.header.id, 'read')
      if (await rejectionOf(opening)) break
      readers.set(growth, await opening)
    }
    for (let growing; (growing = open.filter(({ isGrowing }) => isGrowing)).length > 0;) {
      await Promise.all(growing.map((growth) => growth.writeBatch()))
    }
    for (const [growth, reader] of readers) {
      await onRead(growth, reader.read().then(eventsOf))
      await reader.close()
    }
    for (const growth of open) await growth.close()
    started.push(...open)
  }
  await provider.retire()
  const first = started.find(({ refusal, plan }) => refusal && !plan.isBeyondDsh)
  if (first) {
    const reason = shorten(showRejection(first.refusal))
    context.note(`The provider refuses a session with ${first.plan.about} (${reason}). No rule promises that much.`)
  }
  return started
}
