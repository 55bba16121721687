// Logs whose last write was cut short: read, append and reopen at each place where the cut can fall.

import { createHash } from 'node:crypto'
import type { SessionEvent } from '../src/formats/kernel/model.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { fail, type Breach } from '../src/harness/failure.ts'
import { encodeLog } from '../src/logs/bytes/encode.ts'
import { CHECKSUM_BYTES, walkFrame } from '../src/logs/bytes/frames.ts'
import { LF } from '../src/logs/bytes/lines.ts'
import { failureOf, prefixOf, rejectionOf, same, succeeds, under } from './support/expect.ts'
import { bytesAt, rowsAt, stillBeginsWith } from './support/log-files.ts'
import { logPath, plantBytes } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { extend, load, loadFresh, mountStored, readAll } from './support/sessions.ts'
import { snapshot, unchanged } from './support/snapshot.ts'
import { foreignEvent, numbered } from './support/stories.ts'

/** A log of a header and two batches, before any cut. */
interface WholeLog {
  bytes: Buffer
  events: SessionEvent[]
  /** Where the header ends, and then each batch. */
  ends: { byte: number; events: number }[]
}

const READ_HINT = 'Keep each line that has its LF, in a torn frame too, and drop only what follows the last of them.'
const REPAIR_HINT =
  'Before the first append, truncate the file to its last whole line or frame, and write again any events that were recovered from a torn frame.'

