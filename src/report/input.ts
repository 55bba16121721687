// Reads the JSON files that people hand us, and says what is wrong with one.

import { isUtf8 } from 'node:buffer'
import type { core, ZodType } from 'zod'
import { fs } from '../base/builtins.ts'
import { CannotRunError } from '../base/job.ts'
import { shorten } from '../base/shorten.ts'
import type { KeyPath } from '../formats/kernel/refusal.ts'
import { formatKeyPath } from '../formats/kernel/wording.ts'

/** Just under the longest string that Node can make. */
const MAX_MIB = 500
const FAULTS_SHOWN = 10

/** `kind` names the file's role in messages, as in "baseline". No message quotes the file. */
export async function readJson(file: string, kind: string): Promise<unknown> {
  const text = await readText(file, kind)
  try {
    return JSON.parse(text)
  } catch {
    throw new CannotRunError(`The ${kind} ${file} is not valid JSON: ${await findSyntaxFault(text)}.`)
  }
}

/** The text of a UTF-8 file, without its byte-order mark. */
export async function readText(file: string, kind: string): Promise<string> {
  try {
    if ((await fs.promises.stat(file)).size > MAX_MIB * 2 ** 20)
      throw new Error(`it is past the limit of ${MAX_MIB} MiB`)
    const bytes = await fs.promises.readFile(file)
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text; save it as UTF-8')
    return new TextDecoder().decode(bytes)
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException
    const reason = code === 'ENOENT' ? 'it does not exist' : code === 'EISDIR' ? 'it is a folder' : message
    throw new CannotRunError(`Cannot read the ${kind} ${file}: ${reason}.`, { cause })
  }
}

async function findSyntaxFault(text: string): Promise<string> {
  if (text.trim() === '') return 'it is empty'
  const { printParseErrorCode, visit } = await import('jsonc-parser')
  let fault: string | undefined
  const onError = (code: number, _offset: number, _length: number, line: number, column: number) => {
    const words = printParseErrorCode(code)
      .replace(/\B(?=[A-Z])/g, ' ')
      .toLowerCase()
    fault ??= `${words} at line ${line + 1}, column ${column + 1}`
  }
  try {
    visit(text, { onError }, { disallowComments: true })
  } catch {
    // A RangeError: the text nests more deeply than this parser can follow.
  }
  return fault ?? 'it is cut short or nested too deeply'
}

/** `what` opens the message, as in "The baseline known.json". */
export function validated<Value>(schema: ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const faults = describeIssues(parsed.error)
  const rest = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : []
  throw new CannotRunError([`${what} is not valid:`, ...faults.slice(0, FAULTS_SHOWN), ...rest].join('\n  '))
}

/** One line for each fault, starting with its key path. */
export function describeIssues({ issues }: core.$ZodError): string[] {
  return issues.flatMap((issue) => describeIssue(issue, []))
}

function describeIssue(issue: core.$ZodIssue, above: KeyPath): string[] {
  const path = [...above, ...(issue.path as KeyPath)]
  // Of a union's alternatives, the one whose type fits is the one that the author meant.
  const isMeant = (issues: core.$ZodIssue[]) =>
    !issues.some((each) => each.code === 'invalid_type' && each.path.length === 0)
  const meant = issue.code === 'invalid_union' ? issue.errors.filter(isMeant) : []
  if (meant.length === 1) return meant.flat().flatMap((inner) => describeIssue(inner, path))
  const message = issue.message.replace(/^Invalid input: /, '').replace('received undefined', 'but it is missing')
  return [path.length === 0 ? message : `${formatKeyPath(path, shorten)}: ${message}`]
}
