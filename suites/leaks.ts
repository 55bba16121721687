// What an instance leaves behind. DSH mounts a provider anew whenever its plugin is reloaded, so a leak adds up.

import { digestOf } from '../src/base/digest.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext, Provider } from '../src/harness/context.ts'
import { fail } from '../src/harness/failure.ts'
import { Census, type Leftover } from '../src/harness/leaks/census.ts'
import { SEES_ALL_DESCRIPTORS } from '../src/harness/leaks/descriptors.ts'
import { type Holdings, LEAK_CHECK } from '../src/harness/leaks/holdings.ts'
import { skip } from '../src/report/skip.ts'
import { rejectionOf } from './support/expect.ts'
import { commit } from './support/faults/workloads.ts'
import { announce, liveWriter } from './support/live-sessions.ts'
import { samplesFor } from './support/samples.ts'
import { extend, load, readAll, store } from './support/sessions.ts'
import { foreignEvent } from './support/stories.ts'
import { idle } from './support/waiting.ts'

const LIVES = 3
/** For what `dispose` has begun to close, and has not waited for. */
const GRACE_MS = 2000

const HINTS: Record<Leftover['kind'], string> = {
  connection: 'End every connection and pool at disposal, and give a connection back also when a call fails.',
  file: 'Close each file on every path, also when a call fails.',
  timer: 'Clear each timer when its handle closes, its open fails or the instance is disposed of.',
  delay: 'Clear a timeout once its call has settled.',
}
const IN_CORDIS = 'Cordis calls no `dispose` method: register the cleanup with `ctx.effect`.'

export const leaks: Check[] = check(LEAK_CHECK, {
  title: 'an instance that has been disposed of leaves no connection, open file or repeating timer',
  rules: ['MNT-7'],
  needs: ['one-encoding'],
  async run(context) {
    const census = new Census(context.storageDir)
    context.defer(() => census.stop())
    const { instance, retire } = await context.mount({ direct: true })
    await retire()
    if ('connection' in instance && !SEES_ALL_DESCRIPTORS)
      skip('not-applicable', 'What a port has open can be seen only on Linux.')

    for (let life = 0; life < LIVES; life++) await census.follow(() => live(context, `life-${life}`))
    let left: Leftover[] = []
    await idle(GRACE_MS, () => (left = census.leftovers()).length === 0 && !census.hasTimers)

    const delays = left.filter(({ kind }) => kind === 'delay')
    if (delays.length > 0) context.note(`After dispose, ${named(delays)} keeps the process alive. ${HINTS.delay}`)
    const leaked = left.filter(({ kind }) => kind !== 'delay')
    if (leaked.length === 0) return
    const kinds = [...new Set(leaked.map(({ kind }) => kind))]
    fail({
      code: 'resource-leak',
      after: `dispose(), of each of ${LIVES} instances`,
      expected: 'nothing is left',
      observed: `each instance leaves ${named(leaked)}`,
      hint: [...kinds.map((kind) => HINTS[kind]), ...(instance.context ? [IN_CORDIS] : [])].join(' '),
      digest: digestOf(kinds),
    })
  },
})

function named(leftovers: Leftover[]): string {
  return new Intl.ListFormat('en').format([...new Set(leftovers.map(({ name }) => name))].sort())
}

/** How the calls end is for other checks to judge. */
async function live(context: CheckContext, id: string): Promise<Holdings> {
  const provider = await context.mount({ direct: true })
  const rival =
    context.adapter.writers?.exclusion === 'cross-process' ? await context.mount({ direct: true }) : provider
  const { header, turn } = await samplesFor(context)
  await rejectionOf(store(rival, header({ id: `${id}-taken` }), turn(1)).then(() => rival.open(`${id}-taken`, 'write')))

  for (const call of await everyPath(context, provider, id)) await rejectionOf(call())

  await rejectionOf(provider.dispose())
  await rival.retire()
  return provider.holdings
}

/** Calls that succeed, calls that are refused, and handles that are left for `dispose` to close. */
async function everyPath(context: CheckContext, provider: Provider, id: string): Promise<(() => Promise<unknown>)[]> {
  const { header, turn, turnAfter } = await samplesFor(context)
  const other = (name: string) => header({ id: `${id}-${name}` })
  const announced = async (): Promise<void> => {
    const { session } = await liveWriter(context, provider, other('live').id)
    await announce(session, turn(1))
  }
  return [
    () => store(provider, header({ id }), turn(1)),
    () => extend(provider, id, turn(2)),
    () => load(provider, id),
    () => Promise.all([provider.stat(id), provider.list(), provider.flush()]),
    () => provider.create(other('pending')).then((handle) => handle.close()),
    () => store(provider, other('unsupported'), turnAfter([], foreignEvent({}, {}))),
    () => provider.create(header({ id })),
    ...(['read', 'write'] as const).flatMap((access) => [
      () => load(provider, other('absent').id, access),
      () => load(provider, other('unsupported').id, access),
      () => load(provider, other('taken').id, access),
      () => provider.open(id, access, { signal: AbortSignal.abort() }),
    ]),
    () => provider.open(id, 'read').then(readAll),
    () => provider.open(id, 'write').then((handle) => commit(handle, turn(3)).then(() => handle.append(turn(1)))),
    ...(context.adapter.live ? [() => provider.holdings.during(() => announced().catch(() => {}))] : []),
  ]
}
