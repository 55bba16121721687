// The panels above the results: what to do first, a corpus or store by generation, the causes, and suites by encoding.

import { groupBy, tally } from '../../../base/collections.ts'
import { partsOf, type Report, type Result, resultsBy, resultsOf, STATUSES, summarize } from '../../model.ts'
import { type Cause, problemsOf } from '../causes.ts'
import { advice, byGeneration, describeCounts, hooksTable, type Table, tables } from '../overview.ts'
import { nextRepair } from '../repairs.ts'
import type { View } from '../reporter.ts'
import { describeConversation } from '../result-text.ts'
import { count, plural } from '../text.ts'
import type { Groups } from './groups.ts'
import { type Content, type Markup, markup } from './markup.ts'
import { copyable, linkTo } from './results.ts'

const ENCODINGS = ['raw', 'zstd']
const CAUSES_SHOWN = 12
/** Any further cause is still told in the row of its result. */
const MOST_CAUSES = 2000

export function panels(report: Report, view: View, groups: Groups): Markup[] {
  const logs = resultsBy(report, 'gate').filter(({ details }) => details.verdict !== undefined)
  const verdicts = byGeneration('Fixtures by generation', 'verdict', ({ details }) => `${details.verdict}`, logs)
  const hooks = hooksTable(report)
  const counts = [...tables(report), ...(logs.length > 0 ? [verdicts] : [])]
  const causes = problemsOf(report)
  return [
    ...firstSteps(report, view, groups, causes[0]),
    ...counts.map(tablePanel),
    ...causesPanel(causes, groups),
    ...suitePanels(report, groups),
    ...(hooks ? [tablePanel(hooks)] : []),
  ]
}

export function statusBar(summary: Report['summary']): Markup {
  const shares = STATUSES.filter((status) => summary[status] > 0).map(
    (status) => markup`<i class="${status}" style="flex-grow:${summary[status]}"></i>`,
  )
  return markup`<span class="bar" aria-hidden="true">${shares}</span>`
}

function firstSteps(report: Report, view: View, groups: Groups, worst: Cause | undefined): Markup[] {
  const steps = advice(report).map((sentence) => markup`<li>${sentence}</li>`)
  const failed = report.results.filter(({ status, details }) => status === 'failed' && details.conversation)
  if (failed.length > 0) {
    steps.push(
      markup`<li>${groups.button(`Show the ${plural(failed.length, 'conversation')} that failed`, failed)}</li>`,
    )
  }
  const repair = nextRepair(report, view.launcher)
  if (repair) steps.push(markup`<li>${repair.sentence}<p>${copyable(repair.command)}</p></li>`)
  else if (worst) {
    const [{ result, finding }] = worst.occurrences
    const others = worst.results.length > 1 && ` and ${count(worst.results.length - 1)} more`
    const name = describeConversation(result.details) || result.id
    steps.push(
      markup`<li>${linkTo(result, name)}${others}: ${finding.message}${finding.hint && markup`<p><b>${finding.hint}</b></p>`}</li>`,
    )
  }
  return steps.length > 0
    ? [markup`<section class="panel wide first"><h2>What to do first</h2><ol>${steps}</ol></section>`]
    : []
}

function suitePanels(report: Report, groups: Groups): Markup[] {
  return partsOf(report)
    .filter(({ command }) => command === 'run')
    .map((part) => {
      const results = resultsOf(report, part)
      const encodingOf = ({ id }: Result) => ENCODINGS.find((name) => id.endsWith(`/${name}`)) ?? 'any encoding'
      const used = new Set(results.map(encodingOf))
      const encodings = [...ENCODINGS, 'any encoding'].filter((name) => used.has(name))
      const suites = groupBy(results, ({ id }) => id.slice(part.prefix.length).replace(/\/.*/s, ''))
      const rows = [...suites].map(([suite, checks]) => {
        const cells = groupBy(checks, encodingOf)
        return [groups.button(suite, checks), ...encodings.map((name) => suiteCell(cells.get(name)))]
      })
      return panel(`Suites: ${part.subject.name}`, table(['suite', ...encodings], rows), 'wide suites')
    })
}

function suiteCell(results: Result[] | undefined): Content {
  if (!results) return ''
  const summary = summarize(results)
  return markup`<div>${statusBar(summary)}<small class="${summary.failed > 0 && 'failed'}">${describeCounts(summary)}</small></div>`
}

function causesPanel(causes: readonly Cause[], groups: Groups): Markup[] {
  if (causes.length === 0) return []
  const rows = causes.slice(0, MOST_CAUSES).map(({ occurrences, results }) => {
    const [{ finding, result }] = occurrences
    const versions = tally(results.flatMap(({ details }) => details.sourceVersion ?? []))
    const generations = versions
      .toSorted(([a], [b]) => a - b)
      .map(([version, amount]) => `v${version}: ${count(amount)}`)
    const origin = [finding.eventType, finding.plugin && `from ${finding.plugin}`].filter(Boolean).join(' ')
    return [
      markup`<span class="tag ${finding.severity}">${finding.severity}</span>`,
      markup`${groups.button(finding.cause ?? finding.code, results)} <small>${origin}</small><p>${finding.message}</p>${finding.hint && markup`<small>${finding.hint}</small>`}`,
      generations.join(', ') || result.id,
      results.length,
    ]
  })
  const columns = ['severity', 'cause', 'where', 'results']
  const others = rows.splice(CAUSES_SHOWN)
  const title =
    causes.length > MOST_CAUSES ? `The first ${count(MOST_CAUSES)} of ${plural(causes.length, 'cause')}` : 'Causes'
  const folded =
    others.length > 0 &&
    markup`<details><summary>${plural(others.length, 'more cause')}</summary>${table(columns, others)}</details>`
  return [panel(title, [table(columns, rows), folded], 'wide causes')]
}

function tablePanel({ title, columns, rows }: Table): Markup {
  return panel(title, table(columns, rows), columns.length > 3 && 'wide')
}

function panel(title: string, content: Content, kind: string | false): Markup {
  return markup`<section class="panel ${kind}"><h2>${title}</h2>${content}</section>`
}

function table(columns: readonly string[], rows: readonly Content[][]): Markup {
  const alignment = (column: number) => typeof rows[0]?.[column] === 'number' && 'number'
  const cell = (content: Content, column: number) =>
    markup`<td class="${alignment(column)}">${typeof content === 'number' ? (content === 0 ? '·' : count(content)) : content}</td>`
  return markup`<div class="table">
    <table>
      <thead><tr>${columns.map((name, column) => markup`<th scope="col" class="${alignment(column)}">${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>
  </div>`
}
