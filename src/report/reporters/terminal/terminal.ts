// The report for people at a terminal: short when all is well, and otherwise what broke, where, and what to do.

import type { Report } from '../../model.ts'
import { outcomeOf } from '../../outcome.ts'
import { causesOf, foremost } from '../causes.ts'
import { describeCounts, headline, hooksTable, outcomeWord, remarks, type Table, tables } from '../overview.ts'
import { nextRepair } from '../repairs.ts'
import type { View } from '../reporter.ts'
import { rerunCommand } from '../rerun.ts'
import { createIntroducer, type Introduce } from '../result-text.ts'
import { plural, printable, withoutWorkflowCommands } from '../text.ts'
import { causeHeading, causeLines, listedCheck, resultLines } from './blocks.ts'
import { createLayout, type Layout } from './layout.ts'

type Paragraph = string[]
type Severity = keyof typeof CAUSES_SHOWN

const CAUSES_SHOWN = { error: 20, warning: 5, note: 5 }
const OUTCOME_COLOURS = { passed: 'green', failed: 'red', 'not-judged': 'yellow' } as const
/** These write files, and each result names one. */
const WRITERS = new Set(['init', 'record', 'refresh'])

export async function terminal(report: Report, view: View): Promise<string> {
  const layout = await createLayout(view)
  const blocks = (report.command === 'list' ? listing : WRITERS.has(report.command) ? filesWritten : judgement)(
    report,
    view,
    layout,
  )
  const text = blocks
    .filter((block) => block.length > 0)
    .map((block) => `${block.join('\n')}\n`)
    .join('\n')
  return withoutWorkflowCommands(text)
}

function listing({ results }: Report, _view: View, layout: Layout): Paragraph[] {
  return [results.flatMap((result) => listedCheck(result, layout)), [plural(results.length, 'check')]]
}

function filesWritten(report: Report, view: View, layout: Layout): Paragraph[] {
  const done = report.results.filter(({ status }) => status !== 'failed')
  const width = done.reduce((widest, { title = '' }) => Math.max(widest, title.length), 0)
  const notes = done.flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'note'))
  const advice = new Set(notes.map(({ message, hint }) => [message, hint].filter(Boolean).join(' ')))
  return [
    done.map(({ id, title = '' }) => `${layout.colours.green(printable(title).padEnd(width))}  ${printable(id)}`),
    ...causeBlocks(report, ['error', 'warning'], view, layout),
    [...advice].flatMap((text) => layout.paragraph(text, 2, '- ')),
  ]
}

function judgement(report: Report, view: View, layout: Layout): Paragraph[] {
  const { bold } = layout.colours
  const { description } = report.subject
  const outcome = outcomeOf(report)
  const hooks = hooksTable(report)
  const next = nextRepair(report, view.launcher)
  const word = bold(layout.colours[OUTCOME_COLOURS[outcome]](outcomeWord(report)))
  return [
    layout.paragraph(description ? `${headline(report)} (${description})` : headline(report)).map(bold),
    view.verbose ? report.results.flatMap((result) => resultLines(result, layout)) : [],
    ...tables(report).map((table) => tableBlock(table, layout)),
    ...causeBlocks(report, view.verbose ? ['error', 'warning', 'note'] : ['error', 'warning'], view, layout),
    [
      ...sentences([...remarks(report), next?.sentence], layout),
      ...(next ? [`  ${bold(printable(next.command))}`] : []),
      `${word} ${describeCounts(report.summary)}`,
    ],
    hooks ? tableBlock(hooks, layout) : [],
  ]
}

function causeBlocks(report: Report, severities: Severity[], view: View, layout: Layout): Paragraph[] {
  const introduce = createIntroducer()
  return severities.flatMap((severity) => blocksOfSeverity(report, severity, introduce, view, layout))
}

function blocksOfSeverity(
  report: Report,
  severity: Severity,
  introduce: Introduce,
  view: View,
  layout: Layout,
): Paragraph[] {
  const causes = causesOf(report, severity)
  const shown = view.verbose ? causes : foremost(causes, CAUSES_SHOWN[severity])
  const blocks = shown.map((cause, index) => {
    const { result } = cause.occurrences[0]
    // Causes that follow each other in one result share their heading and their command.
    // A writer has nothing to select.
    const hasRerun =
      severity === 'error' && result !== shown[index + 1]?.occurrences[0].result && !WRITERS.has(report.command)
    const rerun = hasRerun ? rerunCommand(report, result.id, view.launcher) : undefined
    const isContinued =
      index > 0 && [cause, shown[index - 1]!].every(({ results }) => results.every((each) => each === result))
    const lines = causeLines(cause, { rerun, introduce }, view, layout)
    return isContinued ? lines : [causeHeading(cause, layout), ...lines]
  })
  const more = `${plural(causes.length - shown.length, `more kind`)} of ${severity}; --verbose shows them.`
  return shown.length < causes.length ? [...blocks, layout.paragraph(more)] : blocks
}

function tableBlock(table: Table, layout: Layout): Paragraph {
  return [...layout.paragraph(table.title).map(layout.colours.bold), ...layout.table(table)]
}

function sentences(texts: (string | undefined)[], layout: Layout): Paragraph {
  return texts.flatMap((text) => (text ? layout.paragraph(text) : []))
}
