// The note that `refresh` leaves in a scenario: which generations it wrote, and from what. Only those are migrations
// of a sibling. Any other newer generation is usually a new run.

import { join } from 'node:path'
import { z } from 'zod'
import { fs } from '../../base/builtins.ts'
import { ListDigest } from '../../base/digest.ts'
import { type ByteSource, fileBytes } from '../../logs/bytes/source.ts'
import { readJson, validated } from '../../report/input.ts'
import { eachLine } from './spool.ts'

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
  const kept: [string, Provenance[string]][] = []
  for (const [name, note] of Object.entries(noted)) {
    if (names.includes(name) && (await fixtureDigest(fileBytes(join(folder, name)))) === note.digest)
      kept.push([name, note])
  }
  return Object.fromEntries(kept)
}

export function provenanceText(provenance: Provenance): string {
  return `${JSON.stringify(provenance, null, 2)}\n`
}

/** Line ends, blank lines and the order of keys do not count. */
export async function fixtureDigest(content: ByteSource, signal?: AbortSignal): Promise<string> {
  const digest = new ListDigest()
  let isFirst = true
  function take(text: string): void {
    const line = isFirst ? text.replace(/^\uFEFF/, '') : text
    isFirst = false
    if (line.trim() !== '') digest.add(parsed(line))
  }
  take(await eachLine(content, take, signal))
  return digest.finish()
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    // A damaged line is the gate's to report. Here it only has to differ.
    return line
  }
}
