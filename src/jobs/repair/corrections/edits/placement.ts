// Corrections of messages that stand where none may: before the head, or between turns.

import { membersOf } from '../../../../formats/kernel/json.ts'
import { type Corrector, CURRENT, type Edit, type EditStep, newId } from '../edit.ts'
import type { Outline } from '../outline.ts'
import { withValueAt } from '../values.ts'
import { retired } from './bookkeeping.ts'
import { recastTombstone, renameCheckpoint } from './messages.ts'

const USER_MESSAGE = /^(user|steering)\/message$/

export const giveHead: Corrector = (_seq, outline) => {
  const { firstStep, types, replacements } = outline
  if (firstStep === undefined) return []
  const first = outline.stretch(firstStep + 1, /^(step|turn)\//).find((seq) => outline.isMessage(seq))
  // A compaction that took the step's system message for an ordinary one has hidden it, which no head may be.
  const isHead = types.get(first) === 'system/message' && !replacements.has(first!) && !outline.spansFirstStep
  if (isHead) return preambleAfter(first!, outline)
  return [{ seq: firstStep, edit: addHead }, ...preambleAfter(firstStep, outline)]
}

const addHead: Edit = (event, { origin }) => {
  const { turn, step } = membersOf(event.data)
  const message = {
    id: newId('head', event, origin, 0),
    role: 'system',
    content: [],
    source: { kind: 'system-prompt' },
  }
  return { event, after: [{ ...event, type: 'system/message', data: { turn, step, message }, surfaceOp: 'append' }] }
}

/** Moves the user's messages from before the first step, and with them what refers to one, such as a title. */
function preambleAfter(moveAfter: number, { preamble, types }: Outline): EditStep[] {
  const moved = new Set<number>()
  for (const [seq, references] of preamble) {
    if (USER_MESSAGE.test(types.get(seq)!) || references.some((cited) => moved.has(cited))) moved.add(seq)
  }
  return Array.from(moved, (seq) => ({ seq, as: 'moveIntoStep', moveAfter }))
}

/** With no step there is no place for a head, so the messages wait for the one that DSH will write. */
export const queueMessages: Corrector = (_seq, { firstStep, preamble }) =>
  firstStep === undefined ? Array.from(preamble.keys(), (seq) => ({ seq, edit: queueMessage })) : []

const queueMessage: Edit = (event, { soFar }) => {
  const { type, seq, time, surfaceOp } = event
  if (type !== 'user/message' || surfaceOp !== 'append') return undefined
  const { length: start } = soFar.inbox.queues.get('next-step')!
  // The earliest releases stored no role, which the first edge adds to no queued message.
  const data = { target: 'next-step', start, inserted: [{ role: 'user', ...membersOf(event.data) }] }
  return { event: { type: 'agent/inbox/spliced', seq, time, data }, withdraws: true }
}

export const moveIntoStep: Corrector = (seq, outline) => {
  const { version, firstStep, types, tombstones } = outline
  if (version < CURRENT) return firstStep === undefined ? [] : preambleAfter(firstStep, outline)
  const between = outline.stretch(seq, /^(step\/start|(user|assistant|developer)\/message|tool\/result)$/)
  const moveAfter = seq + between.length
  const messages = between.filter((each) => outline.isMessage(each))
  if (types.get(moveAfter) !== 'step/start' || messages.some((each) => tombstones.has(each))) return []
  return messages.map((each) => ({ seq: each, edit: nameStep(outline.steps.get(moveAfter)!), moveAfter }))
}

const nameStep =
  (step: object): Edit =>
  (event) => ({ event: withValueAt(event, ['data'], { ...membersOf(event.data), ...step }), isUnlisted: true })

// The rules report only the first of several such events in a row, so each of these reaches over the rest.

export const recastTombstones: Corrector = (seq, outline) =>
  outline
    .stretch(seq, /^step\/start$/)
    .flatMap((each) => (outline.tombstones.has(each) ? { seq: each, edit: recastTombstone } : []))

export const retirePrunes: Corrector = (seq, outline) =>
  outline.stretch(seq, /^turn\/start$/).flatMap((each) => {
    if (outline.types.get(each) !== 'tool/result' || !outline.replacements.has(each)) return []
    const pruning = outline.types.get(each - 1) === 'compaction/prune' ? [each - 1, each] : [each]
    return pruning.map((part) => ({ seq: part, edit: retired }))
  })

export const renameCheckpoints: Corrector = (seq, outline) =>
  outline
    .stretch(seq, /^(turn\/|compaction\/start$)/)
    .flatMap((each) => (outline.replacements.has(each) ? { seq: each, edit: renameCheckpoint } : []))
