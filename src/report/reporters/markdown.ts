// A summary in GitHub's Markdown, for a job summary or a pull request.

import type { Report } from '../model.ts'
import { type Cause, describeRepeat, foremost, problemsOf } from './causes.ts'
import { describeCounts, headline, hooksTable, outcomeWord, remarks, type Table, tables } from './overview.ts'
import { nextRepair } from './repairs.ts'
import type { View } from './reporter.ts'
import { rerunCommand } from './rerun.ts'
import { createIntroducer, describeFinding } from './result-text.ts'
import { count, plural, printable } from './text.ts'

// GitHub drops a job summary of more than 1 MiB.
const CAUSES_SHOWN = 30
const REPEATS_SHOWN = 10

export function markdown(report: Report, view: View): string {
  const causes = problemsOf(report)
  const shown = view.verbose ? causes : foremost(causes, CAUSES_SHOWN)
  const hooks = hooksTable(report)
  const facts = [report.subject.description, ...remarks(report)].filter((fact) => fact !== undefined)
  const next = nextRepair(report, view.launcher)
  const blocks = [
    `## ${outcomeWord(report)} ${inline(headline(report))}`,
    `**${describeCounts(report.summary)}**`,
    facts.map((fact) => `- ${inline(fact)}`).join('\n'),
    next ? `${next.sentence}\n\n${codeBlock('sh', next.command)}` : '',
    ...tables(report).map(tableBlock),
    ...shown.map((cause) => causeBlock(cause, report, view)),
    shown.length < causes.length ? `${plural(causes.length - shown.length, 'more cause')} not shown.` : '',
    hooks ? tableBlock(hooks) : '',
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}

function causeBlock({ occurrences }: Cause, report: Report, view: View): string {
  const [first, ...repeats] = occurrences
  const { result, finding } = first
  const listed = view.verbose ? repeats : repeats.slice(0, REPEATS_SHOWN)
  const introduce = createIntroducer()
  const session = introduce(result)
  const also = listed.map((repeat) => `- ${codeSpan(describeRepeat(repeat, first, introduce(repeat.result)))}`)
  if (listed.length < repeats.length) also.push(`- and ${count(repeats.length - listed.length)} more`)
  const isError = finding.severity === 'error'
  return [
    `### ${isError ? 'FAIL' : 'WARN'} ${codeSpan(result.id)}`,
    codeBlock('text', describeFinding(finding, result, session)),
    ...(also.length > 0 ? [`Also:\n\n${also.join('\n')}`] : []),
    ...(isError ? [codeBlock('sh', rerunCommand(report, result.id, view.launcher))] : []),
  ].join('\n\n')
}

function tableBlock({ title, columns, rows }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`
  const alignment = columns.map((_, column) => (typeof rows[0]?.[column] === 'number' ? '--:' : '---'))
  const body = rows.map((row) => line(row.map((cell) => (typeof cell === 'number' ? count(cell) : inline(cell)))))
  return [`### ${title}`, '', line(columns), line(alignment), ...body].join('\n')
}

function inline(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|&~#$!@]|:(?=\S)|(?<=www)\./g, '\\$&')
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1)
  const padding = fence.length > 1 ? ' ' : ''
  return fence + padding + printable(text) + padding + fence
}

function codeBlock(language: string, text: string): string {
  const fence = fenceFor(text, 3)
  return `${fence}${language}\n${text}\n${fence}`
}

/** Longer than any run of backticks in the text, which therefore cannot close it. */
function fenceFor(text: string, shortest: number): string {
  const runs: string[] = text.match(/`+/g) ?? []
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest))
}
