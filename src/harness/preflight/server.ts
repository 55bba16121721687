// Tells a server that is not there from a provider that fails. A provider may hide the error, so the sockets are asked too.

import { errorMonitor, type EventEmitter } from 'node:events'
import { Socket } from 'node:net'
import { CannotRunError } from '../../base/job.ts'
import type { CheckContext } from '../context.ts'

const UNREACHABLE = new Set<unknown>(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'])
/** A client that is still trying to connect after this long is not waited for. */
const RETRYING_MS = 5000

let refusals: Error[] = []

/** Why a connection failed during the trial that is under way. */
export function unreachableServer(): CannotRunError | undefined {
  const cause = refusals.at(-1)
  if (!cause) return undefined
  return new CannotRunError(
    `The provider's server cannot be reached (${cause.message}). Start it, or correct its address.`,
  )
}

/** `use` gives what the provider rejected with, if it could not store a session. Gives whether it could. */
export async function requireServer(
  context: CheckContext,
  use: (context: CheckContext) => Promise<unknown>,
): Promise<boolean> {
  // oxlint-disable-next-line typescript/unbound-method
  const { connect } = Socket.prototype
  let timer: NodeJS.Timeout | undefined
  let giveUp!: (error: unknown) => void
  const retrying = new Promise<never>((_resolve, reject) => (giveUp = reject))
  const note = (error: unknown): void => {
    const refusal = connectError(error)
    if (refusal && refusals.push(refusal) === 2) timer = setTimeout(() => giveUp(unreachableServer()), RETRYING_MS)
  }
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]) {
    return Reflect.apply(connect, (this as EventEmitter).once(errorMonitor, note), args) as Socket
  }
  try {
    // A client may first fail on a connection that it had kept, and only then try to make a new one.
    const twice = async () => (await use(context)) && context.withFreshStorage(use)
    const [ending] = await Promise.allSettled([Promise.race([twice(), retrying])])
    const error: unknown = ending.status === 'rejected' ? ending.reason : ending.value
    if (!error) return true
    note(error)
    if (refusals.length > 0 || ending.status === 'rejected') throw unreachableServer() ?? error
    return false
  } finally {
    Socket.prototype.connect = connect
    clearTimeout(timer)
    refusals = []
  }
}

/** Among an error and its causes. `depth` ends a chain that loops. */
function connectError(error: unknown, depth = 8): Error | undefined {
  if (typeof error !== 'object' || error === null || depth === 0) return undefined
  const { code, syscall, cause, errors } = error as NodeJS.ErrnoException & Partial<AggregateError>
  const inner = [cause, ...(Array.isArray(errors) ? errors : [])].map((each) => connectError(each, depth - 1))
  return inner.find(Boolean) ?? (UNREACHABLE.has(code) || syscall === 'connect' ? (error as Error) : undefined)
}
