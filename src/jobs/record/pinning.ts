// Whether a scenario's manifest holds it to one format.

import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { membersOf } from '../../formats/kernel/json.ts'
import { readSettings } from '../../project/settings.ts'

/** `sessionFormat.version` of the folder's `snapshot.yml`. A manifest that cannot be read might pin, so it throws. */
export function pinnedVersion(folder: string): unknown {
  const manifest = join(folder, 'snapshot.yml')
  if (!existsSync(manifest)) return undefined
  const { parse } = createRequire(import.meta.url)('yaml') as typeof import('yaml')
  const settings = readSettings<{ sessionFormat?: unknown }>(manifest, (text) => parse(text, { logLevel: 'error' }))
  return membersOf(settings.sessionFormat).version
}
