// The machine records that DSH keeps as fenced YAML within its Markdown pages.

import { parseDocument } from 'yaml'
import type { ZodType } from 'zod'
import { Unusable } from './check.ts'
import { parseShape } from './checkout.ts'
import { problem, type ReleaseCode } from './codes.ts'

export interface Fence<Value> {
  /** The word after `yaml`. */
  name: string
  schema: ZodType<Value>
  code: ReleaseCode
}

/** Nothing if the page has no such fence. One that is repeated, left open or malformed is `Unusable`. */
export function readFence<Value>(
  { name, schema, code }: Fence<Value>,
  page: string,
  file: string,
): { value: Value; line: number } | undefined {
  const lines = page.split('\n').map((line) => line.trimEnd())
  const opening = `\`\`\`yaml ${name}`
  const start = lines.indexOf(opening)
  if (start === -1) return undefined
  const line = start + 1
  const end = lines.findIndex((text, index) => index > start && text.startsWith('```'))
  if (lines[end] !== '```' || lines.includes(opening, end)) {
    throw new Unusable(problem(code, `there must be exactly one ${name} record, and it must be closed`, file, line))
  }

  const document = parseDocument(lines.slice(start + 1, end).join('\n'))
  const [fault] = document.errors
  if (fault) {
    throw new Unusable(
      problem(
        code,
        `the ${name} record is not valid YAML (${fault.code})`,
        file,
        line + (fault.linePos?.[0].line ?? 0),
      ),
    )
  }
  try {
    return { value: parseShape(schema, document.toJS(), code, file, line), line }
  } catch (error) {
    if (!(error instanceof ReferenceError)) throw error
    throw new Unusable(problem(code, `the ${name} record has aliases that cannot be expanded`, file, line))
  }
}
