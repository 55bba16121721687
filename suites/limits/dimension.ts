// Something that a store might bound or convert, and the parts of the sessions that take it past the usual limits.

import { createHash } from 'node:crypto'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Need } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import type { HeaderMembers } from '../support/released-logs.ts'
import type { Samples } from '../support/samples.ts'
import { type EventDraft, turn } from '../support/stories.ts'
import type { Plan, Way } from './growth.ts'

export interface Dimension extends Way {
  rules: string[]
  /** By default the encoding plays no part. */
  needs?: Need[]
  hint: string
  /** The sessions are written in one time zone with summer time, and read in another. */
  travels?: boolean
  plans(samples: Samples, context: CheckContext): Draft[]
}

/** Without `batches` it has one turn. Without an id it gets one of its own. */
export interface Draft extends Partial<Omit<Plan, 'header'>> {
  about: string
  members?: HeaderMembers
}

export const MIB = 2 ** 20
export const UNPROMISED = { promised: 0 }

/** Text that compresses to no less than three quarters, and that repeats nowhere. */
export function noise(length: number, seed = 0): string {
  const bytes = createHash('shake256', { outputLength: Math.ceil(length * 0.75) }).update(`${length} ${seed}`)
  return bytes.digest('base64url').slice(0, length)
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index)
}

export function inBatches(events: SessionEvent[], size: number): SessionEvent[][] {
  return range(Math.ceil(events.length / size)).map((index) => events.slice(index * size, (index + 1) * size))
}

/** The usual sizes, and under `--exhaustive` the wider ones too. */
export function sizes({ exhaustive }: CheckContext, usual: number[], wider: number[]): number[] {
  return exhaustive ? [...usual, ...wider] : usual
}

/** A sound turn first, so that a refusal has something to damage. */
export function afterOneTurn({ turn, turnAfter }: Samples, about: string, ...body: EventDraft[]): Draft {
  return { about, batches: [turn(1), turnAfter(turn(1), ...body)], promised: 1 }
}

/** Events that DSH's session store can announce. */
export function known({ currentLog }: Samples, ...body: EventDraft[]): SessionEvent[] {
  return currentLog(() => turn(1, ...body)).restored.events
}

export function feedback(text: string): EventDraft {
  return { type: 'feedback/record', data: { text } }
}

/** Each text member in a session of its own, since a refusal of one must not hide the loss of another. */
export function inEachMember(about: string, text: string, rest: Partial<Draft> = UNPROMISED): Draft[] {
  const members = { cwd: `/${text}`, parentSession: text, agentPreset: text }
  return Object.entries(members).map(([key, value]) => ({
    about: `${about} as ${key}`,
    members: { [key]: value },
    ...rest,
  }))
}
