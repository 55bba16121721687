// Runs the gate beside a real provider: a catalog may restore what the provider around it cannot list or open.

import { withDir } from 'tmp-promise'
import { type LoadedCatalog, openCatalog } from '../../loading/catalogs.ts'
import type { Adapter, Compression, StoredLog } from '../../persistence/adapter.ts'
import { CannotRunError } from '../../report/job.ts'
import type { Finding } from '../../report/model.ts'
import { plantLog } from '../../storage/encode.ts'
import { requireZstd } from '../../storage/zstd.ts'
import { gateFinding } from '../codes.ts'
import { loadFixture } from '../fixtures/read.ts'
import type { JudgeSettings } from '../judge.ts'
import type { GateOptions } from '../options.ts'
import type { Restored } from '../restore.ts'
import { exercise } from './exercise.ts'
import { Steps } from './steps.ts'

/** Unless the user chose a catalog, the one that the provider should agree with. */
export function catalogBeside(adapter: Adapter, options: GateOptions): Promise<LoadedCatalog> {
  const isChosen = options.catalog !== undefined || options.target !== undefined
  if (adapter.catalog && !isChosen) return openCatalog({ catalog: adapter.catalog })
  return openCatalog(options, adapter.formatVersion)
}

/** Sets the adapter up, lends `use` the step that opens one fixture, and tears the adapter down. */
export async function withProvider<Outcome>(
  adapter: Adapter,
  options: GateOptions,
  use: (through: JudgeSettings['through']) => Promise<Outcome>,
): Promise<Outcome> {
  if (!adapter.files && !adapter.plant) {
    throw new CannotRunError(`--through must plant fixtures, but the adapter ${adapter.name} has no files or plant.`)
  }
  const shared = await adapterHook('setup', () => adapter.setup?.(), adapter, options)
  try {
    return await use(async ({ path }, restored) => {
      const { header, rows } = await loadFixture(path, options)
      const log = { id: String(header.id), version: Number(header.version), header, rows }
      if (log.version > adapter.formatVersion)
        return { findings: [gateFinding('newer-than-provider')], details: { why: 'not-applicable' } }
      for (const compression of adapter.files?.compressions ?? [undefined]) {
        if (compression === 'zstd') requireZstd()
        const findings = await openIn({ adapter, shared, compression, log, restored }, options)
        if (findings.length > 0) return { findings, details: { opens: false } }
      }
      return { findings: [], details: { opens: true } }
    })
  } finally {
    await adapterHook('teardown', () => adapter.teardown?.(shared), adapter, {})
  }
}

interface Trial {
  adapter: Adapter
  shared: unknown
  compression: Compression | undefined
  log: StoredLog
  restored: Restored
}

/** Each fixture gets storage of its own, since ids repeat across a corpus. */
function openIn({ adapter, shared, compression, log, restored }: Trial, options: GateOptions): Promise<Finding[]> {
  const inScratch = ({ path: scratchDir }: { path: string }): Promise<Finding[]> => {
    const steps = new Steps({ ...options, scratchDir, compression })
    return steps.findings(async () => {
      const storage = await steps.run('createStorage()', () =>
        adapter.createStorage({ scratchDir, compression, shared }),
      )
      steps.atEnd('destroyStorage()', () => adapter.destroyStorage?.(storage))
      await steps.run<unknown>('planting the fixture', () =>
        adapter.files ? plantLog(adapter.files.root(storage), log, compression!) : adapter.plant!(storage, log),
      )
      const mounted = await steps.run('mount()', () => adapter.mount(storage))
      steps.atEnd('dispose()', () => mounted.dispose())
      const isComparable = restored.header.version === adapter.formatVersion
      return exercise(mounted.persistence, log.id, isComparable ? restored : undefined, steps)
    })
  }
  return withDir(inScratch, { prefix: 'dsh-gate-', unsafeCleanup: true })
}

async function adapterHook(
  name: string,
  hook: () => unknown,
  adapter: Adapter,
  { signal }: GateOptions,
): Promise<unknown> {
  try {
    return await new Steps({ signal, timeoutMs: adapter.setupTimeoutMs ?? 120_000 }).run(name, hook)
  } catch (cause) {
    throw new CannotRunError(`The ${name} of the adapter ${adapter.name} failed: ${(cause as Error).message}`, {
      cause,
    })
  }
}
