// Finding a number in the result proves little. These judge it by what changes in the result when the log changes.

import { groupBy } from '../../../base/collections.ts'
import { differencesOf } from '../../../base/differences.ts'
import type { Damage } from '../../../conversation/damage.ts'
import { leavesOf, valueAt } from '../../../conversation/leaves.ts'
import { piecesOf } from '../../../conversation/pieces.ts'
import { damageTo } from '../../../conversation/values.ts'
import { itemsOf, membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { Timed } from '../cases/lineage.ts'
import { migrateChanged } from '../cases/trial.ts'
import type { EdgeSubject } from '../subject/subject.ts'

/** Longer logs have no other kinds of number. */
const MOST_EVENTS = 100
const FIRST_INDEX = ['data', 'targets', 0, 'imageIndexes', 0]

const isSame = (one: unknown, other: unknown): boolean => differencesOf(one, other).next().done === true

/** Numbers that the edge does not read, and that only happen to equal one that it writes. One of each place is tried. */
export function ignoredNumbers(subject: EdgeSubject, { input, migrated }: Timed): Damage[] {
  if (input.items.length > MOST_EVENTS) return []
  const heirs = groupBy(migrated.events, ({ time }) => time)
  const rewritten = input.items.filter(({ time, data }) => heirs.get(time)?.every((heir) => !isSame(data, heir.data)))
  const numbers = piecesOf(rewritten).filter(
    ({ value, isCopy, ownKeys }) => typeof value === 'number' && !isCopy && !ownKeys,
  )
  return [...groupBy(numbers, ({ column }) => column).values()].flatMap(([piece]) => {
    const trial = { keyPath: piece.keyPath, value: (piece.value as number) + 1 }
    const { events, isRefused } = migrateChanged(subject, input, piece.event, trial)
    return !isRefused && isSame(migrated.events, events) ? damageTo(piece, 'lost') : []
  })
}

/** Judges the offloading of the first image of a message that starts with a file and two images. */
export function wrongImages(subject: EdgeSubject, { input, migrated: { events: result } }: Timed): Damage[] {
  const offload = input.items.find(({ type }) => type === 'image/offload')
  if (!offload || !isSame(valueAt(offload, FIRST_INDEX.slice(0, -1)), [0])) return []
  const message = input.items[valueAt(offload, ['data', 'targets', 0, 'seq']) as number]
  const blocks = itemsOf(membersOf(message?.data).content).map(membersOf)
  if (
    !message ||
    !isSame(
      blocks.slice(0, 3).map(({ type }) => type),
      ['file', 'image', 'image'],
    )
  )
    return []
  const ids = blocks.map(({ attachment }) => membersOf(attachment).attachmentId as string)

  // By an id or a flag: selecting the next image concerns those two images, and no other block.
  const next = migrateChanged(subject, input, offload, { keyPath: FIRST_INDEX, value: 1 })
  const namesAnother = [...differencesOf(result, next.isRefused ? result : next.events, 'by-item')].some(
    ({ keyPath }) => {
      const holder = JSON.stringify(valueAt(result, keyPath.slice(0, -1)))
      const named = ids.filter((id) => holder.includes(id))
      return named.length === 1 && !ids.slice(1, 3).includes(named[0] as string)
    },
  )

  // By a position: what counts a text before the image must count a file too, if that is in the same list.
  const selection = (events: SessionEvent[]): unknown[] =>
    events.filter(({ time }) => time === offload.time).map(({ data }) => data)
  const movesFor = (value: unknown): boolean | undefined => {
    const { events, isRefused } = migrateChanged(subject, input, message, { keyPath: ['data', 'content', 0], value })
    // With another number of events, the seq of the message moves too.
    return isRefused || events.length !== result.length ? undefined : !isSame(selection(result), selection(events))
  }
  const leaves = leavesOf(result)
  const [file, image] = ids.map((id) => leaves.find(({ value }) => value === id)?.column)
  const skipsFiles = file === image && movesFor(undefined) === false && movesFor({ type: 'text', text: 'Before' })

  const column = 'image/offload data.targets[].imageIndexes[]'
  return namesAnother || skipsFiles
    ? [{ kind: 'misdirected', event: offload, keyPath: FIRST_INDEX, column, before: 0 }]
    : []
}
