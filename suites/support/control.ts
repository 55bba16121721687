// A provider that refuses everything, or does nothing, keeps many rules by accident. It must not pass for that.

import type { Adapter } from '../../src/contract/adapter.ts'
import type { Check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { skip } from '../../src/report/skip.ts'
import { plant } from './planting.ts'
import { ID } from './released-logs.ts'
import { samplesFor } from './samples.ts'
import { loadFresh, readAll } from './sessions.ts'

interface Control {
  /** Gives the events that the provider serves. */
  read(context: CheckContext): Promise<unknown[]>
  lack: string
}

const APPENDED: Control = {
  lack: 'it gives back none of the events that were just appended',
  async read(context) {
    const { header, turn } = await samplesFor(context)
    const writer = await (await context.mount()).create(header())
    await writer.append(turn(1))
    return readAll(writer)
  },
}

const PLANTED: Control = {
  lack: 'it serves no event of a sound log that was planted in its storage',
  async read(context) {
    await plant(context, (await samplesFor(context)).currentLog())
    return (await loadFresh(context, ID)).events
  },
}

const met = new WeakMap<Adapter, Set<string>>()

/** The same check, whose pass becomes a skip unless the provider does the least that the check takes for granted. */
export function controlled(check: Check): Check {
  if (check.needs.includes('projectionCache')) return check
  const control = check.needs.some((need) => ['files', 'raw', 'zstd', 'plant'].includes(need)) ? PLANTED : APPENDED
  return { ...check, run: (context) => check.run(context).then(() => meet(context, control)) }
}

async function meet(context: CheckContext, control: Control): Promise<void> {
  const known = met.get(context.adapter) ?? new Set<string>()
  const key = `${context.compression} ${control.lack}`
  if (known.has(key)) return
  const serves = async (fresh: CheckContext): Promise<boolean> => (await control.read(fresh)).length > 0
  if (!(await context.withFreshStorage((fresh) => serves(fresh).catch(() => false))))
    skip('not-observable', `The provider broke no rule here, but that shows nothing: ${control.lack}.`)
  met.set(context.adapter, known.add(key))
}
