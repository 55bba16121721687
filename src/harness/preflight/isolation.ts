// Whether each check gets a storage of its own, which other processes and a proxy can reach too.

import { randomUUID } from 'node:crypto'
import { CannotRunError } from '../../base/job.ts'
import { serverAddressSchema } from '../../contract/adapter-schema.ts'
import { validated } from '../../report/input.ts'
import type { CheckContext, Provider } from '../context.ts'

/** Gives what the provider rejected with, if it could not store a session. */
export async function requireIsolation(first: CheckContext): Promise<unknown> {
  requireJson(first.storage, 'createStorage')
  requireRoute(first)
  const id = `isolation-${randomUUID()}`
  const writer = await first.mount()
  const [storing] = await Promise.allSettled([storeProbe(writer, first.formatVersion, id)])
  await first.withFreshStorage(async (second) => {
    const provider = await second.mount()
    const shown = storing.status === 'fulfilled' && (await provider.stat(id).catch(() => undefined))?.header?.id === id
    if (shown || (first.root !== '' && first.root === second.root)) {
      throw new CannotRunError(
        "The adapter's storages are not isolated: a session stored in one shows in the next. createStorage must give " +
          'new, empty storage on every call, and mount must use only the storage that it is given.',
      )
    }
    if (!provider.link || storing.status === 'rejected') return
    // In the second storage, because a client that is made once and kept has used the first one's proxy.
    await Promise.allSettled([storeProbe(provider, first.formatVersion, id)])
    if (provider.link.roundTrips > 0) return
    throw new CannotRunError(
      "The adapter has `server`, but an instance sent nothing to the proxy. `server.via` must put the proxy's address " +
        'into the storage, and each mount must connect to the address in the storage that it is given.',
    )
  })
  return storing.status === 'rejected' ? (storing.reason ?? 'nothing') : undefined
}

function requireRoute({ adapter: { server }, storage }: CheckContext): void {
  if (!server) return
  const before = JSON.stringify(storage)
  let routed: unknown
  try {
    validated(serverAddressSchema, server.address(storage), 'What server.address returned')
    routed = server.via(storage, { host: '127.0.0.1', port: 1 })
  } catch (cause) {
    throw new CannotRunError(`The adapter's server failed: ${(cause as Error).message}`, { cause })
  }
  requireJson(routed, 'server.via')
  if (routed === undefined || JSON.stringify(storage) !== before)
    throw new CannotRunError("The adapter's server.via must return a new storage, and leave the given one as it is.")
}

/** Gives the id. The session is valid in any format. */
export async function storeProbe(provider: Provider, version: number, id = 'probe'): Promise<string> {
  const handle = await provider.create({ version, id, createdAt: 1, isSeeded: false })
  await handle.append([{ type: 'turn/start', seq: 0, time: 1, data: { turn: 1 } }])
  await handle.flush()
  await handle.close()
  return id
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
