// Runs the gate beside a real provider: a catalog may restore what the provider around it cannot list or open.
// The provider lives in the harness's worker processes, so one that crashes or hangs fails only that fixture.

import { resolve } from 'node:path'
import { CannotRunError } from '../../../base/job.ts'
import { builtEntry } from '../../../base/own-package.ts'
import { safeErrorText } from '../../../base/privacy/error-text.ts'
import { isRelease } from '../../../base/target.ts'
import { watched } from '../../../base/threads/watch.ts'
import type { Adapter } from '../../../contract/adapter.ts'
import { formatWrittenBy } from '../../../formats/releases.ts'
import { loadAdapter } from '../../../harness/load.ts'
import { withRunner } from '../../../harness/run.ts'
import type { Runner } from '../../../harness/runner.ts'
import { type AdapterName, type AdapterSource, resolveSource } from '../../../harness/source.ts'
import { requireZstd } from '../../../logs/bytes/zstd.ts'
import { type LoadedCatalog, openCatalog } from '../../../project/catalogs.ts'
import type { GateDetails } from '../../../report/details/gate.ts'
import type { Finding, Result } from '../../../report/model.ts'
import { GATE_CODES, gateFinding } from '../codes.ts'
import { loadFixture } from '../fixtures/read.ts'
import type { JudgeSettings } from '../judge.ts'
import type { Judgement } from '../judgement.ts'
import type { GateOptions } from '../options.ts'
import type { FixtureTask } from '../plan.ts'
import type { Restored } from '../restore.ts'
import type { ThroughTask } from './opening.entry.ts'

interface Through {
  source: AdapterSource
  /** Only what it declares is read here. Its methods are called in the workers. */
  adapter: Adapter
  /** Unless the user chose a catalog, the one that the provider should agree with. */
  catalog: LoadedCatalog
}

export async function loadThrough(name: AdapterName, options: GateOptions): Promise<Through> {
  const { cwd = '.' } = options
  const target = options.target ?? options.config?.target
  const format = isRelease(target) ? formatWrittenBy(target) : target
  const named = await resolveSource(name, resolve(cwd))
  // The reference provider writes whichever format is the target.
  const source = name === 'reference' && typeof format === 'number' ? { ...named, formatVersion: format } : named
  const adapter = await watched('The adapter', () => loadAdapter(source, resolve(cwd)))
  if (!adapter.files && !adapter.plant) {
    throw new CannotRunError(`--through must plant fixtures, but the adapter ${adapter.name} has no files or plant.`)
  }
  if (adapter.files?.compressions.includes('zstd')) requireZstd()
  const isOwn = adapter.catalog && options.catalog === undefined && target === undefined
  const catalog = await openCatalog(isOwn ? { catalog: adapter.catalog } : options, adapter.formatVersion)
  return { source, adapter, catalog }
}

/** Lends `judgeAll` the step that opens one fixture, between the adapter's setup and its teardown. */
export function withProvider(
  { source, adapter }: Through,
  options: GateOptions,
  judgeAll: (through: JudgeSettings['through']) => Promise<Result<GateDetails>[]>,
): Promise<Result<GateDetails>[]> {
  return withRunner({ ...options, adapter: source }, async (runner) => {
    const results = await judgeAll((task, restored) => openFixture(runner, adapter, task, restored, options))
    const cleanupFailures = await runner.close()
    return [...results.map((result) => runner.amended(result)), ...cleanupFailures]
  })
}

/** Each encoding of each fixture gets storage of its own, since ids repeat across a corpus. */
async function openFixture(
  runner: Runner,
  { formatVersion, files }: Adapter,
  { id, path }: FixtureTask,
  restored: Restored,
  options: GateOptions,
): Promise<Judgement> {
  const { header, rows } = await loadFixture(path, options)
  const log = { id: String(header.id), version: Number(header.version), header, rows }
  if (log.version > formatVersion)
    return { findings: [gateFinding('newer-than-provider')], details: { why: 'not-applicable' } }

  const module = builtEntry('src/jobs/gate/through/opening.entry')
  const argument: ThroughTask = { log, expected: restored.header.version === formatVersion ? restored : undefined }
  for (const compression of files?.compressions ?? [undefined]) {
    const { status, findings, details } = await runner.run({ id }, { module, argument, compression })
    if (status === 'skipped') return { findings, details: { why: details.why } }
    if (status === 'failed')
      return { findings: [inGateTerms(findings[0]!, compression, [header, ...rows])], details: { opens: false } }
  }
  return { findings: [], details: { opens: true } }
}

/** The check words its own findings. The harness words a crash, a hang, and a failure to create storage. */
function inGateTerms(finding: Finding, compression: string | undefined, log: unknown[]): Finding {
  const after = [finding.after ?? 'opening it', compression && `with compression ${compression}`]
    .filter(Boolean)
    .join(' ')
  if (Object.hasOwn(GATE_CODES, finding.code)) return { ...finding, after }
  // What a provider throws or prints as it dies may quote the log.
  const [message, observed] = [finding.message, finding.observed].map((text) => text && safeErrorText(text, log))
  return gateFinding('provider-fails', { message, after, observed })
}
