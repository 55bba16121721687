// Calls each of the adapter's hooks once.

import { globSync } from 'tinyglobby'
import type { Samples } from '../../../suites/index.ts'
import { CannotRunError } from '../../base/job.ts'
import type { CheckContext } from '../context.ts'
import { framesOf, placeOf } from '../execution/diagnosis.ts'
import type { Execution } from '../execution/execution.ts'
import { skipIn } from '../skip.ts'
import { storeProbe } from './isolation.ts'

/** Resolves to nothing if the call fails, and the hook is not to blame. */
type Attempt = <Value>(hook: string, call: () => Value, isToBlame?: Blame) => Promise<Awaited<Value> | undefined>
type Blame = (error: unknown) => boolean

export function hookFailure(hook: string, cause: unknown): CannotRunError {
  const { file, line } = placeOf(cause)
  const message = cause instanceof Error ? cause.message || String(Object(cause).code ?? cause.name) : String(cause)
  return new CannotRunError(`The adapter's ${hook} failed: ${message}${file ? ` (${file}:${line})` : ''}`, { cause })
}

/** `samples` are given only if the provider stores and serves them. Otherwise a hook may fail through no fault of its own. */
export async function tryHooks(
  context: CheckContext,
  execution: Execution,
  samples: Samples | undefined,
): Promise<void> {
  const attempt: Attempt = (hook, call, isToBlame = () => true) =>
    execution.calls.quietly(hook, call).catch((error: unknown) => {
      if (skipIn(error) || !isToBlame(error)) return undefined
      throw hookFailure(hook, error)
    })
  await context.withFreshStorage(async (fresh) =>
    attempt('dispose', (await fresh.mount()).dispose, thrownByHookIn(fresh)),
  )
  if (samples) {
    for (const trial of [tryRoot, tryPlant, tryFailWrites, tryLive, tryProjectionCache])
      await context.withFreshStorage((fresh) => trial(fresh, attempt, samples))
  }
  // A provider that holds on to a storage can keep it from being destroyed, but not one that was never mounted.
  if (execution.undestroyed === undefined) return
  execution.undestroyed = undefined
  await context.withFreshStorage(async () => {})
  if (execution.undestroyed !== undefined) throw hookFailure('destroyStorage', execution.undestroyed)
}

/** For a hook that passes the call on to the provider: the error began in the adapter's module, in the function that we called. */
function thrownByHookIn({ resolveFrom }: CheckContext): Blame {
  return (error) => {
    const [thrower, caller] = framesOf(error)
    return thrower?.path === resolveFrom && caller?.isOurs === true && !caller.isAsync
  }
}

async function tryRoot(context: CheckContext): Promise<void> {
  const { adapter, root, storageDir } = context
  if (!adapter.files) return
  const provider = await context.mount()
  await Promise.allSettled([storeProbe(provider, context.formatVersion)])
  const logsIn = (folder: string) => globSync('**/*.{jsonl,jsonl.zstd}', { cwd: folder, absolute: true, dot: true })
  const logs = logsIn(storageDir)
  if (logs.length === 0 || logsIn(root).length > 0) return
  throw new CannotRunError(`The adapter's files.root gives ${root}, but the provider stores its logs in ${logs[0]}.`)
}

async function tryPlant(context: CheckContext, attempt: Attempt, { currentLog }: Samples): Promise<void> {
  const { adapter, storage } = context
  if (!adapter.plant || adapter.files) return
  const { id, version, header, rows } = currentLog()
  const planted = await attempt('plant', async () => {
    await adapter.plant!(storage, structuredClone({ id, version, header, rows }))
    return true
  })
  const [opening] = await Promise.allSettled([context.mount().then((provider) => provider.open(id, 'read'))])
  if (!planted || opening.status === 'fulfilled' || opening.reason?.name !== 'SessionPersistenceNotFoundError') return
  throw new CannotRunError(
    "The adapter's plant stores nothing that the provider finds, though it finds the sessions that it stores itself. " +
      'Store the log where the provider looks, before plant resolves.',
  )
}

async function tryFailWrites(context: CheckContext, attempt: Attempt): Promise<void> {
  const { adapter, storage } = context
  if (!adapter.failWrites) return
  const provider = await context.mount()
  await Promise.allSettled([storeProbe(provider, context.formatVersion)])
  await context.outage(() =>
    attempt('failWrites', async () => {
      const restore: unknown = await adapter.failWrites!(storage, provider.instance)
      if (typeof restore !== 'function')
        throw new TypeError('it must return the function that lets writes succeed again.')
      await restore()
    }),
  )
}

async function tryLive(context: CheckContext, attempt: Attempt, { header, turn }: Samples): Promise<void> {
  const { adapter, resolveFrom } = context
  if (!adapter.live) return
  const provider = await context.mount()
  const isOwn = thrownByHookIn(context)
  // A plugin hears of a new session, and may throw. Its error has not come straight from the hook.
  const isOfHook: Blame = (error) => {
    const frames = framesOf(error)
    return frames[0]?.path === resolveFrom || frames.filter(({ isOurs }) => !isOurs).length === 1 || frames.length === 0
  }
  const started = await attempt('live', async () => [await adapter.live!(provider.instance, header().id)], isOfHook)
  if (!started) return
  const session = started[0]!
  requireMethods('live', session, ['announce', 'flush', 'dispose'])
  await Promise.allSettled([provider.create(header())])
  for (const event of turn(1)) await attempt('live().announce', () => session.announce(event), isOwn)
  await attempt('live().flush', () => session.flush(), isOwn)
  await attempt('live().dispose', () => session.dispose(), isOwn)
}

async function tryProjectionCache(context: CheckContext, attempt: Attempt): Promise<void> {
  const { projectionCache } = context.adapter
  const options = { root: context.scratchDir, projections: [] }
  const cache = await attempt('projectionCache', () => projectionCache?.(options), thrownByHookIn(context))
  await Promise.allSettled([(async () => cache?.dispose())()])
}

function requireMethods(hook: string, value: unknown, names: string[]): void {
  const missing = names.filter((name) => typeof Object(value)[name] !== 'function')
  if (missing.length > 0) throw new CannotRunError(`What the adapter's ${hook} returns lacks ${missing.join(', ')}.`)
}
