// Corrections of events that hold no conversation: retries, titles and the inbox.

import { itemsOf, membersOf } from '../../../../formats/kernel/json.ts'
import type { JsonObject } from '../../../../formats/kernel/model.ts'
import { member, sameJson } from '../../../../formats/unchecked.ts'
import { CURRENT, type Edit, type EventChange } from '../edit.ts'
import { withValueAt } from '../values.ts'
import { carried } from './older-formats.ts'

const RETIRED = 'plugin:repair/'

/** The event keeps its place and its data, so that no seq changes, and DSH passes over it. */
export const retired: Edit = (event, { version }) => {
  const { type, seq, time, data, surfaceOp } = event
  // An earlier finding of the event has led here already, and left it retired or left its stand-in.
  if (type.startsWith(RETIRED) || type === 'feedback/record') return undefined
  const result = { type: RETIRED + type, seq, time, data, ignorable: true } as const
  if (version < CURRENT) return carried(event, result)
  return { event: result, ...(surfaceOp !== undefined && { withdraws: true }) }
}

/** The rules report one retry a step, so this follows the rest of the step for those that break their chain too. */
export const retireRetry: Edit = (first, firstSite) => {
  let unstarted: JsonObject | undefined = membersOf(first.data)
  const forRestOfStep: Edit = (event, site) => {
    const data = membersOf(event.data)
    if (event.type === 'llm/retry-started') {
      if (unstarted?.retryId !== data.retryId || unstarted?.retry !== data.retry) return undefined
      unstarted = undefined
      return retired(event, site)
    }
    if (event.type !== 'llm/retry') return undefined
    const { retry = 0, retryId = data.retryId } = site.soFar.retryBefore(data) ?? {}
    unstarted = data.retry === Number(retry) + 1 && data.retryId === retryId ? undefined : data
    return unstarted && retired(event, site)
  }
  const change = retired(first, firstSite)
  return change && { ...change, forRestOfStep }
}

export const citeHumans: Edit = (event, { soFar: { humanMessages } }) => {
  const { source, messageSeqs: value } = membersOf(event.data)
  const [first] = humanMessages
  const isTyped = member(source, 'kind') === 'user'
  const sound = isTyped ? [] : [...new Set(itemsOf(value))].filter((seq) => humanMessages.has(seq))
  const cited = isTyped || sound.length > 0 ? sound : [first]
  if (cited.includes(undefined) || sameJson(cited, value)) return undefined
  const keyPath = ['data', 'messageSeqs']
  const isLossless = value === undefined || member(value, 'length') === 0
  return { event: withValueAt(event, keyPath, cited), dropped: isLossless ? [] : [{ keyPath, value }] }
}

export const clampSplice: Edit = (event, { soFar }) => {
  const data = { ...membersOf(event.data) }
  const dropped: EventChange['dropped'] = []
  let room = soFar.inbox.queues.get(data.target)?.length
  for (const key of ['start', 'removedCount']) {
    const value = data[key]
    if (room === undefined || !Number.isInteger(value)) break
    const fitted = Math.max(0, Math.min(value as number, room))
    if (!Object.is(fitted, value)) dropped.push({ keyPath: ['data', key], value })
    data[key] = fitted
    room -= fitted
  }
  return dropped.length > 0 ? { event: { ...event, data }, dropped } : undefined
}
