// When a provider's steps are taken from its system calls, and a workload's start under the tracer.

import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Adapter } from '../../../src/contract/adapter.ts'
import type { CheckContext, TracedProcess } from '../../../src/harness/context.ts'
import { Journal } from '../../../src/harness/faults/crash/journal.ts'
import { type Disk, writeToDisk } from '../../../src/harness/faults/crash/states.ts'
import { type TraceOptions, tracerTrouble } from '../../../src/harness/faults/trace/strace.ts'
import { Watch } from '../../../src/harness/faults/watch.ts'
import { skip } from '../../../src/report/skip.ts'
import { rejectionOf, showRejection } from '../expect.ts'
import { NOTICE_OF_DEATH_MS } from '../waiting.ts'
import { firstWrite, mountWorkload, perform } from './workloads.ts'

/** What a first write shows of where a provider's data goes. `unsynced`: to `node:fs`, with no sync that shows there. */
type Route = 'node:fs' | 'unsynced' | 'unseen' | 'elsewhere'

const routes = new WeakMap<Adapter, Route>()
const firstEntries = new WeakMap<Adapter, string[]>()

/** Whether calls to `node:fs` will not do. If the tracer will not do either, the check ends here. */
export async function needsTracer(context: CheckContext): Promise<boolean> {
  const route = routes.get(context.adapter) ?? (await context.withFreshStorage(routeOf))
  routes.set(context.adapter, route)
  if (route === 'elsewhere')
    skip('not-applicable', 'It is about files, and the provider keeps none under `scratchDir`.')
  if (route === 'node:fs') return false
  const trouble = tracerTrouble()
  if (trouble && route === 'unseen') {
    skip('not-observable', `The provider's steps show only in its system calls. ${trouble}`, ['strace'])
  }
  return !trouble
}

async function routeOf(context: CheckContext): Promise<Route> {
  const { adapter, storageDir } = context
  if (adapter.server) return 'elsewhere'
  const workload = await firstWrite(context)
  const root = tracedRoot(context)
  const provider = await mountWorkload(context, workload)
  if (!adapter.files) {
    await perform(provider, workload)
    await provider.retire()
    const entries = readdirSync(storageDir, { recursive: true, encoding: 'utf8' })
    firstEntries.set(adapter, entries)
    const isDirectory = (entry: string) => statSync(join(storageDir, entry), { throwIfNoEntry: false })?.isDirectory()
    return entries.every(isDirectory) ? 'elsewhere' : 'unseen'
  }
  const journal = new Journal(root, undefined)
  const { outcome, steps } = await new Watch(root, journal.traps).during(() => perform(provider, workload))
  journal.close()
  await outcome
  const operations = new Set(steps.map(({ operation }) => operation))
  if (journal.missedWrites || !operations.has('write')) return 'unseen'
  return operations.has('sync') ? 'node:fs' : 'unsynced'
}

/** Whether another first write has left this path too. It is then no drawn name, though it may look so, as a hash does. */
export function recurs({ adapter }: CheckContext, path: string): boolean {
  return firstEntries.get(adapter)?.includes(path) ?? false
}

/** The directory whose contents are the storage. It exists from now on. */
export function tracedRoot({ root, storageDir }: CheckContext): string {
  mkdirSync(root || storageDir, { recursive: true })
  return root || storageDir
}

export function replaceDisk(context: CheckContext, disk: Disk): void {
  const root = tracedRoot(context)
  rmSync(root, { recursive: true })
  writeToDisk(disk, root)
}

/** As `mountWorkload`, under the tracer, on storage that is prepared already. */
export async function mountTraced(context: CheckContext, options?: TraceOptions): Promise<TracedProcess> {
  const process = await context.trace(options)
  await process.stat('another')
  return process
}

/** The first write has worked without the tracer, so a failure with it and no fault may well be the tracer's doing. */
export async function undisturbed<T>(work: Promise<T>): Promise<T> {
  const refusal = await rejectionOf(work)
  if (!refusal) return work
  const reason = 'The provider does not work under strace, which also refuses it io_uring'
  return skip('not-observable', `${reason}: ${showRejection(refusal)}`)
}

/** For how long the claims of a process that was killed may last. */
export function claimMsOf({ adapter: { writers } }: CheckContext): number {
  return (writers?.takeoverMs ?? 0) + NOTICE_OF_DEATH_MS
}

/** Gives the path, from the root, that stands in one storage for a path in another. Their names may have been drawn. */
export function translator(from: CheckContext, to: CheckContext): (path: string) => string {
  const [old, given] = [namesOf(from), namesOf(to)]
  const changed = old.flatMap((name, index) => (name && given[index] && given[index] !== name ? [index] : []))
  return (path) => changed.reduce((renamed, index) => renamed.replace(old[index]!, () => given[index]!), path)
}

/** The strings in what `createStorage` returned. Of a path in the storage, only the part below the root. */
export function namesOf({ storage, root, storageDir }: CheckContext): string[] {
  const stringsOf = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsOf)
  return stringsOf(storage).map((text) => text.split(`${root || storageDir}/`).at(-1)!)
}
