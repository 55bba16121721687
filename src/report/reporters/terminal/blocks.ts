// The blocks of lines that terminal output is made of: one cause, one result, one check of a listing.

import type { Result, Status } from '../../model.ts'
import { type Cause, describeRepeat } from '../causes.ts'
import type { View } from '../reporter.ts'
import { describeConversation, fieldsOf, type Introduce, skipReason } from '../result-text.ts'
import { count, printable } from '../text.ts'
import type { Layout } from './layout.ts'

const REPEATS_SHOWN = 4
const SEVERITY_TAGS = { error: ['FAIL', 'red'], warning: ['WARN', 'yellow'], note: ['NOTE', 'cyan'] } as const
const STATUS_TAGS = {
  passed: ['PASS', 'green'],
  failed: ['FAIL', 'red'],
  expected: ['XFAIL', 'yellow'],
  skipped: ['SKIP', 'dim'],
} as const

export function causeHeading({ occurrences: [{ result, finding }], results }: Cause, { colours }: Layout): string {
  const [tag, colour] = SEVERITY_TAGS[finding.severity]
  const others = results.length > 1 ? ` and ${count(results.length - 1)} more` : ''
  return colours.bold(`${colours[colour](tag)} ${printable(result.id)}`) + others
}

export function causeLines(
  { occurrences }: Cause,
  { rerun, introduce }: { rerun: string | undefined; introduce: Introduce },
  view: View,
  layout: Layout,
): string[] {
  const [first, ...repeats] = occurrences
  const { result, finding } = first
  const shown = view.verbose ? repeats : repeats.slice(0, REPEATS_SHOWN)
  const fields = fieldsOf(finding, result, introduce(result))
  const also = shown.map((repeat) => describeRepeat(repeat, first, introduce(repeat.result)))
  if (shown.length < repeats.length) also.push(`and ${count(repeats.length - shown.length)} more; --verbose lists them`)

  return [
    ...layout.paragraph(finding.message, 2),
    ...fields.flatMap((field) => layout.field(field)),
    ...(also.length > 0 ? layout.field({ label: 'also', text: also.join('\n') }) : []),
    ...(rerun ? [layout.unbroken({ label: 'rerun', text: rerun })] : []),
  ]
}

/** One result on one line, with what explains its status. */
export function resultLines(result: Result, layout: Layout): string[] {
  const [tag, colour] = STATUS_TAGS[result.status]
  const remark: Record<Status, string | undefined> = {
    passed: result.title,
    failed: result.title,
    expected: result.details.expectedBecause,
    skipped: skipReason(result),
  }
  const text = [printable(result.id), remark[result.status], describeConversation(result.details)]
    .filter(Boolean)
    .join('  ')
  return layout.paragraph(text, 6, layout.colours[colour](tag.padEnd(6)))
}

export function listedCheck({ id, title, details }: Result, layout: Layout): string[] {
  const lists = Object.entries({ rules: details.rules, needs: details.needs })
  const facts = lists.flatMap(([name, values]) => (values?.length ? [`${name}: ${values.join(', ')}`] : []))
  const { bold, dim } = layout.colours
  return [bold(printable(id)), ...layout.paragraph(title ?? '', 2), ...layout.paragraph(facts.join('; '), 2).map(dim)]
}
