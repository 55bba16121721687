// One storage under test: its instances, a ledger for each session, and the history of the calls made on them.

import type { CheckContext } from '../../src/harness/context.ts'
import type { Samples } from '../support/samples.ts'
import type { ModelCommand } from './commands.ts'
import { ModelDisk } from './disk.ts'
import { type Instance, ModelLedger, type ModelWriter } from './ledger.ts'
import type { Narrator } from './narrator.ts'

/** What a command is given. */
export interface Cue {
  world: World
  command: ModelCommand
  session: ModelLedger
  instance: Instance
  /** With the command's signal, if it has one. */
  options: { signal?: AbortSignal }
}

/** Decides at once whether it applies, and makes its first call before it yields. */
export type Action = (cue: Cue) => Promise<void> | void

export type Recover = () => Promise<void> | void

export interface Outage {
  /** Absent when every session is affected. */
  session?: ModelLedger
  /** The instance that the adapter's hook was given, and may need in order to end the outage. */
  through?: Instance
  /** Absent while the outage is beginning or ending. */
  recover?: Recover
}

export class World {
  readonly context: CheckContext
  readonly samples: Samples
  readonly narrator: Narrator
  readonly disk: ModelDisk
  /** The calls made so far, as a reader would write them. */
  calls: string[] = []
  /** How the next call stands to the one before it, if they overlap. */
  timing = ''
  /** Whether the calls in hand overlap. */
  isRacing = false
  outage: Outage | undefined
  /** Counts the commands that may write, to any session. */
  changes = 0
  /** Counts the fresh instances that were asked whether a promise was kept. */
  witnesses = 0
  /** Instances with a session whose every write is refused. */
  readonly poisoned = new Set<Instance>()
  readonly ledgers = new Map<string, ModelLedger>()
  /** Sessions that no later command touches, each with the calls of its script. */
  readonly concluded: { session: ModelLedger; calls: string[] }[] = []
  /** Every id that a listing may have. */
  readonly ids = new Set<string>()
  private readonly slots = new Map<number, Instance>()
  private readonly observers = new Set<() => void>()
  private verdicts: (() => unknown)[] = []
  private readonly counts = new Map<string, number>()

  constructor(context: CheckContext, samples: Samples, narrator: Narrator) {
    this.context = context
    this.samples = samples
    this.narrator = narrator
    this.disk = new ModelDisk(context.root || context.storageDir, context.adapter.files !== undefined)
  }

  get instances(): Instance[] {
    return [...this.slots.values()]
  }

  /** The same number for as long as nothing at all is written. Absent while something may be. */
  get era(): number | undefined {
    const isStill = (session: ModelLedger): boolean => session.isQuiet && (session.durable ?? 0) === session.log.length
    return this.poisoned.size === 0 && [...this.ledgers.values()].every(isStill) ? this.changes : undefined
  }

  /** Whether a lease that its holder could not give up stays in the way for a while. */
  get leasesLast(): boolean {
    return Boolean(this.disk.failedStep ?? this.context.adapter.writers?.takeoverMs)
  }

  ledger(id: string): ModelLedger {
    this.ids.add(id)
    return this.ledgers.get(id) ?? this.ledgers.set(id, new ModelLedger(id)).get(id)!
  }

  /** Mounts anew where the last was disposed of. Mounting may write, so during an outage there may be none. */
  async instance(slot: number): Promise<Instance | undefined> {
    const mounted = this.slots.get(slot)
    if (mounted?.isDisposing === false) return mounted
    if (this.outage) return undefined
    const provider = await this.context.mount()
    const instance: Instance = { name: `instance${slot + 1}`, provider, isDisposing: false, liveSessions: new Map() }
    for (const session of this.ledgers.values()) session.known.set(instance, session.durable ?? 0)
    this.slots.set(slot, instance)
    return instance
  }

  /** Gives up every instance, none of which has a write handle. */
  async remount(): Promise<void> {
    for (const instance of this.instances) {
      instance.isDisposing = true
      await instance.provider.retire()
    }
    for (const session of this.ledgers.values()) session.handles = []
  }

  /** The write handles of an instance, or of all. */
  writers(instance?: Instance): [ModelLedger, ModelWriter][] {
    return [...this.ledgers.values()].flatMap((session): [ModelLedger, ModelWriter][] =>
      session.writer && session.writer.instance === (instance ?? session.writer.instance)
        ? [[session, session.writer]]
        : [],
    )
  }

  isFailing(session: ModelLedger): boolean {
    return this.outage !== undefined && (this.outage.session ?? session) === session
  }

  /** `writer1`, `writer2` and so on. */
  name(noun: string): string {
    const count = (this.counts.get(noun) ?? 0) + 1
    this.counts.set(noun, count)
    return `${noun}${count}`
  }

  putAside(): void {
    for (const session of this.ledgers.values()) this.concluded.push({ session, calls: this.calls })
    this.ledgers.clear()
    this.counts.clear()
    this.calls = []
  }

  say(call: string): void {
    this.calls.push(`${this.timing}${call}`)
    this.timing = ''
  }

  /**
   * Follows a fact while a call is under way. The function that it returns ends that, and gives every value that the
   * fact had. The call may answer for any of them.
   */
  follow<Value>(fact: () => Value): () => Set<Value> {
    const values = new Set([fact()])
    const observe = (): void => void values.add(fact())
    this.observers.add(observe)
    return () => {
      this.observers.delete(observe)
      return values.add(fact())
    }
  }

  /** Call it after each change to a ledger that a call under way could depend on. */
  changed(): void {
    for (const observe of this.observers) observe()
  }

  /** For a verdict that needs the outcome of every call in hand. */
  afterwards(verdict: () => unknown): void {
    this.verdicts.push(verdict)
  }

  async judge(): Promise<void> {
    const { verdicts } = this
    this.verdicts = []
    this.observers.clear()
    for (const verdict of verdicts) await verdict()
  }
}