export const tornTail: Check[] = [
  ...check('torn-tail/every-cut', {
    title: 'a log that is cut at any byte after its header reads, takes an append and reopens',
    rules: ['DMG-1', 'DMG-4', 'DMG-5', 'REP-1', 'REP-2', 'REP-3', 'REP-4'],
    needs: ['files'],
    async run(context) {
      const log = await shortLog(context)
      await tryEachCut(context, log, range(log.ends[0]?.byte ?? 0, log.bytes.length))
    },
  }),

  ...check('torn-tail/cuts-around-blocks', {
    title: 'a frame of several blocks that is cut near a block boundary reads, takes an append and reopens',
    rules: ['DMG-4', 'REP-2', 'REP-4'],
    needs: ['zstd'],
    async run(context) {
      const { messagesAfter, turn } = await samplesFor(context)
      const log = await wholeLog(context, messagesAfter(turn(1), ...range(1, 6).map((n) => noise(n).repeat(700))))
      const boundaries: number[] = []
      const frame = walkFrame(log.bytes, log.ends[1]?.byte ?? 0, (offset) => boundaries.push(offset))
      const reach = context.exhaustive ? 16 : 3
      const cuts = [...boundaries, frame.blocksEnd].flatMap((offset) => range(offset - 1, offset + reach))
      await tryEachCut(
        context,
        log,
        [...new Set(cuts)].filter((cut) => cut < frame.end),
      )
    },
  }),

  ...check('torn-tail/long-tear', {
    title: 'a tear in a line or a batch of over a megabyte is found and repaired like a short one',
    rules: ['DMG-1', 'DMG-4', 'REP-2', 'REP-4'],
    needs: ['files'],
    async run(context) {
      const { messagesAfter, turn } = await samplesFor(context)
      const text = (from: number, count: number): string =>
        range(from, from + count)
          .map(noise)
          .join('会')
      const log = await wholeLog(context, messagesAfter(turn(1), text(0, 2000), 'short', text(5000, 20_000)))
      const cuts = [0.06, 0.2, 0.99].map((share) => Math.round(log.bytes.length * share))
      await tryEachCut(context, log, [...cuts, log.bytes.length - 1])
    },
  }),

  ...check('torn-tail/line-without-lf-is-dropped', {
    title: 'a last line without its LF is dropped, although it is valid JSON',
    rules: ['DMG-1'],
    needs: ['raw'],
    async run(context) {
      const { bytes, events } = await shortLog(context)
      plantBytes(logPath(context), bytes.subarray(0, -1))

      const hint = 'Only its LF commits a line. An append would otherwise be glued to this one.'
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, events.slice(0, -1), hint)
    },
  }),

  ...check('torn-tail/cut-inside-character', {
    title: 'a cut inside a multi-byte character is repaired at the right byte',
    rules: ['REP-4'],
    needs: ['raw'],
    async run(context) {
      const log = await shortLog(context)
      await survivesCut(context, log, log.bytes.lastIndexOf('🙂') + 2)
    },
  }),

  ...check('torn-tail/cut-inside-checksum', {
    title: 'a frame that lacks only part of its checksum gives all its events',
    rules: ['DMG-5'],
    needs: ['zstd'],
    async run(context) {
      const { bytes, events } = await shortLog(context)
      plantBytes(logPath(context), bytes.subarray(0, -1))

      const hint = 'Decode what you can of a torn frame with a streaming decoder, instead of discarding it.'
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, events, hint)
    },
  }),

  ...check('torn-tail/idle-writer-keeps-recovered-events', {
    title: 'the events of a torn frame outlive a writer that appends nothing',
    rules: ['DMG-5'],
    needs: ['zstd'],
    async run(context) {
      const { bytes, events } = await shortLog(context)
      plantBytes(logPath(context), bytes.subarray(0, -1))

      await loadFresh(context, ID, 'write')

      const hint = 'Remove a torn frame only together with writing its recovered events again.'
      same('events', (await loadFresh(context, ID)).events, events, hint)
    },
  }),

  ...check('torn-tail/repair-happens-once', {
    title: 'the second append after a tear keeps the first',
    rules: ['REP-4'],
    needs: ['files'],
    async run(context) {
      const log = await shortLog(context)
      plantBytes(logPath(context), log.bytes.subarray(0, -1))
      const provider = await context.mount()
      const { events } = await load(provider, ID)
      const first = continuation(log.events, events.length)
      const second = numbered([foreignEvent('second')], events.length + first.length)

      const hint = 'Forget the tear and the recovered events once the repair has succeeded.'
      await succeeds(extend(provider, ID, first, second), hint)

      same('events', (await succeeds(loadFresh(context, ID), hint)).events, [...events, ...first, ...second], hint)
    },
  }),

  ...check('torn-tail/reading-does-not-repair', {
    title: 'stat, list and reading leave a torn log as it is',
    rules: ['REP-3'],
    needs: ['files'],
    async run(context) {
      const { bytes } = await shortLog(context)
      const torn = snapshot(plantBytes(logPath(context), bytes.subarray(0, -10)))
      const provider = await context.mount()

      await provider.list()
      await provider.stat(ID)
      await load(provider, ID)

      unchanged(torn, "Leave repairs to a writer. What a reader sees as a tear may be another process's append.")
    },
  }),

  ...check('torn-tail/append-interrupted-by-disposal', {
    title: 'after an instance is disposed of during an append, a fresh one reads whole events and continues',
    rules: ['REP-1', 'REP-2'],
    async run(context) {
      const { messagesAfter, turn } = await samplesFor(context)
      const provider = await mountStored(context)
      const writer = await provider.open(ID, 'write')
      const batch = messagesAfter(turn(1), noise(0).repeat(1000))

      await Promise.all([rejectionOf(writer.append(structuredClone(batch))), rejectionOf(provider.dispose())])

      const hint = 'Store each event whole or not at all, and take the next seq from the events that are stored.'
      const { events } = await succeeds(loadFresh(context, ID), hint)
      prefixOf(events, [...turn(1), ...batch], turn(1).length, hint)
      const next = continuation([...turn(1), ...batch], events.length)
      await succeeds(extend(await context.mount(), ID, next), hint)
      same('events', (await succeeds(loadFresh(context, ID), hint)).events, [...events, ...next], hint)
    },
  }),
]

async function shortLog(context: CheckContext): Promise<WholeLog> {
  const { messagesAfter, turn, turnAfter } = await samplesFor(context)
  const text = 'é会🙂'
  return wholeLog(
    context,
    context.exhaustive ? messagesAfter(turn(1), text, text) : turnAfter(turn(1), foreignEvent(text)),
  )
}

/** The header has multi-byte text too, so that no count of characters is the right count of bytes. */
async function wholeLog(context: CheckContext, lastBatch: SessionEvent[]): Promise<WholeLog> {
  const { logOf, turn } = await samplesFor(context)
  const batches = [turn(1), lastBatch]
  const { header } = logOf([], { agentPreset: '会话' })
  const ends: WholeLog['ends'] = []
  let bytes: Buffer = Buffer.alloc(0)
  for (const count of range(0, batches.length)) {
    const written = batches.slice(0, count)
    bytes = await encodeLog(
      header,
      written.map((batch) => logOf(batch).rows),
      context.compression,
    )
    ends.push({ byte: bytes.length, events: written.flat().length })
  }
  return { bytes, ends, events: batches.flat() }
}

