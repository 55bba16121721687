// Plays a script in a world. Commands that overlap form a round, which is judged once all its calls have settled.

import type { CheckContext } from '../../src/harness/context.ts'
import type { Breach } from '../../src/harness/failure.ts'
import { show } from '../support/difference.ts'
import { failureOf, rejectionOf, under } from '../support/expect.ts'
import type { Samples } from '../support/samples.ts'
import { load, loadFresh } from '../support/sessions.ts'
import * as barriers from './calls/barriers.ts'
import { replaceFile, tear } from './calls/files.ts'
import * as opening from './calls/opening.ts'
import { fork, plantOlder } from './calls/planting.ts'
import { list, lookAfresh, read, stat } from './calls/reading.ts'
import { awaitStored, awaitTimer, keepAnnouncing } from './calls/timers.ts'
import { failAll, failOne, failStep, poison, recover } from './calls/trouble.ts'
import { announce, append, misuse, wrongAppend } from './calls/writing.ts'
import type { CommandKind, ModelCommand, Script } from './commands.ts'
import type { Narrator } from './narrator.ts'
import { beginAndReach, describeOffset } from './offsets.ts'
import { accountFor } from './verdicts.ts'
import { type Action, type Cue, World } from './world.ts'

const ACTIONS: Record<CommandKind, Action> = {
  create: opening.create,
  'create-live': opening.create,
  fork,
  plant: plantOlder,
  'open-write': opening.openForWriting,
  'open-live': opening.openForWriting,
  'open-read': opening.openForReading,
  stat,
  list,
  'look-afresh': lookAfresh,
  read,
  append,
  'wrong-append': wrongAppend,
  misuse,
  announce,
  'announce-and-flush': barriers.announceAndFlush,
  flush: barriers.flush,
  'flush-session': barriers.flushSession,
  'flush-service': barriers.flushService,
  'write-and-flush-service': barriers.writeAndFlushService,
  close: barriers.close,
  visit,
  'close-reader': barriers.closeReader,
  'end-session': barriers.endSession,
  dispose: barriers.dispose,
  'fail-all': failAll,
  'fail-one': failOne,
  'fail-step': failStep,
  recover,
  poison,
  tear,
  'replace-file': replaceFile,
  'await-stored': awaitStored,
  'keep-announcing': keepAnnouncing,
  'await-timer': awaitTimer,
}

/** The rule that a command breaks when it goes wrong, unless the failure names another. */
const RULES: Partial<Record<CommandKind, string>> = {
  create: 'API-6',
  'create-live': 'API-6',
  fork: 'PAR-1',
  'open-write': 'API-10',
  'open-live': 'API-10',
  'open-read': 'API-9',
  stat: 'REV-2',
  list: 'REV-2',
  read: 'HND-10',
  append: 'HND-13',
  'announce-and-flush': 'LIV-2',
  'flush-session': 'LIV-2',
  'end-session': 'LIV-2',
  'flush-service': 'API-16',
  'write-and-flush-service': 'API-16',
  dispose: 'MNT-7',
}

const ONLY_LOOKS = new Set<CommandKind>(['stat', 'list', 'read', 'close-reader'])
const LONGEST_ROUND = 3

/** Lends `use` a world on a storage of its own. Gives the first breach, with the calls that led to it. */
export function inWorld(
  context: CheckContext,
  samples: Samples,
  narrator: Narrator,
  use: (world: World) => Promise<unknown>,
): Promise<Breach | undefined> {
  return context.withFreshStorage(async (fresh) => {
    const world = new World(fresh, samples, narrator)
    try {
      const breach = await failureOf(use(world).then(() => readBack(world)))
      return breach && { ...breach, after: world.calls.join('\n') }
    } finally {
      world.disk.stop()
      await recover({ world })
    }
  })
}

/** Gives whether the last overlapping command began while the one before it was under way. */
export async function play(world: World, { ids, commands }: Script): Promise<boolean> {
  const rounds: ModelCommand[][] = []
  for (const command of commands) {
    const last = rounds.at(-1)
    if (command.overlap && last && last.length < LONGEST_ROUND) last.push(command)
    else rounds.push([command])
  }
  let hasOverlapped = false
  for (const round of rounds) {
    const overlapped = await playRound(world, ids, round)
    if (round.length > 1) hasOverlapped = overlapped
  }
  return hasOverlapped
}

/** Closes what is open. The world can then go on with other ids. */
export async function conclude(world: World, ids: string[]): Promise<void> {
  const closes = ids.map((_, session): ModelCommand => ({ kind: 'close', session }))
  await play(world, { ids, commands: [{ kind: 'recover' }, ...closes] })
  for (const { handles } of world.ledgers.values()) for (const { real } of handles) await rejectionOf(real.close())
  world.putAside()
}

