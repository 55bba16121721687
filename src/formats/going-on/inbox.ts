// The two queues of messages that wait for the agent, which DSH rebuilds from every splice, inherited ones too.

import { isCount, itemsOf, membersOf } from '../kernel/json.ts'
import type { KeyPath, Origin } from '../kernel/refusal.ts'
import { describeKind, identify } from '../kernel/wording.ts'
import { member } from '../unchecked.ts'
import { type Blame, blameFor, type Obstacles, type Problem } from './obstacles.ts'

export interface QueuedMessage {
  message: unknown
  /** The splice that queued it, and its place there. */
  blame: Blame
  keyPath: KeyPath
}

export class Inbox {
  /** In the order in which a turn takes them. */
  readonly queues = new Map<unknown, QueuedMessage[]>([
    ['next-step', []],
    ['next-turn', []],
  ])
  private readonly waitingIds = new Map<unknown, number>()
  private readonly obstacles: Obstacles

  constructor(obstacles: Obstacles) {
    this.obstacles = obstacles
  }

  get isEmpty(): boolean {
    return this.waitingIds.size === 0
  }

  /** Of a splice that does not fit, as much is applied as can be, so that later ones are judged on their own. */
  splice(data: unknown, origin: Origin): void {
    const { target, start, removedCount, inserted } = membersOf(data)
    const queue = this.queues.get(target)
    const problem = misfit(queue, start, removedCount ?? 0, inserted)
    if (problem) this.obstacles.add(problem, blameFor(origin, member(inserted, 0)))
    if (!queue) return
    const [from, removed] = [isCount(start) ? start : 0, isCount(removedCount) ? removedCount : 0]
    for (const { message } of queue.splice(from, removed)) this.count(message, -1)
    const later = queue.splice(from)
    for (const [index, message] of itemsOf(inserted).entries()) {
      if (message !== null) queue.push(this.admit(message, index, origin))
    }
    for (const entry of later) queue.push(entry)
  }

  private admit(message: unknown, index: number, origin: Origin): QueuedMessage {
    const entry = { message, blame: blameFor(origin, message), keyPath: ['data', 'inserted', index] }
    if (this.count(message, 1) > 1) {
      const text = `${identify('message', member(message, 'id'))} is in the inbox already`
      this.obstacles.add({ code: 'inbox-id-repeated', message: text, keyPath: [...entry.keyPath, 'id'] }, entry.blame)
    }
    return entry
  }

  private count(message: unknown, change: number): number {
    const id = member(message, 'id')
    const count = (this.waitingIds.get(id) ?? 0) + change
    if (count === 0) this.waitingIds.delete(id)
    else this.waitingIds.set(id, count)
    return count
  }
}

function misfit(
  queue: unknown[] | undefined,
  start: unknown,
  removed: unknown,
  inserted: unknown,
): Problem | undefined {
  if (!queue) return invalid('target', 'must be "next-turn" or "next-step"')
  if (!isCount(start) || start > queue.length) {
    return invalid('start', `is ${describeKind(start)}, but the queue holds ${queue.length}`)
  }
  if (!isCount(removed) || start + removed > queue.length) {
    return invalid(
      'removedCount',
      `is ${describeKind(removed)}, but the queue holds ${queue.length - start} from there`,
    )
  }
  return Array.isArray(inserted) && !inserted.includes(null) ? undefined : invalid('inserted', 'must list messages')
}

function invalid(key: string, problem: string): Problem {
  const message = `the inbox splice does not apply: data.${key} ${problem}`
  return { code: 'inbox-splice-invalid', message, keyPath: ['data', key] }
}
