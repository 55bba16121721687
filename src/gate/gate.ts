// The corpus gate: every fixture must restore through the catalog.

import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { type LoadedCatalog, openCatalog } from '../loading/catalogs.ts'
import { mapInParallel } from '../parallel/map.ts'
import { CannotRunError } from '../report/job.ts'
import { createReport, type Report, type Result } from '../report/model.ts'
import { judgeFixture, type JudgeSettings } from './judge.ts'
import type { GateOptions } from './options.ts'
import { planGate, type Task } from './plan.ts'
import type { SnapshotSettings } from './snapshots.ts'

/** Gives one result for each fixture, and changes none. Throws `CannotRunError` when nothing could be judged. */
export async function gate(options: GateOptions = {}): Promise<Report> {
  const { through: adapter, limits } = options
  const snapshots = snapshotSettings(options)
  const { tasks, selection } = await planGate(options)
  if (!adapter) {
    const loaded = await openCatalog(options)
    return createReport(
      'gate',
      loaded.subject,
      await judgeAll(tasks, loaded, { limits, snapshots }, options),
      selection,
    )
  }
  const { catalogBeside, withProvider } = await import('./through/provider.ts')
  const loaded = await catalogBeside(adapter, options)
  const results = await withProvider(adapter, options, (through) =>
    judgeAll(tasks, loaded, { limits, snapshots, through }, options),
  )
  const description = [loaded.subject.description, `opened through ${adapter.name}`].filter(Boolean).join('; ')
  return createReport('gate', { ...loaded.subject, description, through: adapter.name }, results, selection)
}

function judgeAll(
  tasks: Task[],
  { catalog, choice }: LoadedCatalog,
  settings: JudgeSettings,
  { jobs, signal, onProgress }: GateOptions,
): Promise<Result[]> {
  const entry = createRequire(import.meta.url).resolve('#built/src/gate/judge.entry')
  const ownSettings = { ...settings, signal }
  return mapInParallel(tasks, {
    work: (task) => judgeFixture(task, catalog, ownSettings),
    // An adapter, or a catalog given as an object, exists in this thread only.
    worker: choice && !settings.through ? { entry, setup: { ...settings, choice } } : undefined,
    jobs,
    signal,
    onDone: ({ id }, done) => onProgress?.({ done, total: tasks.length, id }),
  })
}

function snapshotSettings({
  snapshots,
  updateSnapshots,
  config,
  cwd = '.',
}: GateOptions): SnapshotSettings | undefined {
  const dir = resolve(config?.dir ?? cwd)
  const configured = config?.gate?.snapshots
  const folder = snapshots === undefined ? configured && resolve(dir, configured) : resolve(cwd, snapshots)
  if (folder) return { folder, dir, update: updateSnapshots === true }
  if (!updateSnapshots) return undefined
  throw new CannotRunError("--update-snapshots needs a folder: give --snapshots, or set the config's gate.snapshots.")
}