/** One fresh instance reads every session that was concluded. */
async function readBack(world: World): Promise<void> {
  const provider = await world.context.mount()
  for (const { session, calls } of world.concluded) {
    if (session.durable === undefined) continue
    world.calls = [...calls, `a fresh instance reads ${show(session.id)}`]
    const found = await accountFor(session, load(provider, session.id))
    opening.describes(found!, session)
  }
}

async function playRound(world: World, ids: string[], round: ModelCommand[]): Promise<boolean> {
  const cues: (Cue & { controller: AbortController })[] = []
  for (const command of round) {
    const instance = await world.instance(command.instance ?? 0)
    if (!instance) continue
    const controller = new AbortController()
    if (command.signal === 'aborted') controller.abort()
    const session = world.ledger(ids[command.session ?? 0]!)
    const cue = {
      world,
      command,
      session,
      instance,
      controller,
      options: command.signal ? { signal: controller.signal } : {},
    }
    if (command.kind === 'create-live' || command.kind === 'open-live') await opening.prepareLiveSession(cue)
    cues.push(cue)
  }

  world.isRacing = cues.length > 1
  const calls: Promise<PromiseSettledResult<unknown>[]>[] = []
  const { witnesses } = world
  let overlapped = false
  let hadSettled = false
  for (const [index, cue] of cues.entries()) {
    const begin = (): Promise<unknown> => {
      calls.push(Promise.allSettled([act(cue)]))
      abortLate(cues[index - 1])
      return calls.at(-1)!
    }
    const offset = cues[index + 1]?.command.overlap
    if (!offset) void begin()
    else if ('ticks' in offset && offset.ticks === 0) overlapped = Boolean(begin())
    else overlapped = await beginAndReach(begin, offset)
    // The waits of a witness are ours. The provider's call is over by then, so no later offset shows anything new.
    if (offset) hadSettled = world.witnesses > witnesses
    if (offset && 'holds' in offset && overlapped) world.disk.holdAnswers()
    world.timing = offset && overlapped ? `  meanwhile, ${describeOffset(offset)}: ` : ''
  }
  const outcomes = (await Promise.all(calls)).flat()
  abortLate(cues.at(-1))
  world.isRacing = false
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
  await world.judge()
  await settleUp(world)
  return overlapped && !hadSettled
}

/** A whole turn of a writer, so that all of it can fall within one wait of another call. */
async function visit(cue: Cue): Promise<void> {
  const isOwn = (): boolean => cue.session.writer?.instance === cue.instance && !cue.instance.isDisposing
  if (!cue.session.writer) await opening.openForWriting({ ...cue, options: {}, command: { kind: 'open-write' } })
  if (isOwn()) await append({ ...cue, options: {}, command: { kind: 'append', size: 'few' } })
  if (isOwn()) await barriers.close(cue)
}

async function act(cue: Cue): Promise<void> {
  // Nothing is promised of a call on a service that is being disposed of.
  if (cue.instance.isDisposing) return
  if (!ONLY_LOOKS.has(cue.command.kind)) cue.world.changes++
  const said = cue.world.calls.length
  const acting = ACTIONS[cue.command.kind](cue)
  if (cue.command.signal === 'aborted' && cue.world.calls.length > said)
    cue.world.calls[said] += ' [with an aborted signal, if it takes one]'
  await under(RULES[cue.command.kind], () => acting)
}

function abortLate(cue: (Cue & { controller: AbortController }) | undefined): void {
  if (cue?.command.signal !== 'late') return
  cue.world.calls.push(`the signal of that ${cue.command.kind} is aborted`)
  cue.controller.abort()
  cue.world.changed()
}

/** Brings every ledger back to certainty where a round has left one in doubt. */
async function settleUp(world: World): Promise<void> {
  for (const session of world.ledgers.values()) {
    const { writer } = session
    // It was opened as its instance was being disposed of, or as the writer before it was failing.
    if (writer && (writer.instance.isDisposing || session.isUnsettled)) {
      await rejectionOf(writer.real.close())
      session.writer = undefined
      session.isUnsettled = true
      session.mayBeLeased ||= world.leasesLast
    }
    if (!session.isUnsettled || world.outage) continue
    world.say(`a fresh instance reads ${show(session.id)}`)
    const { log, handles } = session
    const found = await accountFor(session, loadFresh(world.context, session.id))
    for (const { real } of handles) await rejectionOf(real.close())
    session.restart(found && log.slice(0, found.events.length))
  }
}
