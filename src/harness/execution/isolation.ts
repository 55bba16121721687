// Tries the adapter itself before any check, since no verdict means anything on storage that checks share.

import { randomUUID } from 'node:crypto'
import { CannotRunError } from '../../base/job.ts'
import type { CheckContext, Provider } from '../context.ts'
import { notedTrouble } from '../machine.ts'
import type { Execution } from './execution.ts'

/** Throws `CannotRunError` for a fault of the adapter. A provider that merely fails is left to the checks. */
export async function checkIsolation(execution: Execution): Promise<void> {
  try {
    await execution.run(compareStorages)
  } catch (error) {
    const trouble = notedTrouble() ?? error
    if (trouble instanceof CannotRunError) throw trouble
    const message = error instanceof Error ? error.message : String(error)
    throw new CannotRunError(`The adapter's ${execution.calls.originOf(error) ?? 'files.root'} failed: ${message}`)
  }
}

async function compareStorages(first: CheckContext): Promise<void> {
  requireJson(first.storage, 'createStorage')
  const id = `isolation-${randomUUID()}`
  const writer = await first.mount()
  const [storing] = await Promise.allSettled([store(writer, id, first.formatVersion)])
  await first.withFreshStorage(async (second) => {
    const provider = await second.mount()
    const shown = storing.status === 'fulfilled' && (await provider.stat(id).catch(() => undefined))?.header?.id === id
    if (shown || (first.root !== '' && first.root === second.root)) {
      throw new CannotRunError(
        "The adapter's storages are not isolated: a session stored in one shows in the next. createStorage must give " +
          'new, empty storage on every call, and mount must use only the storage that it is given.',
      )
    }
  })
}

async function store(provider: Provider, id: string, version: number): Promise<void> {
  const handle = await provider.create({ version, id, createdAt: 1, isSeeded: false })
  await handle.append([{ type: 'turn/start', seq: 0, time: 1, data: { turn: 1 } }])
  await handle.flush()
  await handle.close()
}

/** Other processes receive the value, so it must mean the same after a round trip. */
export function requireJson(value: unknown, member: string): void {
  try {
    JSON.stringify(value, function (this: Record<string, unknown>, key, converted: unknown) {
      if (!isJsonNode(this[key])) throw new TypeError(key ? `"${key}" is not` : 'it is not')
      return converted
    })
  } catch (cause) {
    throw new CannotRunError(
      `What the adapter's ${member} returns must be plain JSON, since other processes receive it: ` +
        `${(cause as Error).message}. Return a path, a URL or a name, and connect in mount.`,
    )
  }
}

function isJsonNode(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return !['function', 'symbol', 'bigint'].includes(typeof value)
  return [null, Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value) as object | null)
}
