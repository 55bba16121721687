// What an edge package declares in `dsh.sessionFormatMigration`, and whether its exports bear that out.

import { z } from 'zod'
import { isCount, membersOf } from '../formats/kernel/json.ts'
import { describeKind } from '../formats/kernel/wording.ts'

const version = z.custom<number>(isCount, 'expected a non-negative safe integer')
const name = z.string().min(1, 'expected a non-empty string')

/** The parts that every edge exports. */
export const ROLES = ['migration', 'sourceCodec', 'targetCodec', 'targetHeaderValidator', 'targetRestorer'] as const

export const edgeMetadataSchema = z.strictObject({
  from: version,
  to: version,
  /** The subpath of the package that has the exports named below. */
  export: name,
  migration: name,
  sourceCodec: name,
  targetCodec: name,
  targetHeaderValidator: name,
  targetRestorer: name,
})

export type EdgeMetadata = z.infer<typeof edgeMetadataSchema>

/** One sentence for each export that is missing, or is not what the metadata says. */
export function exportMismatches(metadata: EdgeMetadata, exports: Record<string, unknown>): string[] {
  const { from, to } = metadata
  const versioned = {
    migration: { fromVersion: from, toVersion: to },
    sourceCodec: { version: from },
    targetCodec: { version: to },
  }
  return ROLES.flatMap((role) => {
    const named = metadata[role] === role ? role : `${metadata[role]}, the ${role},`
    const part = exports[metadata[role]]
    if (part === undefined) return [`${named} is not exported`]
    if (role === 'targetHeaderValidator' || role === 'targetRestorer')
      return typeof part === 'function' ? [] : [`${named} is not a function`]
    return Object.entries(versioned[role])
      .filter(([member, declared]) => membersOf(part)[member] !== declared)
      .map(
        ([member, declared]) => `${named} has ${member} ${describeKind(membersOf(part)[member])} and not ${declared}`,
      )
  })
}
