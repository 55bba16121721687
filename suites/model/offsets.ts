// The moments at which one call can begin while another is under way.
//
// Only two kinds change the order of anything: a microtask of the task in which the first call began, and each time
// that it waits for I/O or a timer. Waits are counted and not timed, so an offset means the same on a slow disk.

import { promiseHooks } from 'node:v8'

/** With `holds`, that wait lasts until the second call can get no further. */
export type Offset = { ticks: number } | { waits: number; holds?: true }

export function describeOffset(offset: Offset): string {
  if ('waits' in offset) return `at its wait ${offset.waits}${offset.holds ? ', which is a long one' : ''}`
  return offset.ticks === 0 ? 'at once' : `${offset.ticks} microtask${offset.ticks === 1 ? '' : 's'} later`
}

/** Calls `begin`, and resolves at that offset from it. Resolves sooner, with false, if what it began has settled. */
export async function beginAndReach(begin: () => Promise<unknown>, offset: Offset): Promise<boolean> {
  let isUnderWay = true
  const counter = 'waits' in offset ? countWaits(offset.waits) : undefined
  const settled = begin().finally(() => (isUnderWay = false))
  if (counter) await Promise.race([settled, counter.reached]).finally(counter.stop)
  for (let tick = 0; 'ticks' in offset && tick < offset.ticks && isUnderWay; tick++) await Promise.resolve()
  return isUnderWay
}

/** Resolves once promises have run again after a pause, as when a provider's timer has fired, or else at the limit. */
export function nextActivity(limitMs: number): Promise<void> {
  return new Promise((resolve) => {
    setImmediate(() => {
      const timer = setTimeout(end, limitMs)
      const stop = promiseHooks.onBefore(end)
      function end(): void {
        stop()
        clearTimeout(timer)
        resolve()
      }
    })
  })
}

/** A wait begins when a task in which promises ran has ended. The task in hand is the first. */
function countWaits(count: number): { reached: Promise<void>; stop: () => void } {
  let left = count
  let ending: NodeJS.Immediate | undefined
  let reach!: () => void
  const reached = new Promise<void>((resolve) => (reach = resolve))
  const onActivity = (): void => {
    ending ??= setImmediate(() => {
      ending = undefined
      if (--left === 0) reach()
    })
  }
  const unhook = promiseHooks.onBefore(onActivity)
  onActivity()
  return {
    reached,
    stop() {
      unhook()
      clearImmediate(ending)
    },
  }
}
