// The DSH that a repair writes for. It is never guessed: no other would read the result.

import { CannotRunError } from '../../base/job.ts'
import { isRelease, type TargetOption } from '../../base/target.ts'
import { firstWriterOf, formatWrittenBy, NEWEST_RELEASE } from '../../formats/releases.ts'
import { formatOf, type Target, targetFault } from '../../formats/targets.ts'
import { chooseCatalog } from '../../project/catalog-choice.ts'
import { describeInstallations, findInstallations } from '../../project/installations.ts'
import { namedPath, type StoreOptions } from '../audit/survey.ts'

export const WRITTEN_VERSION = 4

interface OwnTarget {
  target?: Target
  /** Says what was found, where no target was given. */
  remark?: string
}

/** Gives no `target` where the release cannot be told. */
export async function ownTarget(options: StoreOptions & { target?: TargetOption }): Promise<OwnTarget> {
  const { target, cwd = '.' } = options
  if (target !== undefined) return { target: target as Target }
  const found = findInstallations(namedPath(options), cwd)
  const catalog = found.length > 0 ? undefined : await chooseCatalog({ cwd })
  const release = catalog?.kind === 'module' ? catalog.release : found[0]?.release
  const remark = `found ${release && catalog ? `the catalog of DSH ${release}` : describeInstallations(found)}`
  return { target: isRelease(release) ? release : undefined, remark }
}

/** Throws `CannotRunError` unless the target is a known DSH that writes our format. */
export function requireTarget({ target, remark }: OwnTarget): Target {
  const found = remark ? ` We ${remark}.` : ''
  const writes = `repair writes format v${WRITTEN_VERSION}, which DSH reads from ${firstWriterOf(WRITTEN_VERSION)} on`
  if (target === undefined) {
    throw new CannotRunError(`${writes}, and must know which DSH you use. Name its release with --target.${found}`)
  }
  const format = isRelease(target) ? formatWrittenBy(target) : formatOf(target)
  if (format < WRITTEN_VERSION) {
    throw new CannotRunError(
      `${writes}. Your DSH writes v${format}, and could not open the result. Upgrade it first.${found}`,
    )
  }
  if (!targetFault(target)) return target
  throw new CannotRunError(
    `${writes}. What ${target} writes is not known: the last known release is ${NEWEST_RELEASE}. If yours still writes v${WRITTEN_VERSION}, give --target latest.${found}`,
  )
}
