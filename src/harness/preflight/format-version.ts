// Whether the adapter declares the format that its provider writes.

import { CannotRunError } from '../../base/job.ts'
import { catalogFor } from '../../formats/kernel/any-catalog.ts'
import { NEWEST_VERSION } from '../../formats/targets.ts'
import type { CheckContext } from '../context.ts'
import { storeProbe } from './isolation.ts'

/** A fork may be this many formats ahead of DSH. */
const FORMATS_AHEAD = 3

/** A provider that fails at the declared version is only misdeclared if it works at another. */
export async function requireFormatVersion(context: CheckContext): Promise<void> {
  const { formatVersion: declared, adapter } = context
  const written = adapter.catalog && catalogFor(adapter.catalog, []).currentVersion
  if (await worksAt(context, declared)) {
    if (written === undefined || written === declared) return
    throw new CannotRunError(`The adapter's formatVersion is ${declared}, but its catalog writes v${written}.`)
  }
  for (let version = NEWEST_VERSION + FORMATS_AHEAD; version >= 0; version--) {
    if (version === declared || !(await worksAt(context, version))) continue
    if (await worksAt(context, declared)) return
    throw new CannotRunError(
      `The adapter's formatVersion is ${declared}, but the provider writes format v${version}: it stores and opens a ` +
        `session of v${version}, and not one of v${declared}. Set formatVersion to ${version}.`,
    )
  }
}

function worksAt(context: CheckContext, version: number): Promise<boolean> {
  return context.withFreshStorage(async (fresh) => {
    try {
      const id = await storeProbe(await fresh.mount(), version)
      const reader = await (await fresh.mount()).open(id, 'read')
      await reader.read()
      return reader.header.version === version
    } catch {
      // Whatever the provider refuses with is an answer.
      return false
    }
  })
}
