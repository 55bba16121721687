// The baseline file: the failures that a project expects, each with its reason.

import { z } from 'zod'
import { readJson, validated } from '../input.ts'
import { PROJECT_COMMANDS } from '../model.ts'

const entrySchema = z.strictObject({
  command: z.enum([...PROJECT_COMMANDS, 'audit', 'migrate', 'repair']).optional(),
  subject: z.string().optional(),
  id: z.string().min(1),
  code: z.string().min(1),
  sourceVersion: z.int().optional(),
  line: z.int().optional(),
  message: z.string().optional(),
  /** What was observed, as a digest. `--exhaustive` tries more, and so has its own. */
  pin: z.string().min(1).optional(),
  exhaustivePin: z.string().min(1).optional(),
  reason: z.string().trim().min(1),
})
const baselineSchema = z.strictObject({ schema: z.literal(1), entries: z.array(entrySchema) })

export type BaselineEntry = z.infer<typeof entrySchema>

export async function readBaseline(file: string): Promise<BaselineEntry[]> {
  return validated(baselineSchema, await readJson(file, 'baseline'), `The baseline ${file}`).entries
}

export function baselineText(entries: BaselineEntry[]): string {
  return `${JSON.stringify({ schema: 1, entries }, null, 2)}\n`
}
