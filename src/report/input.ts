// Reads the JSON files that people hand us, and says what is wrong with one.

import { readFile } from 'node:fs/promises'
import type { ZodType } from 'zod'
import { CannotRunError } from './job.ts'

/** `kind` names the file's role in messages, as in "baseline". */
export async function readJson(file: string, kind: string): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(file)))
  } catch (cause) {
    throw new CannotRunError(`Cannot read the ${kind} ${file}: ${(cause as Error).message}`, { cause })
  }
}

/** `what` opens the message, as in "The baseline known.json". */
export function validated<Value>(schema: ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path, message }) => `\n  ${path.join('.')}: ${message}`)
  throw new CannotRunError(`${what} is not valid:${faults.join('')}`)
}
