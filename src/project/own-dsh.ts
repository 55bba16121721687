// Which DSH is the user's, for a job on a store that was given no catalog and no target.

import { resolve } from 'node:path'
import { dshHome } from '../base/dsh-home.ts'
import type { TargetOption } from '../base/target.ts'
import { formatWrittenBy, isUnknownRelease } from '../formats/releases.ts'
import { type Report, withRemarks } from '../report/model.ts'
import { chooseCatalog } from './catalog-choice.ts'
import type { CatalogOptions } from './catalogs.ts'
import { describeInstallations, findInstallations, type Installation } from './installations.ts'

/** Runs `job` with the target of the DSH that is installed for the store, and says in its report what was found. */
export async function forOwnDsh<Options extends CatalogOptions & { root?: string }, Own extends Report>(
  options: Options,
  job: (options: Options) => Promise<Own>,
): Promise<Own> {
  const { catalog, target, config, cwd = '.', root = dshHome() } = options
  if ((catalog ?? target ?? config?.catalog ?? config?.target) !== undefined) return job(options)
  const choice = await chooseCatalog({ cwd })
  const found = findInstallations(resolve(cwd, root), cwd)
  // A catalog beside the user is their DSH's own, unless another release was last started on this home.
  const usesCatalog =
    choice.kind === 'module' &&
    (choice.release === undefined || found[0]?.place !== 'home' || found[0].release === choice.release)
  const { own, remark } = usesCatalog ? {} : targetFor(found[0])
  const report = await job({ ...options, target: own })
  if (usesCatalog && found.length === 0) return report
  return { ...report, subject: withRemarks(report.subject, `found ${describeInstallations(found)}`, remark) }
}

function targetFor({ release }: Partial<Installation> = {}): { own?: TargetOption; remark?: string } {
  if (!release) return { remark: 'name your release with --target' }
  if (isUnknownRelease(release)) return { own: 'latest', remark: `the rules of ${release} are not known` }
  if (formatWrittenBy(release) > 0) return { own: release }
  return { remark: `${release} writes v0, so these are the verdicts after an upgrade` }
}
