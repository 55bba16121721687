// Runs commands against a provider and a small model of it. A command whose outcome no rule fixes is left out.

import { type Access, eventsOf, type SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { show } from '../support/difference.ts'
import {
  ALREADY_EXISTS,
  ALREADY_OWNED,
  CLOSED,
  NOT_FOUND,
  prefixOf,
  READ_ONLY,
  refuses,
  rejects,
  same,
  succeeds,
} from '../support/expect.ts'
import type { Samples } from '../support/samples.ts'
import { listedIds, loadFresh } from '../support/sessions.ts'
import { foreignEvent } from '../support/stories.ts'
import { type ModelCommand, INSTANCES, type Script } from './commands.ts'

interface Session {
  id: string
  events: SessionEvent[]
  /** How many events every instance must see. Absent until the first flush or close. */
  flushed?: number
  writer?: Handle
  /** Instances that were mounted before another's last append. Only a fresh one is sure to read it, unless there are files. */
  behind: Set<number>
}

interface Handle {
  name: string
  real: SessionHandle
  session: Session
  instance: number
  closed: boolean
  /** How many events it must be able to read. Other instances' later appends need not reach it. */
  sees: number
}

const HINT = 'The last of the calls shown is the one that went wrong.'

export class Machine {
  /** The calls made so far, as a reader would write them. */
  readonly calls: string[] = []
  private readonly context: CheckContext
  private readonly samples: Samples
  private readonly providers = new Map<number, Provider>()
  private readonly sessions = new Map<string, Session>()
  private handles: Handle[] = []
  private handleCount = 0

  constructor(context: CheckContext, samples: Samples) {
    this.context = context
    this.samples = samples
  }

  async run({ ids, commands }: Script): Promise<void> {
    for (const command of commands) await succeeds(this.apply(command, ids), HINT)
    for (let instance = 0; instance < INSTANCES; instance++) await succeeds(this.unmount(instance), HINT)
    for (const { id, events } of this.sessions.values()) {
      this.calls.push(`read ${show(id)} on a fresh instance`)
      same('events', (await succeeds(loadFresh(this.context, id), HINT)).events, events, HINT)
    }
  }

  private async apply(command: ModelCommand, ids: string[]): Promise<unknown> {
    if ('handle' in command) {
      const handle = this.handles.at(-1 - (command.handle % this.handles.length))
      if (!handle) return
      if (command.kind === 'append') return this.append(handle, command.payload, command.seqError)
      if (command.kind === 'read') return this.read(handle, command.offset, command.length)
      return command.kind === 'flush' ? this.flush(handle) : this.close(handle)
    }
    if ('session' in command) {
      const id = ids[command.session] as string
      if (command.kind === 'open') return this.open(command.instance, id, command.access)
      return command.kind === 'create' ? this.create(command.instance, id) : this.stat(command.instance, id)
    }
    if (command.kind === 'list') return this.list(command.instance)
    return command.kind === 'remount' ? this.unmount(command.instance) : this.flushAll(command.instance)
  }

  /** `undefined` when it may go either way: the session has events that are not flushed yet. */
  private sees(instance: number, session: Session | undefined): boolean | undefined {
    if (!session) return false
    if (session.flushed !== undefined || session.writer?.instance === instance) return true
    return session.events.length === 0 ? false : undefined
  }

  private async create(instance: number, id: string): Promise<unknown> {
    const existing = this.sessions.get(id)
    if (existing && !this.sees(instance, existing)) return
    const creating = (await this.call(instance, `create(${show(id)})`)).create(this.samples.header({ id }))
    if (existing) return refuses(creating, ALREADY_EXISTS, HINT)
    const session: Session = { id, events: [], behind: new Set() }
    this.sessions.set(id, session)
    session.writer = this.track(await creating, session, instance)
  }

  private async open(instance: number, id: string, access: Access): Promise<unknown> {
    const session = this.sessions.get(id)
    const isSeen = this.sees(instance, session)
    const writer = access === 'write' ? session?.writer : undefined
    if (isSeen === undefined || session?.behind.has(instance) || (writer && writer.instance !== instance)) return
    const opening = (await this.call(instance, `open(${show(id)}, "${access}")`)).open(id, access)
    if (!session || !isSeen || writer) return refuses(opening, writer ? ALREADY_OWNED : NOT_FOUND, HINT)
    const handle = this.track(await opening, session, instance)
    if (access === 'write') session.writer = handle
  }

  private async stat(instance: number, id: string): Promise<void> {
    const isSeen = this.sees(instance, this.sessions.get(id))
    if (isSeen === undefined) return
    const snapshot = await (await this.call(instance, `stat(${show(id)})`)).stat(id)
    same('stat header.id', snapshot?.header.id, isSeen ? id : undefined, HINT)
  }

  private async list(instance: number): Promise<void> {
    const listed = await listedIds(await this.call(instance, 'list()'))
    const expected = [...this.sessions.values()].filter(
      (session) => this.sees(instance, session) ?? listed.includes(session.id),
    )
    same('listed ids', listed, expected.map(({ id }) => id).sort(), HINT)
  }

  private async flushAll(instance: number): Promise<void> {
    await (await this.call(instance, 'flush()')).flush()
    for (const session of this.sessions.values()) {
      if (session.writer?.instance === instance) session.flushed = session.events.length
    }
  }

  private async unmount(instance: number): Promise<void> {
    if (!this.providers.has(instance)) return
    const open = this.handles.filter((handle) => handle.instance === instance && !handle.closed)
    for (const handle of open) await this.close(handle)
    await (await this.call(instance, 'dispose()')).dispose()
    this.providers.delete(instance)
    for (const session of this.sessions.values()) session.behind.delete(instance)
    this.handles = this.handles.filter((handle) => handle.instance !== instance)
  }

  private async append(handle: Handle, payload: unknown, seqError: number): Promise<unknown> {
    const { session } = handle
    const isWriter = session.writer === handle
    const batch = this.samples.turnAfter(session.events, foreignEvent(payload))
    // Which of two faults is reported is left open, and a seq below 0 would be a second one.
    const shift = isWriter && session.events.length + seqError >= 0 ? seqError : 0
    this.calls.push(`${handle.name}.append(a turn from seq ${session.events.length + shift} with ${show(payload)})`)
    const appending = handle.real.append(batch.map((event) => ({ ...structuredClone(event), seq: event.seq + shift })))
    if (!isWriter) return this.refusesWrite(handle, appending)
    if (shift !== 0) return rejects(appending, HINT)
    await appending
    session.events.push(...batch)
    for (const instance of this.context.adapter.files ? [] : this.providers.keys()) {
      if (instance !== handle.instance) session.behind.add(instance)
    }
    for (const other of this.handles) {
      if (other.session === session && other.instance === handle.instance) other.sees = session.events.length
    }
  }

  private async flush(handle: Handle): Promise<void> {
    this.calls.push(`${handle.name}.flush()`)
    if (handle.session.writer !== handle) return this.refusesWrite(handle, handle.real.flush())
    await handle.real.flush()
    handle.session.flushed = handle.session.events.length
  }

  private async refusesWrite({ closed, real }: Handle, call: Promise<void>): Promise<void> {
    await refuses(call, [...(closed ? [CLOSED] : []), ...(real.access === 'read' ? [READ_ONLY] : [])], HINT)
  }

  private async read(handle: Handle, offset: number, length: number | undefined): Promise<unknown> {
    const { session } = handle
    this.calls.push(`${handle.name}.read(${offset}${length === undefined ? '' : `, ${length}`})`)
    const reading = handle.real.read(offset, length)
    if (handle.closed) return refuses(reading, CLOSED, HINT)
    const events = eventsOf(await reading)
    const least = Math.max(0, handle.sees - offset)
    prefixOf(events, session.events.slice(offset).slice(0, length), least, HINT)
    if (events.length > 0) handle.sees = Math.max(handle.sees, offset + events.length)
  }

  private async close(handle: Handle): Promise<void> {
    const { session } = handle
    this.calls.push(`${handle.name}.close()`)
    await handle.real.close()
    handle.closed = true
    if (session.writer !== handle) return
    session.writer = undefined
    if (session.flushed === undefined && session.events.length === 0) return this.erase(session)
    session.flushed = session.events.length
  }

  /** Nothing is promised to the readers of an erased session, so they are closed. */
  private async erase(session: Session): Promise<void> {
    this.sessions.delete(session.id)
    for (const reader of this.handles.filter((other) => other.session === session && !other.closed)) {
      await this.close(reader)
    }
  }

  private async call(instance: number, call: string): Promise<Provider> {
    const provider = this.providers.get(instance) ?? (await this.context.mount())
    this.providers.set(instance, provider)
    this.calls.push(`instance${instance + 1}.${call}`)
    return provider
  }

  private track(real: SessionHandle, session: Session, instance: number): Handle {
    const name = `handle${++this.handleCount}`
    const sees = session.writer?.instance === instance ? session.events.length : (session.flushed ?? 0)
    const handle = { name, real, session, instance, sees, closed: false }
    this.calls.push(`${name} = ${this.calls.pop()}`)
    this.handles.push(handle)
    return handle
  }
}