/** Tries them all, so that the report shows which fail. The first of those is run again last, to be the one described. */
async function tryEachCut(context: CheckContext, log: WholeLog, cuts: number[]): Promise<void> {
  let first: { cut: number; failure: Breach } | undefined
  for (const cut of cuts) {
    const failure = await failureOf(
      survivesCut(context, log, cut).then((kept) => context.cut(cut, `${kept} events kept`)),
    )
    if (!failure) continue
    context.cut(cut, failure.code ?? 'failed', true)
    first ??= { cut, failure }
  }
  if (!first) return
  const failure = (await failureOf(survivesCut(context, log, first.cut))) ?? first.failure
  fail({ ...failure, message: `a log that is cut after ${first.cut} of its ${log.bytes.length} bytes recovers` })
}

/** Returns how many events the cut left. */
function survivesCut(context: CheckContext, log: WholeLog, cut: number): Promise<number> {
  return context.withFreshStorage(async (fresh) => {
    const path = plantBytes(logPath(fresh), log.bytes.subarray(0, cut))
    const torn = snapshot(path)
    const { intactBytes, least, most } = survivors(log, cut, fresh)
    const provider = await fresh.mount()

    const reading = fresh.compression === 'none' ? 'DMG-1' : 'DMG-4'
    const { events } = await under(reading, () => succeeds(load(provider, ID), READ_HINT))
    await under(reading, () => prefixOf(events, log.events.slice(0, most), least, READ_HINT))
    await under('REP-3', () => unchanged(torn, 'Leave repairs to a writer.'))

    const next = continuation(log.events, events.length)
    const writer = await succeeds(provider.open(ID, 'write'), READ_HINT)
    same("the writer's events", await readAll(writer), events, READ_HINT)
    await succeeds(writer.append(next), 'Continue at the seq after the last event that read returned.')
    if (bytesAt(path).equals(log.bytes.subarray(0, cut))) {
      fresh.note('DSH writes a batch, and repairs a tear, before append resolves; this provider waits for a flush.')
      await succeeds(writer.flush(), REPAIR_HINT)
    }
    await under('REP-4', () => stillBeginsWith(path, log.bytes.subarray(0, intactBytes), REPAIR_HINT))
    await rowsAt(path, REPAIR_HINT)
    await writer.close()

    const repaired = await succeeds(loadFresh(fresh, ID), REPAIR_HINT)
    await under('REP-4', () => same('events', repaired.events, [...events, ...next], REPAIR_HINT))
    return events.length
  })
}

/** How many events must and may outlive a cut, and how many bytes come before the tear. */
function survivors({ bytes, ends }: WholeLog, cut: number, { compression }: CheckContext) {
  if (compression === 'none') {
    const whole = bytes.subarray(0, cut).filter((byte) => byte === LF).length - 1
    return { intactBytes: bytes.lastIndexOf(LF, cut - 1) + 1, least: whole, most: whole }
  }
  const committed = ends.findLast(({ byte }) => byte <= cut) ?? { byte: 0, events: 0 }
  const torn = ends.find(({ byte }) => byte > cut && cut > committed.byte) ?? committed
  // Decoders differ in how much of an unfinished frame they yield, unless only its checksum is missing.
  const least = cut >= torn.byte - CHECKSUM_BYTES ? torn.events : committed.events
  return { intactBytes: committed.byte, least, most: torn.events }
}

/** Finishes the story from `count` events on, with new times, so that a stale event cannot pass for a new one. */
function continuation(events: SessionEvent[], count: number): SessionEvent[] {
  const closing = numbered([foreignEvent('resumed')], events.length)
  return [...events.slice(count), ...closing].map((event) => ({ ...structuredClone(event), time: event.time + 1000 }))
}

/** 64 characters that do not compress. */
function noise(seed: number): string {
  return createHash('sha256').update(String(seed)).digest('hex')
}

/** Both ends are included. */
function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
}
