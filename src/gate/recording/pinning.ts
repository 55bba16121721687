// Whether a scenario's manifest holds it to one format.

import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { membersOf } from '../../format/json.ts'
import { CannotRunError } from '../../report/job.ts'

/** `sessionFormat.version` of the folder's `snapshot.yml`. A manifest that cannot be read might pin, so it throws. */
export function pinnedVersion(folder: string): unknown {
  const manifest = join(folder, 'snapshot.yml')
  if (!existsSync(manifest)) return undefined
  const { parse } = createRequire(import.meta.url)('yaml') as typeof import('yaml')
  try {
    const settings: unknown = parse(readFileSync(manifest, 'utf8'), { logLevel: 'error' })
    return membersOf(membersOf(settings).sessionFormat).version
  } catch (cause) {
    throw new CannotRunError(`Cannot read ${manifest}: ${(cause as Error).message.split('\n')[0]}`, { cause })
  }
}
