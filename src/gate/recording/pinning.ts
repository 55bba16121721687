// Whether a scenario's manifest holds it to one format.

import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { membersOf } from '../../format/json.ts'
import { CannotRunError } from '../../report/job.ts'

/** `sessionFormat.version` of the folder's `snapshot.yml`. A manifest that cannot be read might pin, so it throws. */
export function pinnedVersion(folder: string): unknown {
  const manifest = join(folder, 'snapshot.yml')
  if (!existsSync(manifest)) return undefined
  try {
    const settings: unknown = parse(readFileSync(manifest, 'utf8'), { logLevel: 'error' })
    return membersOf(membersOf(settings).sessionFormat).version
  } catch (cause) {
    throw new CannotRunError(`Cannot read ${manifest}: ${(cause as Error).message.split('\n')[0]}`, { cause })
  }
}
