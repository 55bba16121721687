// The catalogs of an audit: the one whose verdict counts, and the one that can name every fault.

import { win32 } from 'node:path'
import { isRelease } from '../../base/target.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { formatOf, nearestTarget, targetFault } from '../../formats/targets.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { createPolicy, type OpenPolicy } from '../../logs/open/policy.ts'
import type { LoadedCatalog } from '../../project/catalogs.ts'

export interface Policies {
  deciding: OpenPolicy
  /** The same object, unless the deciding catalog is not built on our kernel. Then it is the nearest reference. */
  explaining: OpenPolicy
}

export function policiesFor({ module, catalog, choice }: LoadedCatalog, limits: Partial<Limits> | undefined): Policies {
  const deciding = { ...createPolicy(module, limits), presentHeader }
  if (catalog.createScan) return { deciding, explaining: deciding }
  const release = choice?.kind === 'module' ? choice.release : undefined
  const isKnown = isRelease(release) && !targetFault(release) && formatOf(release) === catalog.currentVersion
  const target = isKnown ? release : nearestTarget(catalog.currentVersion)
  return { deciding, explaining: { ...createPolicy(referenceCatalog(target), limits), presentHeader } }
}

export function hasWindowsCwd(physicalHeader: unknown): boolean {
  const { cwd } = membersOf(physicalHeader)
  return typeof cwd === 'string' && !cwd.startsWith('/') && win32.isAbsolute(cwd)
}

/** A leading slash makes a Windows path absolute for any catalog on any system, and leaves its project key as it is. */
function presentHeader(physical: unknown): unknown {
  const members = membersOf(physical)
  return hasWindowsCwd(physical) ? { ...members, cwd: `/${String(members.cwd)}` } : physical
}
