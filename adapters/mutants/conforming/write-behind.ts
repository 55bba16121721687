// Appends that are visible at once but reach the storage only at a flush or close, as the interface allows.

import pLimit from 'p-limit'
import { type CallOptions, eventsOf, type SessionHandle, type SessionSnapshot } from '../../../src/contract/api.ts'
import { snapshotJson } from '../../../src/formats/kernel/json.ts'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import type { Alteration } from '../reference.ts'

export function writeBehind(): Alteration {
  const buffers = new Map<string, EventBuffer>()
  const drainAll = (): Promise<unknown>[] => [...buffers.values()].map((buffer) => buffer.drain())
  /** Counted before the call too, since a flush that overlaps it moves events from the buffer to the storage. */
  function counting(): (snapshot: SessionSnapshot) => SessionSnapshot {
    const before = new Map([...buffers].map(([id, { waiting }]) => [id, waiting.length]))
    return (snapshot) => {
      const { id } = snapshot.header
      const waiting = Math.max(before.get(id) ?? 0, buffers.get(id)?.waiting.length ?? 0)
      return waiting ? { ...snapshot, revision: `${snapshot.revision}+${waiting}` } : snapshot
    }
  }
  return {
    handle(real) {
      const read: SessionHandle['read'] = async (offset = 0, length, options) => {
        await real.read(offset, length, options)
        const waiting = [...(buffers.get(real.id)?.waiting ?? [])]
        const stored = eventsOf(await real.read())
        const events = [...stored, ...structuredClone(waiting).filter(({ seq }) => seq >= stored.length)]
        return { eventState: 'detached', events: events.slice(offset).slice(0, length) }
      }
      if (real.access === 'read') return { read }

      const buffer = new EventBuffer(real)
      buffers.set(real.id, buffer)
      let closing: Promise<void> | undefined
      const close = (): Promise<void> =>
        (closing ??= buffer
          .drain()
          .finally(() => real.close().finally(() => buffers.get(real.id) === buffer && buffers.delete(real.id))))
      return {
        read,
        append: (events, options) => buffer.append(events, options),
        flush: (options) => real.flush(options).then(() => buffer.drain()),
        close,
        [Symbol.asyncDispose]: close,
      }
    },
    service: (real) => ({
      async stat(id, options) {
        const counted = counting()
        const snapshot = await real.stat(id, options)
        return snapshot && counted(snapshot)
      },
      async list(options) {
        const counted = counting()
        return (await real.list(options)).map(counted)
      },
      async flush() {
        const outcomes = await Promise.allSettled([real.flush(), ...drainAll()])
        const failures = outcomes.flatMap((outcome) =>
          outcome.status === 'rejected' ? [outcome.reason as unknown] : [],
        )
        if (failures.length > 0) throw new AggregateError(failures, 'flush failed')
      },
    }),
    dispose: (real) => Promise.allSettled(drainAll()).then(real),
  }
}

class EventBuffer {
  readonly waiting: SessionEvent[] = []
  private readonly handle: SessionHandle
  private nextSeq: number | undefined
  private readonly inTurn = pLimit(1)

  constructor(handle: SessionHandle) {
    this.handle = handle
  }

  append(events: readonly SessionEvent[], options: CallOptions | undefined): Promise<void> {
    const batch = snapshotJson(events)
    if (!batch) return this.handle.append(events)
    return this.inTurn(async () => {
      await this.handle.append([], options)
      const nextSeq = (this.nextSeq ??= eventsOf(await this.handle.read()).length)
      const wrong = batch.findIndex(({ seq }, index) => seq !== nextSeq + index)
      if (wrong >= 0) throw new RangeError(`wrong seq, expected ${nextSeq + wrong}`)
      this.waiting.push(...batch)
      this.nextSeq += batch.length
    })
  }

  drain(): Promise<void> {
    return this.inTurn(async () => {
      if (this.waiting.length > 0) await this.handle.append(this.waiting)
      this.waiting.length = 0
    })
  }
}
