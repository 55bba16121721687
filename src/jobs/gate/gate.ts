// The corpus gate: every fixture must restore through the catalog.

import { builtEntry } from '../../base/own-package.ts'
import { mapInParallel } from '../../base/threads/map.ts'
import { Threads } from '../../base/threads/threads.ts'
import { type LoadedCatalog, openCatalog } from '../../project/catalogs.ts'
import { atCheckoutFormat } from '../../project/checkout.ts'
import { supervised, supervisedIfForeign } from '../../project/threads/supervised.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Report, type Result } from '../../report/model.ts'
import { judgeFixture, type JudgeSettings } from './judge.ts'
import type { GateOptions } from './options.ts'
import { planGate, type FixtureTask } from './plan.ts'
import { declaredLosses } from './second-opinion.ts'
import { snapshotSettings } from './snapshots.ts'

/** Gives one result for each fixture, and changes none. Throws `CannotRunError` when nothing could be judged. */
export async function gate(options: GateOptions = {}): Promise<Report<GateDetails>> {
  const entry = 'src/jobs/gate/gate.entry'
  if (options.through !== undefined) return supervised(entry, gateHere, options)
  return supervisedIfForeign(entry, gateHere, await atCheckoutFormat(options))
}

async function gateHere(options: GateOptions): Promise<Report<GateDetails>> {
  // The provider's runner, or a catalog given as an object, exists in this thread only.
  const canShare = options.through === undefined && typeof options.catalog !== 'object'
  const threads = new Threads(builtEntry('src/jobs/gate/judge.entry'), canShare ? options.jobs : 1, options.timeoutMs)
  try {
    return await gateOn(threads, options)
  } finally {
    await threads.stop()
  }
}

async function gateOn(threads: Threads, options: GateOptions): Promise<Report<GateDetails>> {
  const { limits, signal } = options
  const snapshots = snapshotSettings(options)
  const { tasks, selection } = await planGate(options, (count) => threads.expect(count))
  if (options.through === undefined) {
    const loaded = await openCatalog(options)
    return createReport(
      'gate',
      loaded.subject,
      await judgeAll(tasks, loaded, { limits, snapshots }, options, threads),
      selection,
    )
  }
  const { loadThrough, withProvider } = await import('./through/provider.ts')
  const provider = await loadThrough(options.through, options)
  const { adapter, catalog: loaded } = provider
  // A catalog that hangs takes this thread with it, so let it do that before there is anything to tear down.
  if (adapter.teardown && loaded.choice?.kind !== 'reference')
    await judgeAll(tasks, loaded, { limits }, { signal }, threads)
  const results = await withProvider(provider, options, (through) =>
    judgeAll(tasks, loaded, { limits, snapshots, through }, options, threads),
  )
  const description = [loaded.subject.description, `opened through ${adapter.name}`].filter(Boolean).join('; ')
  return createReport('gate', { ...loaded.subject, description, through: adapter.name }, results, selection)
}

function judgeAll(
  tasks: FixtureTask[],
  { catalog, choice }: LoadedCatalog,
  common: JudgeSettings,
  options: GateOptions,
  threads: Threads,
): Promise<Result<GateDetails>[]> {
  const { signal, onProgress } = options
  const settings = { ...common, isForeign: choice?.kind !== 'reference', losses: declaredLosses(options) }
  const ownSettings = { ...settings, signal }
  return mapInParallel(tasks, {
    work: (task) => judgeFixture(task, catalog, ownSettings),
    workers: choice && { threads, setup: { ...settings, choice } },
    signal,
    onDone: ({ id }, done) => onProgress?.({ done, total: tasks.length, id }),
  })
}
