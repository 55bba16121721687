// Workflow commands that make GitHub Actions show each error and warning at its file and line.

import { resolve } from 'node:path'
import { slashPath } from '../../base/paths.ts'
import type { Report } from '../model.ts'
import { problemsOf, type Occurrence } from './causes.ts'
import { describeCounts, headline, outcomeWord } from './overview.ts'
import type { View } from './reporter.ts'
import { describeFinding } from './result-text.ts'
import { printable } from './text.ts'

export function github(report: Report, view: View): string {
  const causes = problemsOf(report)
  // GitHub shows only the first few annotations of a step, so every cause has its turn before any repeat.
  const firsts = causes.map(({ occurrences }) => occurrences[0])
  const repeats = causes.flatMap(({ occurrences }) => occurrences.slice(1))
  const summary = `${outcomeWord(report)} ${describeCounts(report.summary)}`
  return [...firsts, ...repeats]
    .map((occurrence) => annotation(occurrence, view))
    .concat(workflowCommand('notice', { title: headline(report) }, summary))
    .join('')
}

function annotation({ result, finding }: Occurrence, { baseDir }: View): string {
  const checkout = process.env.GITHUB_WORKSPACE ?? process.cwd()
  const file = finding.file && slashPath(checkout, resolve(baseDir, finding.file))
  const place = file ? { file, line: finding.line, col: finding.column } : {}
  return workflowCommand(finding.severity, { ...place, title: result.id }, describeFinding(finding, result))
}

function workflowCommand(
  name: string,
  properties: Record<string, string | number | undefined>,
  message: string,
): string {
  const given = Object.entries(properties).filter(([, value]) => value !== undefined)
  const spelled = given.map(
    ([key, value]) => `${key}=${printable(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
  )
  return `::${name} ${spelled.join(',')}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`
}
