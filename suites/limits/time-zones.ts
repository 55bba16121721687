// Instants that a store loses if it keeps local time, and zones that have such instants.

import type { CheckContext } from '../../src/harness/context.ts'

export const HOUR_MS = 3_600_000

/** Each hour of one year, with a different number of milliseconds in each. Any zone's changes of the clock are among them. */
export function everyHour(): number[] {
  return Array.from({ length: 365 * 24 }, (_, hour) => Date.UTC(2025, 0, 1, hour, 15, 0, hour % 1000))
}

/** A user may travel between writing a session and reading it. */
export const [WRITING_ZONE, READING_ZONE] = ['Europe/Berlin', 'America/New_York'] as const

/** Until the check ends. It reaches this process and those that it starts; a server keeps its own zone. */
export function moveTo(context: CheckContext, zone: string): void {
  const { TZ } = process.env
  context.defer(() => (TZ === undefined ? delete process.env.TZ : (process.env.TZ = TZ)))
  process.env.TZ = zone
}

/** For this machine's zone and some others: around each change of the clock, and the same wall times read as UTC. */
export function aroundClockChanges(): number[] {
  const zones = [undefined, WRITING_ZONE, READING_ZONE, 'Australia/Sydney']
  const instants = zones.flatMap((timeZone) => {
    const clock = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' })
    const offsetAt = (time: number): number => {
      const [, sign = '+', hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)/.exec(clock.format(time)) ?? []
      return Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60) * HOUR_MS
    }
    const hours = everyHour()
    const offsets = hours.map(offsetAt)
    return hours.flatMap((time, index) => {
      const before = offsets[index - 1] ?? offsets[0]!
      return before === offsets[index] ? [] : [time - HOUR_MS, time, time + before]
    })
  })
  return [...new Set(instants)]
}
