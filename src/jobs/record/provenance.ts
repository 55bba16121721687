// The note that `refresh` leaves in a scenario: which generations it wrote, and from what. Only those are migrations
// of a sibling. Any other newer generation is usually a new run.

import { join } from 'node:path'
import { z } from 'zod'
import { fs } from '../../base/builtins.ts'
import { digestOf } from '../../base/digest.ts'
import { readJson, validated } from '../../report/input.ts'

export const PROVENANCE_FILE = 'refreshed.json'

const provenanceSchema = z.record(z.string(), z.strictObject({ fromVersion: z.int().min(0), digest: z.string() }))

/** By the name of the file that was written. */
export type Provenance = z.infer<typeof provenanceSchema>

/** Leaves out each file that has been removed or recorded again since. */
export async function readProvenance(folder: string): Promise<Provenance> {
  const file = join(folder, PROVENANCE_FILE)
  if (!fs.existsSync(file)) return {}
  const noted = validated(provenanceSchema, await readJson(file, 'note of refresh'), `The note of refresh ${file}`)
  const names = fs.readdirSync(folder)
  const isAsWritten = (name: string, digest: string): boolean =>
    names.includes(name) && fixtureDigest(fs.readFileSync(join(folder, name))) === digest
  return Object.fromEntries(Object.entries(noted).filter(([name, { digest }]) => isAsWritten(name, digest)))
}

export function provenanceText(provenance: Provenance): string {
  return `${JSON.stringify(provenance, null, 2)}\n`
}

/** Line ends, blank lines and the order of keys do not count. */
export function fixtureDigest(content: Uint8Array): string {
  const lines = new TextDecoder().decode(content).split('\n')
  return digestOf(lines.filter((line) => line.trim()).map(parsed))
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    // A damaged line is the gate's to report. Here it only has to differ.
    return line
  }
}
